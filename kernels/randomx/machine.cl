/* Running a program's ops once, on one work-item.
 *
 * Neighbouring work-items run different programs, and a GPU runs them in step, so what costs is
 * each wait for memory and each path that any of them takes. Ops therefore run in rounds of one
 * fixed shape, nearly without branches:
 *
 *     start one load; FLOAT_STEPS cheap floating-point ops and one divide or root, while it is
 * under way; the op that needed the load; up to INTEGER_STEPS - 1 more of the common kinds.
 *
 * A work-item whose next op does not fit sits out that part. */

/* Registers are in local memory, where they can be indexed, with work-items' side by side. */
typedef struct machine {
    local ulong *r;       /* 8 registers, then the queue */
    local double2 *pairs; /* f, e and a */
    scratchpad pad;
    global const rx_state *state;
    ulong2 e_masks;
    uint rounding;

    uint2 op; /* the next integer op */
    uint integer_pc, float_pc;
    uint float_window; /* the next floating-point ops, the first in the low byte */
    uint pushed, popped;
    bool jumping; /* `op` is a taken branch, waiting for the floating-point ops before it */
} machine;

#define R(vm, number) (vm)->r[(number)*WORKSIZE]
#define QUEUE_SLOT(count) (8 + (count) % RX_OPERAND_SLOTS)
#define PAIR(vm, number) (vm)->pairs[(number)*WORKSIZE]

double2 convert_f(const ulong word)
{
    return convert_double2(as_int2(word));
}

double2 convert_e(const machine *vm, const ulong word)
{
    return as_double2((as_ulong2(convert_f(word)) & ULONG_MAX >> 8) | vm->e_masks);
}

global ulong *operand_address(const machine *vm, const rx_layout layout, const uint2 op,
                              const uint base)
{
    const uint mask = (LARGEST_SCRATCHPAD - 1) >> OP_AMOUNT(op.s0);
    return (global ulong *)scratchpad_at(vm->pad, layout, (base + op.s1) & mask & ~7U);
}

ulong common_result(const uint control, const ulong a, const ulong b)
{
    const ulong turned = pick_long(b & 32, as_ulong(as_uint2(a).s10), a);
    const ulong rotated =
        upsample((uint)(as_ulong(as_uint2(turned).s10) >> (b & 31)), (uint)(turned >> (b & 31)));
    return pick_long(control & OP_UPPER, pick_long(control & OP_ODD, rotated, a * b),
                     pick_long(control & OP_ODD, a ^ b, a + b));
}

ulong rare_result(const uint control, const ulong a, const ulong b)
{
    const ulong sign_terms = ((long)a >> 63 & b) + ((long)b >> 63 & a);
    return pick_long(control & OP_UPPER, b,
                     mul_hi(a, b) - pick_long(control & OP_ODD, sign_terms, 0));
}

/* Runs `op` if `active`, and moves on to `following` unless it is a taken branch. Only the `first`
 * step can run the ops that start a round. Returns whether it moved on. */
bool integer_step(machine *vm, const rx_layout layout, const bool first, const bool active,
                  const uint2 op, const uint2 following, const ulong loaded)
{
    const uint control = op.s0;
    const bool loads = first & ((control & OP_LOADS) != 0);
    const bool pushes = first & ((control & OP_PUSHES) != 0);
    const ulong a = R(vm, OP_DST(control));
    const ulong source = R(vm, OP_SRC(control));
    const ulong immediate =
        upsample(pick(control & OP_IS_WIDE, following.s1, (int)op.s1 >> 31), op.s1);
    const ulong b =
        pick_long(loads, loaded, source) * OP_FACTOR(control) + pick_long(loads, 0, immediate);
    ulong result = common_result(control, a, b);
    if (first)
        result = pick_long(loads & pushes, loaded,
                           pick_long(control & OP_RARE, rare_result(control, a, b), result));

    global ulong *stored = operand_address(vm, layout, op, a);
    if (active & !(control & OP_STORES))
        R(vm, pick(pushes, QUEUE_SLOT(vm->pushed), OP_DST(control))) = result;
    if (first & active & (OP_KIND(control) == OP_SWAP))
        R(vm, OP_SRC(control)) = a;
    if (active & ((control & OP_FILLER) == OP_STORES))
        *stored = source;

    const bool taken =
        ((control & OP_BRANCHES) != 0) & !(((uint)a + op.s1) & 0xff00U << OP_AMOUNT(control));
    const bool moves = active & !taken;
    vm->pushed += active & pushes;
    vm->jumping |= active & taken;
    vm->op = (uint2)(pick(moves, following.s0, vm->op.s0), pick(moves, following.s1, vm->op.s1));
    vm->integer_pc += moves;
    return moves;
}

bool float_is_due(const machine *vm)
{
    return vm->float_pc < OP_FLOATS_BEFORE(vm->op.s0);
}

void float_advance(machine *vm, const bool active, const uint kind)
{
    vm->popped += active & (kind >> 3);
    vm->float_pc += active;
    vm->float_window >>= pick(active, 8, 0);
}

