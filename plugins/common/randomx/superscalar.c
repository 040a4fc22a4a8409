/* Generating SuperscalarHash programs by simulating a CPU's decoder and ports (6.3). The
 * specification leaves the order of the random draws open, and every one of them matters. */
#include "randomx/key.h"

#include <blake2.h>

enum {
    LATENCY = 170,
    CYCLES = LATENCY + 4,
    PICK_ATTEMPTS = 4,
    MAX_DISCARDS = 256,
    NONE = -1,
    P0 = 1,
    P1 = 2,
    P5 = 4,
    P015 = P0 | P1 | P5
};

typedef struct macro_op {
    int32_t latency;
    uint8_t ports; /* any one of them; none for a move */
    bool takes_all_ports;
} macro_op;

/* Which of its macro-ops picks the source, and which the destination and writes it. */
typedef struct recipe {
    int32_t count;
    int32_t picks_source, picks_destination, writes;
    macro_op ops[3];
} recipe;

static const recipe recipes[SS_KIND_COUNT] = {
    [SS_ISUB_R] = {1, 0, 0, 0, {{1, P015, false}}},
    [SS_IXOR_R] = {1, 0, 0, 0, {{1, P015, false}}},
    [SS_IADD_RS] = {1, 0, 0, 0, {{1, P0 | P1, false}}},
    [SS_IMUL_R] = {1, 0, 0, 0, {{3, P1, false}}},
    [SS_IROR_C] = {1, NONE, 0, 0, {{1, P0 | P5, false}}},
    [SS_IADD_C] = {1, NONE, 0, 0, {{1, P015, false}}},
    [SS_IXOR_C] = {1, NONE, 0, 0, {{1, P015, false}}},
    [SS_IMULH_R] = {3, 1, 0, 1, {{0, 0, false}, {4, P1 | P5, true}, {0, 0, false}}},
    [SS_ISMULH_R] = {3, 1, 0, 1, {{0, 0, false}, {4, P1 | P5, true}, {0, 0, false}}},
    [SS_IMUL_RCP] = {2, NONE, 1, 1, {{1, P015, false}, {3, P1, false}}}};

/* The sizes of each decoder group's slots, then zeros. */
static const uint8_t groups[6][5] = {{4, 8, 4}, {7, 3, 3, 3}, {3, 7, 3, 3},
                                     {4, 9, 3}, {4, 4, 4, 4}, {3, 3, 10}};

/* BlakeGenerator (3.5). */
typedef struct stream {
    uint8_t state[BLAKE2B_OUTBYTES];
    size_t used;
} stream;

typedef struct instruction {
    int32_t kind; /* NONE before the first */
    int32_t ops_done;
    int32_t src, dst;
    int32_t tag; /* two in a row of one family and tag could be merged into one */
    uint64_t constant;
} instruction;

typedef struct simulation {
    stream *random;
    rx_superscalar *program;
    uint8_t busy_ports[CYCLES];
    struct {
        int32_t ready, family, tag;
    } registers[8];
    instruction latest;
    bool under_way;
    bool full;
    int32_t now, done, discards, multiplications;
} simulation;

static const uint8_t *draw(stream *random, size_t size)
{
    if (random->used + size > sizeof random->state) {
        blake2b(random->state, random->state, NULL, sizeof random->state, sizeof random->state, 0);
        random->used = 0;
    }
    random->used += size;
    return random->state + random->used - size;
}

static uint32_t draw_byte(stream *random)
{
    return *draw(random, 1);
}

static uint32_t draw_word(stream *random)
{
    return load32(draw(random, 4));
}

static bool is_high_multiply(int32_t kind)
{
    return kind == SS_IMULH_R || kind == SS_ISMULH_R;
}

static int32_t family_of(int32_t kind)
{
    return kind == SS_ISUB_R ? SS_IADD_RS : kind;
}

static uint32_t choose_group(simulation *cpu, int32_t decode_cycle)
{
    if (is_high_multiply(cpu->latest.kind))
        return 5;
    if (cpu->multiplications <= decode_cycle)
        return 4;
    if (cpu->latest.kind == SS_IMUL_RCP)
        return draw_byte(cpu->random) & 1 ? 0 : 3;
    return draw_byte(cpu->random) & 3;
}

