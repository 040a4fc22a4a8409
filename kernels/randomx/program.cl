/* Generating a program and translating it into ops (specification, 3.3, 4.5 and 5). */

typedef struct translation {
    global rx_state *state;
    rx_layout layout;
    uint integers, floats; /* ops so far */
    uint restart[8];       /* both counts, just after each register was last modified */
} translation;

void emit_integer(translation *out, const uint control, const uint immediate)
{
    *(global uint2 *)out->state->integer_ops[out->integers++] =
        (uint2)(control | WITH_FLOATS_BEFORE(out->floats), immediate);
}

void note_modified(translation *out, const uint registers)
{
    for (uint i = 0; i < 8; i++)
        if (registers >> i & 1)
            out->restart[i] = out->integers | out->floats << 16;
}

/* 2^x / divisor, for the largest x that keeps it below 2^64, by long division in two steps. */
ulong reciprocal(const uint divisor)
{
    const ulong high = 1UL << (63 - clz(divisor));
    return high / divisor << 32 | (high % divisor << 32) / divisor;
}

/* What an instruction that has register and memory forms does with its operand. */
uint arithmetic_of(const uint kind)
{
    switch (kind) {
    case RX_IMUL_R:
    case RX_IMUL_M:
        return OP_MULTIPLY;
    case RX_IMULH_R:
    case RX_IMULH_M:
        return OP_HIGH;
    case RX_ISMULH_R:
    case RX_ISMULH_M:
        return OP_SIGNED_HIGH;
    case RX_IXOR_R:
    case RX_IXOR_M:
        return OP_XOR;
    case RX_IROR_R:
    case RX_IROL_R:
        return OP_ROTATE;
    case RX_ISWAP_R:
        return OP_SWAP;
    default:
        return OP_ADD;
    }
}

#define IS_ONE_OF(kind, set) ((set) >> (kind)&1)
#define MEMORY_FORMS \
    (1U << RX_IADD_M | 1U << RX_ISUB_M | 1U << RX_IMUL_M | 1U << RX_IMULH_M | 1U << RX_ISMULH_M | \
     1U << RX_IXOR_M)
#define IMMEDIATE_FORMS \
    (1U << RX_ISUB_R | 1U << RX_IMUL_R | 1U << RX_IXOR_R | 1U << RX_IROR_R | 1U << RX_IROL_R)

uint with_level(const translation *out, const uint mod, const bool anywhere)
{
    const uint bytes = anywhere  ? out->layout.l3_bytes
                       : mod & 3 ? RX_L1_BYTES
                                 : out->layout.l2_bytes;
    return WITH_AMOUNT(clz(bytes) - clz(LARGEST_SCRATCHPAD));
}

void translate_integer(translation *out, const uint kind, const uint dst, const uint src,
                       const uint mod, const uint imm)
{
    if ((kind == RX_IMUL_RCP && !(imm & (imm - 1))) || (kind == RX_ISWAP_R && src == dst))
        return;
    const int sign = kind == RX_ISUB_R || kind == RX_ISUB_M || kind == RX_IROL_R ? -1 : 1;
    uint control = arithmetic_of(kind) | WITH_REGISTERS(dst, src);
    long constant_term = 0;
    if (IS_ONE_OF(kind, MEMORY_FORMS)) {
        /* The factor is for the loaded word; equal registers mean that the address has none. */
        control |= OP_LOADS | WITH_FACTOR(sign) | with_level(out, mod, src == dst);
        constant_term = (int)imm;
    } else if (IS_ONE_OF(kind, IMMEDIATE_FORMS) && src == dst) {
        constant_term = sign * (long)(int)imm;
    } else if (kind == RX_IADD_RS) {
        control |= WITH_FACTOR(1 << (mod >> 2 & 3));
        constant_term = dst == 5 ? (int)imm : 0;
    } else if (kind == RX_INEG_R || kind == RX_IMUL_RCP) {
        control |= OP_MULTIPLY;
        constant_term = kind == RX_INEG_R ? ULONG_MAX : reciprocal(imm);
    } else {
        control |= WITH_FACTOR(sign);
    }
    const bool wide = constant_term != (int)constant_term;
    emit_integer(out, control | (wide ? OP_IS_WIDE : 0), constant_term);
    if (wide)
        emit_integer(out, OP_FILLER, constant_term >> 32);
    note_modified(out, 1U << dst | (kind == RX_ISWAP_R ? 1U << src : 0));
}

