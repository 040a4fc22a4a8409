/* Searching one period of ProgPoW with a dataset. The host defines its RULES, and a round as two
 * series of STEP(), so that it is straight code on registers: STEPS, and then LOAD_STEPS, which
 * need the dataset's row.
 *
 * One work-item for each nonce does its two Keccaks. In between, a team of eight takes its members'
 * hashes in turn, and member m runs lanes m and m + 8. The integer pipe and the table's lookups
 * are both nearly full, and a large card then runs into its power limit. */
#if SEARCHING

#define OWN_LANES (PROGPOW_LANES / TEAM)

/* NVIDIA's dot product makes an address on the multiplier, a pipe that has time to spare. For that
 * the table is transposed: an index's low four bits weigh most. */
#define IS_TRANSPOSED (HR_USE_PTX >= 7)

uint look_up(local const uint *table, const uint word)
{
#if IS_TRANSPOSED
    uint offset;
    __asm__("dp4a.u32.u32 %0, %1, 0x440, 0;" : "=r"(offset) : "r"(word << 4));
    return *(local const uint *)((local const uchar *)table + offset);
#else
    return table[word % PROGPOW_TABLE_WORDS];
#endif
}

void copy_table(global const uint4 *from, local uint *table)
{
    for (uint i = get_local_id(0); i < PROGPOW_TABLE_WORDS / 4; i += GROUP_SIZE) {
        const uint4 four = from[i];
        EACH (k, 4)
            table[IS_TRANSPOSED ? (i % 4 * 4 + k) * 256 + i / 4 : 4 * i + k] = word_of(four, k);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

#define STEP(kind, a, b, target, merge, bits) \
    EACH (k, OWN_LANES) \
        lanes[k][target] = \
            progpow_merge(merge, bits, lanes[k][target], \
                          kind == PROGPOW_LOOKUP ? look_up(table, lanes[k][a]) \
                          : kind == PROGPOW_LOAD ? word_of(loaded[k], a) \
                                                 : progpow_math(kind, lanes[k][a], lanes[k][b]));

/* Starts to read the member's part of a round's row, which one lane's first register chooses. */
void read_row(team_channel *channel, const buffers *dataset, const ethash_modulus rows,
              const uint round, const uint low_lane, const uint high_lane, uint4 *loaded)
{
    uint place = pick(round & TEAM, high_lane, low_lane);
    team_share(channel, &place, round);
    global const uint4 *row = locate(dataset, remainder_of(place, rows), DATASET_BLOCK_BYTES);
    EACH (k, OWN_LANES)
        loaded[k] = load_once(row + ((TEAM_MEMBER + k * TEAM) ^ round % PROGPOW_LANES));
}

/* Returns the member's word of the mix. */
uint mix_word(team_channel *channel, const buffers *dataset, const ethash_modulus rows,
              local const uint *table, const uint *seed)
{
    const progpow_rules rules = RULES;
    uint lanes[OWN_LANES][PROGPOW_MAX_REGISTERS];
    EACH (k, OWN_LANES)
        progpow_fill(seed, TEAM_MEMBER + k * TEAM, lanes[k]);
    uint4 loaded[OWN_LANES];
    read_row(channel, dataset, rows, 0, lanes[0][0], lanes[1][0], loaded);
    STEPS
    /* The loop's body starts where a round waits for its row. So no compiler can move that wait
     * ahead of the arithmetic that is there to hide it. */
#pragma unroll 1
    for (uint round = 1; round < rules.rounds; round++) {
        LOAD_STEPS
        read_row(channel, dataset, rows, round, lanes[0][0], lanes[1][0], loaded);
#if HR_USE_PTX
        /* The compiler would otherwise put the loads off until late in the round. */
        warp_barrier();
#endif
        STEPS
    }
    LOAD_STEPS
    return progpow_fold(&rules, lanes[0], lanes[1]);
}

GROUP_KERNEL search(HR_INPUT_PARAMETERS, HR_HIT_PARAMETERS, HR_SPLIT_PARAMETERS,
                    const ethash_sizes sizes, global const uint4 *stored_table)
{
    TEAM_CHANNEL(channel);
    local uint table[PROGPOW_TABLE_WORDS];
    /* A hash's seed, and then its mix. The length is odd, to spread them over the banks. */
    local uint notes[GROUP_SIZE][ETHASH_MIX_WORDS + 1];
    const progpow_rules rules = RULES;
    const buffers dataset = buffers_of(HR_SPLIT_ARGUMENTS);
    const uint index = get_global_id(0);
    const hr_round_input in = HR_INPUT_AT(index);
    uint words[ETHASH_INPUT_WORDS];
    read_input(&in, words);
    const progpow_opening opening = progpow_open(&rules, words);
    EACH (i, 2)
        notes[get_local_id(0)][i] = opening.seed[i];
    copy_table(stored_table, table);

#pragma unroll 1
    for (uint owner = TEAM_FIRST, done = 0; done < TEAM; done++, owner++) {
        const uint seed[2] = {notes[owner][0], notes[owner][1]};
        notes[owner][TEAM_MEMBER] = mix_word(&channel, &dataset, sizes.reads, table, seed);
    }

    warp_barrier();
    uint outputs[2 * ETHASH_MIX_WORDS];
    EACH (i, ETHASH_MIX_WORDS)
        outputs[ETHASH_MIX_WORDS + i] = notes[get_local_id(0)][i];
    progpow_close(&rules, &opening, outputs + ETHASH_MIX_WORDS, outputs);
    if (index < batch.count)
        test_hash(HR_HIT_ARGUMENTS, outputs, batch.first_nonce + index * batch.stride);
}

#endif
