/* Placing ops in packets, each in the first free slot after all that it depends on. A slot's time
 * is 16 * packet + slot. */

/* What ops read and write, as bits. The integer registers come first. */
#define USES_F(number) (1U << (8 + (number) % 4))
#define USES_E(number) (1U << (12 + (number) % 4))
#define USES_MEMORY (1U << 16)
#define USES_ROUNDING (1U << 17)
#define USE_COUNT 18

#define SLOTS_FROM(first, end) ((1U << (end)) - (1U << (first)))

typedef struct op {
    uint slots; /* it takes one of these */
    uint code;
    uint reads, writes;
    uint extras; /* and all of these: the load and the immediates that it needs */
    uint load, load_reads;
    uint2 immediates;
} op;

typedef struct schedule {
    global rx_state *state;
    packet_column packets;
    uint first; /* the packet after the last branch */
    uint end;   /* of the packets so far */
    uint readable[USE_COUNT], writable[USE_COUNT];
} schedule;

void add_packet(schedule *plan)
{
    *packet_at(plan->packets, plan->end) = 0;
    plan->state->taken_slots[plan->end++] = 0;
}

uint earliest_time(const schedule *plan, const uint reads, const uint writes)
{
    uint time = 0;
#pragma unroll
    for (uint i = 0; i < USE_COUNT; i++)
        time = max(time, pick(writes >> i & 1, plan->writable[i],
                              pick(reads >> i & 1, plan->readable[i], 0)));
    return time;
}

void note_uses(schedule *plan, const uint reads, const uint writes, const uint time)
{
#pragma unroll
    for (uint i = 0; i < USE_COUNT; i++) {
        plan->readable[i] = pick(writes >> i & 1, time + 1, plan->readable[i]);
        plan->writable[i] = max(plan->writable[i], pick((reads | writes) >> i & 1, time + 1, 0));
    }
}

/* Nothing passes a branch, in either direction. */
void place(schedule *plan, const op next)
{
    const bool is_branch = next.slots == 1U << SLOT_BRANCH;
    const uint least = max(is_branch ? max(plan->end, 1U) - 1 : 0, plan->first);
    const uint time = max(earliest_time(plan, next.reads, next.writes),
                          16 * max(least, (earliest_time(plan, next.load_reads, 0) + 15) / 16));
    uint number = time / 16, free;
    for (uint allowed = next.slots & UINT_MAX << time % 16;; number++, allowed = next.slots) {
        if (number == plan->end)
            add_packet(plan);
        const uint taken = plan->state->taken_slots[number];
        free = allowed & ~taken;
        if (free && !(taken & next.extras))
            break;
    }
    const uint slot = 31 - clz(free & -free);
    plan->state->taken_slots[number] |= 1U << slot | next.extras;
    note_uses(plan, next.load_reads, 0, 16 * number + SLOT_LOAD);
    note_uses(plan, next.reads, next.writes, 16 * number + slot);
    plan->first = is_branch ? plan->end : plan->first;

    global uint *words = (global uint *)packet_at(plan->packets, number);
    const bool is_wide = !is_branch && next.extras >> SLOT_UPPER_IMMEDIATE;
    *(global uint4 *)words |= (uint4)(next.immediates, next.load, 0);
    words[7] |= is_wide ? WIDE_FLAG : 0;
    words[slot_bits[slot] / 32] |= next.code << slot_bits[slot] % 32;
}