void translate_branch(translation *out, const uint dst, const uint condition, const uint imm)
{
    const uint bit = 1U << (condition + 8);
    const uint index = out->integers;
    const uint restart = out->restart[dst];
    emit_integer(out, OP_BRANCHES | WITH_AMOUNT(condition) | dst, (imm | bit) & ~(bit >> 1));
    *(global uint4 *)out->state->jumps[index] =
        (uint4)(*(global uint2 *)out->state->integer_ops[restart & 0xffff], restart & 0xffff,
                restart >> 16);
    note_modified(out, 0xff);
}

uint float_kind_of(const uint kind, const uint dst)
{
    switch (kind) {
    case RX_FSWAP_R:
        return dst < 4 ? FLOAT_SWAP_F : FLOAT_SWAP_E;
    case RX_FADD_R:
        return FLOAT_ADD;
    case RX_FADD_M:
        return FLOAT_ADD_QUEUED;
    case RX_FSUB_R:
        return FLOAT_SUBTRACT;
    case RX_FSUB_M:
        return FLOAT_SUBTRACT_QUEUED;
    case RX_FSCAL_R:
        return FLOAT_SCALE;
    case RX_FMUL_R:
        return FLOAT_MULTIPLY;
    case RX_FDIV_M:
        return FLOAT_DIVIDE;
    case RX_FSQRT_R:
        return FLOAT_ROOT;
    default:
        return FLOAT_SET_ROUNDING;
    }
}

void translate(translation *out, global const rx_tables *tables, const uint2 instruction)
{
    const uint kind = tables->keys.instructions[instruction.s0 & 255];
    const uint dst = instruction.s0 >> 8 & 7;
    const uint src = instruction.s0 >> 16 & 7;
    const uint mod = instruction.s0 >> 24;
    const uint imm = instruction.s1;
    if (kind <= RX_ISWAP_R) {
        translate_integer(out, kind, dst, src, mod, imm);
    } else if (kind == RX_CBRANCH) {
        translate_branch(out, dst, mod >> 4, imm);
    } else if (kind == RX_ISTORE) {
        emit_integer(out, OP_STORES | WITH_REGISTERS(dst, src) | with_level(out, mod, mod >= 0xe0),
                     imm);
    } else {
        const uint float_kind = float_kind_of(kind, dst);
        if (float_kind & 8)
            emit_integer(out,
                         OP_PUSHES | (kind == RX_CFROUND ? OP_ROTATE | WITH_REGISTERS(src, src)
                                                         : OP_LOADS | WITH_REGISTERS(src ^ 1, src) |
                                                               with_level(out, mod, false)),
                         imm);
        out->state->float_ops[out->floats++] = FLOAT_OP(float_kind, dst, src);
    }
}

/* `words` are the configuration's second eight. */
void configure(global rx_state *state, const ulong *words)
{
    state->ma = words[0];
    state->mx = words[2];
    state->read_registers = words[4] & 15;
    state->first_item = words[5] % (RX_DATASET_EXTRA_ITEMS + 1);
    for (uint i = 0; i < 2; i++)
        state->e_masks[i] = (0x30 | words[6 + i] >> 60) << 56 | (words[6 + i] & 0x3fffff);
}

/* One work-item for each hash. Program 0 comes from the seed, and the others from the registers. */
kernel void generate_programs(const rx_layout layout, const uint count, const uint number,
                              global const rx_tables *tables, global rx_state *states)
{
    local uint aes[512];
    aes_load(aes, tables);
    if (get_global_id(0) >= count)
        return;
    global rx_state *state = states + get_global_id(0);
    ulong words[8];
    for (uint i = 0; i < 8; i++)
        words[i] = state->seed[i];
    if (number)
        hash_registers(state, 64, words);
    else
        state->rounding = ROUND_NEAREST;

    translation out = {state, layout, 0, 0, {0}};
    for (uint line = 0; line < 2 + layout.program_size / 8; line++) {
        for (uint column = 0; column < 4; column++) {
            uint4 block = as_uint4((ulong2)(words[2 * column], words[2 * column + 1]));
            for (uint i = 0; i < 4; i++)
                block = aes_round(aes, column % 2, block,
                                  aes_key(tables->keys.program_keys[column / 2 * 4 + i]));
            words[2 * column] = as_ulong2(block).s0;
            words[2 * column + 1] = as_ulong2(block).s1;
        }
        for (uint i = 0; line == 0 && i < 8; i++) {
            state->registers[i] = 0;
            state->registers[24 + i] =
                (1023 + (words[i] >> 59)) << 52 | (words[i] & ULONG_MAX >> 12);
        }
        if (line == 1)
            configure(state, words);
        for (uint i = 0; line >= 2 && i < 8; i++)
            translate(&out, tables, as_uint2(words[i]));
    }
    emit_integer(&out, OP_END, 0);
}
