/* Running a program's packets once, on one work-item.
 *
 * Neighbouring work-items run different programs, and a GPU runs them in step, so what costs is
 * each wait for memory and each path that any of them takes. Every packet therefore runs all its
 * slots, nearly without branches, and waits once. Its floating-point ops feed no others, so they
 * run during the next packet's wait. */

/* Registers are in local memory, where they can be indexed, with work-items' side by side. */
typedef struct machine {
    local ulong *words;
    local double2 *pairs;
    scratchpad pad;
    packet_column packets;
    uint main_packets;
    ulong2 e_masks;
    uint rounding;
} machine;

#define WORD(vm, number) (vm)->words[(number)*WORKSIZE]
#define R(vm, number) WORD(vm, WORD_OF(number))
#define PAIR(vm, number) (vm)->pairs[(number)*WORKSIZE]

/* For a constant `slot`. The bits above it are those of other slots. */
uint slot_of(const uint8 packet, const uint slot)
{
    const uint words[8] = {packet.s0, packet.s1, packet.s2, packet.s3,
                           packet.s4, packet.s5, packet.s6, packet.s7};
    return words[slot_bits[slot] / 32] >> slot_bits[slot] % 32;
}

double2 convert_f(const ulong word)
{
    return convert_double2(as_int2(word));
}

double2 convert_e(const machine *vm, const double2 converted)
{
    return as_double2((as_ulong2(converted) & ULONG_MAX >> 8) | vm->e_masks);
}

global ulong *address_of(const machine *vm, const rx_layout layout, const uint op)
{
    const uint base = pick(op & ACCESS_HAS_BASE, R(vm, ACCESS_BASE(op)), 0);
    const uint mask = (LARGEST_SCRATCHPAD - 1) >> ACCESS_LEVEL(op);
    return (global ulong *)scratchpad_at(vm->pad, layout, (base + op) & mask & ~7U);
}

ulong turn_right(const ulong word, const uint bits)
{
    const ulong turned = pick_long(bits & 32, as_ulong(as_uint2(word).s10), word);
    return upsample((uint)(as_ulong(as_uint2(turned).s10) >> (bits & 31)),
                    (uint)(turned >> (bits & 31)));
}

void run_integer(machine *vm, const uint op)
{
    const ulong a = R(vm, INTEGER_DST(op));
    const ulong b = WORD(vm, INTEGER_WORD(op)) * INTEGER_FACTOR(op);
    R(vm, INTEGER_DST(op)) =
        pick_long(op & INTEGER_UPPER, pick_long(op & INTEGER_ODD, turn_right(a, b), a * b),
                  pick_long(op & INTEGER_ODD, a ^ b, a + b));
}

void run_high(machine *vm, const uint op)
{
    const ulong a = R(vm, INTEGER_DST(op));
    const ulong b = WORD(vm, INTEGER_WORD(op));
    const ulong sign_terms = ((long)a >> 63 & b) + ((long)b >> 63 & a);
    R(vm, INTEGER_DST(op)) =
        pick_long(INTEGER_WORD(op), mul_hi(a, b) - pick_long(op & INTEGER_ODD, sign_terms, 0), a);
}

/* Returns whether it is taken. */
bool run_branch(machine *vm, const uint op, const int immediate)
{
    const ulong sum = R(vm, BRANCH_DST(op)) + (int)pick(op & BRANCH_PRESENT, immediate, 0);
    R(vm, BRANCH_DST(op)) = sum;
    return ((op & BRANCH_PRESENT) != 0) & !((uint)sum & 0xff00U << BRANCH_CONDITION(op));
}

double float_result(const bool on_e, const uint op, const double a, const double other_half,
                    const double b, const uint rounding)
{
    const bool flips = !on_e & ((op & FLOAT_FLIPS) != 0);
    const double operand = as_double(as_ulong(b) ^ (ulong)flips << 63);
    const double scaled = as_double(as_ulong(a) ^ pick_long(flips, 0x80f0000000000000UL, 0));
    return pick_double(op & FLOAT_COMPUTES, rounded_product_or_sum(on_e, a, operand, rounding),
                       pick_double(op & FLOAT_SWAPS, other_half, scaled));
}