static int32_t choose_kind(stream *random, uint32_t group, uint32_t slot)
{
    static const int32_t for_three[] = {SS_ISUB_R, SS_IXOR_R, SS_IMULH_R, SS_ISMULH_R};
    const bool last = !groups[group][slot + 1];
    switch (groups[group][slot]) {
    case 3:
        return for_three[draw_byte(random) & (last ? 3 : 1)];
    case 4:
        if (group == 4 && !last)
            return SS_IMUL_R;
        return draw_byte(random) & 1 ? SS_IADD_RS : SS_IROR_C;
    case 10:
        return SS_IMUL_RCP;
    default:
        return draw_byte(random) & 1 ? SS_IADD_C : SS_IXOR_C;
    }
}

static instruction start_instruction(stream *random, int32_t kind)
{
    instruction next = {.kind = kind, .src = NONE, .dst = NONE, .tag = NONE};
    if (kind == SS_IADD_RS) {
        next.constant = draw_byte(random) >> 2 & 3;
    } else if (kind == SS_IROR_C) {
        while (!next.constant)
            next.constant = draw_byte(random) & 63;
    } else if (kind == SS_IADD_C || kind == SS_IXOR_C) {
        next.constant = sign_extend(draw_word(random));
    } else if (is_high_multiply(kind)) {
        next.tag = (int32_t)draw_word(random);
    } else if (kind == SS_IMUL_RCP) {
        uint32_t divisor = 0;
        while (!rx_has_reciprocal(divisor))
            divisor = draw_word(random);
        next.constant = rx_reciprocal(divisor);
    }
    return next;
}

/* The first cycle from `cycle` at which the macro-op can run, or NONE. */
static int32_t find_port(simulation *cpu, const macro_op *op, int32_t cycle, bool reserve)
{
    if (!op->ports)
        return cycle;
    for (; cycle < CYCLES; cycle++) {
        const uint8_t unused = op->ports & (uint8_t)~cpu->busy_ports[cycle];
        if (op->takes_all_ports ? unused != op->ports : !unused)
            continue;
        const uint8_t preferred = unused & P5 ? P5 : unused & P0 ? P0 : P1;
        if (reserve)
            cpu->busy_ports[cycle] |= op->takes_all_ports ? unused : preferred;
        return cycle;
    }
    return NONE;
}

static bool suits_as_destination(const simulation *cpu, int32_t number)
{
    const instruction *current = &cpu->latest;
    const int32_t last_family = cpu->registers[number].family;
    if (number == current->src || (current->kind == SS_IADD_RS && number == 5))
        return false;
    if (current->kind == SS_IMUL_R && last_family == SS_IMUL_R && !cpu->discards)
        return false;
    return last_family != family_of(current->kind) || cpu->registers[number].tag != current->tag;
}

static int32_t pick_register(simulation *cpu, bool source, int32_t cycle)
{
    int32_t candidates[8];
    uint32_t count = 0;
    for (int32_t number = 0; number < 8; number++)
        if (cpu->registers[number].ready <= cycle && (source || suits_as_destination(cpu, number)))
            candidates[count++] = number;
    /* r5 cannot be the destination, so the other one must be. */
    if (source && cpu->latest.kind == SS_IADD_RS && count == 2 &&
        (candidates[0] == 5 || candidates[1] == 5))
        return 5;
    if (!count)
        return NONE;
    return candidates[count > 1 ? draw_word(cpu->random) % count : 0];
}

/* Waits a cycle after each failure. */
static int32_t pick_patiently(simulation *cpu, bool source, int32_t *cycle)
{
    for (uint32_t attempt = 0; attempt < PICK_ATTEMPTS; attempt++, ++*cycle, cpu->now++) {
        const int32_t number = pick_register(cpu, source, *cycle);
        if (number != NONE)
            return number;
    }
    return NONE;
}

static bool pick_operands(simulation *cpu, int32_t *cycle)
{
    instruction *current = &cpu->latest;
    const recipe *plan = &recipes[current->kind];
    if (current->ops_done == plan->picks_source) {
        current->src = pick_patiently(cpu, true, cycle);
        if (current->src == NONE)
            return false;
        if (!is_high_multiply(current->kind))
            current->tag = current->src;
    }
    if (current->ops_done == plan->picks_destination)
        current->dst = pick_patiently(cpu, false, cycle);
    return current->ops_done != plan->picks_destination || current->dst != NONE;
}