double cheap_result(const uint kind, const double a, const double other_half,
                    const double constant_operand, const double queued, const uint rounding)
{
    const ulong b = as_ulong(pick_double(kind & 8, queued, constant_operand)) ^ (ulong)kind << 63;
    const double scaled = as_double(as_ulong(a) ^ 0x80f0000000000000UL);
    return pick_double(kind & 2, pick_double(kind & 1, scaled, other_half),
                       rounded_product_or_sum(kind & 4, a, as_double(b), rounding));
}

void cheap_float_step(machine *vm)
{
    const uint kind = vm->float_window >> 4 & 15;
    const bool active = float_is_due(vm) & ((kind & 7) != 7);
    local double2 *dst = &PAIR(vm, (kind & 4) | (vm->float_window & 3));
    const double2 a = *dst;
    const ulong word = R(vm, QUEUE_SLOT(vm->popped));
    const double2 queued = convert_f(word);
    const double2 b = PAIR(vm, 8 + (vm->float_window >> 2 & 3));
    const double2 result = (double2)(cheap_result(kind, a.s0, a.s1, b.s0, queued.s0, vm->rounding),
                                     cheap_result(kind, a.s1, a.s0, b.s1, queued.s1, vm->rounding));
    if (active & (kind != FLOAT_SET_ROUNDING))
        *dst = result;
    const bool sets = active & (kind == FLOAT_SET_ROUNDING) & !(V2 && (word & 0x3c));
    vm->rounding = pick(sets, word & 3, vm->rounding);
    float_advance(vm, active, kind);
}

void costly_float_step(machine *vm)
{
    const uint kind = vm->float_window >> 4 & 15;
    const bool active = float_is_due(vm) & ((kind & 7) == 7);
    if (active) {
        local double2 *dst = &PAIR(vm, 4 | (vm->float_window & 3));
        *dst = rounded_root_or_quotient(kind == FLOAT_ROOT, *dst,
                                        convert_e(vm, R(vm, QUEUE_SLOT(vm->popped))), vm->rounding);
    }
    float_advance(vm, active, kind);
}

global const uint2 *next_ops(const machine *vm)
{
    return (global const uint2 *)vm->state->integer_ops + vm->integer_pc;
}

/* Three words of floating-point ops, from the one that holds op number `first`. That is enough for
 * two rounds, so they are loaded a round ahead, under the same wait as all else. */
typedef struct float_words {
    uint low, middle, high;
    uint first;
} float_words;

float_words load_float_words(const machine *vm)
{
    global const uint *words = (global const uint *)vm->state->float_ops + vm->float_pc / 4;
    const float_words loaded = {words[0], words[1], words[2], vm->float_pc & ~3U};
    return loaded;
}

uint float_window_of(const float_words words, const uint pc)
{
    const bool later = pc - words.first >= 4;
    return upsample(pick(later, words.high, words.middle), pick(later, words.middle, words.low)) >>
           pc % 4 * 8;
}

void run_ops(machine *vm, const rx_layout layout)
{
    vm->integer_pc = vm->float_pc = 0;
    vm->op = *next_ops(vm);
    float_words words = load_float_words(vm);
    while ((OP_KIND(vm->op.s0) != OP_END) | float_is_due(vm)) {
        uint2 ops[INTEGER_STEPS + 1] = {vm->op};
        const uint control = vm->op.s0;
        const bool queue_is_full = vm->pushed - vm->popped == RX_OPERAND_SLOTS;
        bool active = !vm->jumping & (OP_KIND(control) != OP_END) &
                      !(((control & OP_PUSHES) != 0) & queue_is_full);
        vm->float_window = float_window_of(words, vm->float_pc);
        words = load_float_words(vm);
        global const ulong *address =
            operand_address(vm, layout, vm->op,
                            pick(OP_SRC(control) != OP_DST(control), R(vm, OP_SRC(control)), 0));
        ulong loaded = 0;
        if (active & ((control & OP_LOADS) != 0))
            loaded = *address;
#pragma unroll
        for (uint i = 1; i <= INTEGER_STEPS; i++)
            ops[i] = load_and_keep(next_ops(vm) + i);

#pragma unroll
        for (uint i = 0; i < FLOAT_STEPS; i++)
            cheap_float_step(vm);
        costly_float_step(vm);

#pragma unroll
        for (uint i = 0; i < INTEGER_STEPS; i++)
            active = integer_step(vm, layout, i == 0, active, ops[i], ops[i + 1], loaded) &
                     !(ops[i + 1].s0 & OP_STARTS_A_ROUND);

        if (vm->jumping && !float_is_due(vm)) {
            const uint4 jump = *(global const uint4 *)vm->state->jumps[vm->integer_pc];
            vm->op = jump.s01;
            vm->integer_pc = jump.s2;
            vm->float_pc = jump.s3;
            vm->jumping = false;
            words = load_float_words(vm);
        }
    }
}