void run_float(machine *vm, const bool on_e, const uint op)
{
    local double2 *dst = &PAIR(vm, 4 * on_e + FLOAT_DST(op));
    const double2 a = *dst;
    const double2 b = PAIR(vm, FLOAT_SRC(op));
    *dst = (double2)(float_result(on_e, op, a.s0, a.s1, b.s0, vm->rounding),
                     float_result(on_e, op, a.s1, a.s0, b.s1, vm->rounding));
}

void run_costly(machine *vm, const uint op, const uint immediate)
{
    if (COSTLY_KIND(op) == COSTLY_SET_ROUNDING) {
        const uint bits = turn_right(R(vm, COSTLY_REGISTER(op)), immediate);
        vm->rounding = V2 && (bits & 0x3c) ? vm->rounding : bits & 3;
    } else if (COSTLY_KIND(op)) {
        local double2 *dst = &PAIR(vm, 4 + COSTLY_REGISTER(op));
        *dst = rounded_root_or_quotient(COSTLY_KIND(op) == COSTLY_ROOT, *dst,
                                        convert_e(vm, PAIR(vm, PAIR_LOADED)), vm->rounding);
    }
}

void run_float_slots(machine *vm, const uint8 packet)
{
#pragma unroll
    for (uint slot = SLOT_F; slot < SLOT_COSTLY; slot++)
        run_float(vm, slot >= SLOT_E, slot_of(packet, slot));
    run_costly(vm, slot_of(packet, SLOT_COSTLY), slot_of(packet, SLOT_IMMEDIATE));
}

/* Returns whether the packet's branch is taken. */
bool run_integer_slots(machine *vm, const rx_layout layout, const uint8 packet, const ulong loaded)
{
    const int immediate = slot_of(packet, SLOT_IMMEDIATE);
    const int upper = slot_of(packet, SLOT_UPPER_IMMEDIATE);
    WORD(vm, WORD_IMMEDIATE) =
        upsample(pick(packet.s7 & WIDE_FLAG, upper, immediate >> 31), (uint)immediate);
    WORD(vm, WORD_LOADED) = loaded;
    PAIR(vm, PAIR_LOADED) = convert_f(loaded);
#pragma unroll
    for (uint slot = SLOT_INTEGER; slot < SLOT_HIGH; slot++)
        run_integer(vm, slot_of(packet, slot));
    run_high(vm, slot_of(packet, SLOT_HIGH));
    const uint store = slot_of(packet, SLOT_STORE);
    global ulong *address = address_of(vm, layout, store);
    const ulong stored = R(vm, ACCESS_STORED(store));
    const bool taken = run_branch(vm, slot_of(packet, SLOT_BRANCH), upper);
    if (store)
        *address = stored;
    return taken;
}

void run_packets(machine *vm, const rx_layout layout, uint8 packet)
{
    uint8 before = 0;
    for (uint number = 0, resume = 0; number != vm->main_packets;) {
        const bool in_body = number > vm->main_packets;
        const bool ends_body = in_body & ((slot_of(packet, SLOT_BRANCH) & BRANCH_PRESENT) != 0);
        number = pick(ends_body, resume, number + 1);
        resume = pick(in_body, resume, number);
        const uint load = slot_of(packet, SLOT_LOAD);
        ulong loaded = 0;
        if (load)
            loaded = *address_of(vm, layout, load);
        const uint8 following = *packet_at(vm->packets, number);

        run_float_slots(vm, before);
        const bool taken = run_integer_slots(vm, layout, packet, loaded);

        /* An empty packet leads to a branch's target, so that the others need not wait for it. */
        before = packet;
        number = pick(taken, (packet.s7 >> TARGET_SHIFT) - 1, number);
        packet = taken ? (uint8)0 : following;
    }
}