static void finish_macro_op(simulation *cpu, int32_t cycle)
{
    instruction *current = &cpu->latest;
    const recipe *plan = &recipes[current->kind];
    cpu->done = cycle + plan->ops[current->ops_done].latency;
    if (current->ops_done == plan->writes) {
        cpu->registers[current->dst].ready = cpu->done;
        cpu->registers[current->dst].family = family_of(current->kind);
        cpu->registers[current->dst].tag = current->tag;
    }
    cpu->full |= cycle >= LATENCY;
    if (++current->ops_done < plan->count)
        return;
    cpu->under_way = false;
    cpu->multiplications += current->kind == SS_IMUL_R || current->kind == SS_IMUL_RCP ||
                            is_high_multiply(current->kind);
    cpu->program->ops[cpu->program->size++] =
        (rx_superscalar_op){.constant_operand = current->constant,
                            .kind = (uint8_t)current->kind,
                            .dst = (uint8_t)current->dst,
                            .src = (uint8_t)(current->src == NONE ? current->dst : current->src)};
}

static bool is_complete(const simulation *cpu)
{
    return cpu->full || cpu->program->size == RX_SUPERSCALAR_SIZE;
}

/* Returns false if the rest of the group is to be left. */
static bool fill_slot(simulation *cpu, uint32_t group, uint32_t slot)
{
    for (;; cpu->discards++) {
        const int32_t began = cpu->now;
        if (!cpu->under_way && is_complete(cpu))
            return false;
        if (!cpu->under_way)
            cpu->latest = start_instruction(cpu->random, choose_kind(cpu->random, group, slot));
        const macro_op *op = &recipes[cpu->latest.kind].ops[cpu->latest.ops_done];
        const bool waits = cpu->latest.kind == SS_IMUL_RCP && cpu->latest.ops_done == 1;
        int32_t cycle = find_port(cpu, op, waits && cpu->done > began ? cpu->done : began, false);

        cpu->under_way = cycle == NONE || pick_operands(cpu, &cycle);
        if (cpu->under_way) {
            cpu->discards = 0;
            cycle = cycle == NONE ? NONE : find_port(cpu, op, cycle, true);
            cpu->full |= cycle == NONE;
            if (cycle != NONE)
                finish_macro_op(cpu, cycle);
            cpu->now = began;
            return cycle != NONE;
        }
        if (cpu->discards == MAX_DISCARDS) {
            cpu->latest.kind = NONE;
            return false;
        }
    }
}

static uint32_t deepest_register(const rx_superscalar *program)
{
    uint64_t depths[8] = {0};
    for (const rx_superscalar_op *op = program->ops; op < program->ops + program->size; op++)
        depths[op->dst] = 1 + max_u64(depths[op->dst], depths[op->src]);
    uint32_t deepest = 0;
    for (uint32_t number = 1; number < 8; number++)
        if (depths[number] > depths[deepest])
            deepest = number;
    return deepest;
}

static void generate(stream *random, rx_superscalar *program)
{
    memset(program, 0, sizeof *program);
    simulation cpu = {.random = random, .program = program, .latest.kind = NONE};
    for (size_t number = 0; number < 8; number++)
        cpu.registers[number].family = NONE;
    for (int32_t cycle = 0; cycle < LATENCY && !is_complete(&cpu); cycle++, cpu.now++) {
        const uint32_t group = choose_group(&cpu, cycle);
        for (uint32_t slot = 0; groups[group][slot] && fill_slot(&cpu, group, slot);)
            slot++;
    }
    program->address_register = deepest_register(program);
}

void rx_superscalar_generate(hr_bytes key, rx_superscalar programs[RX_CACHE_ACCESSES])
{
    stream random = {.used = sizeof random.state};
    if (key.size)
        memcpy(random.state, key.data, min_u64(key.size, RX_MAX_KEY_SIZE));
    for (size_t i = 0; i < RX_CACHE_ACCESSES; i++)
        generate(&random, &programs[i]);
}
