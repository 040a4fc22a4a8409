/* The two ends of an Argon2 hash: the first blocks from the input, and the tag from the last. */
#include "argon2/fill.h"
#include "words.h"

#include <blake2.h>

enum {
    LINK_BYTES = BLAKE2B_OUTBYTES,
    STEPS_BETWEEN_REPORTS = 1024
};

static void absorb(blake2b_state *state, uint32_t number, const uint8_t *bytes, uint64_t size)
{
    uint8_t prefix[4];
    store32(prefix, number);
    blake2b_update(state, prefix, sizeof prefix);
    if (size)
        blake2b_update(state, bytes, size);
}

static void initial_hash(const argon2_config *config, hr_bytes input, hr_bytes salt, uint8_t *h0)
{
    const uint32_t numbers[] = {config->lanes,  config->tag_size, config->memory_kib,
                                config->passes, config->version,  config->type};
    const hr_bytes fields[] = {input, salt, config->secret, config->associated};
    blake2b_state state;
    blake2b_init(&state, LINK_BYTES);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        absorb(&state, numbers[i], NULL, 0);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        absorb(&state, (uint32_t)fields[i].size, fields[i].data, fields[i].size);
    blake2b_final(&state, h0, LINK_BYTES);
}

static void first_link(const uint8_t *h0, uint32_t index, uint32_t lane, uint64_t words[8])
{
    uint8_t bytes[4 + LINK_BYTES + 8];
    store32(bytes, ARGON2_BLOCK_BYTES);
    memcpy(bytes + 4, h0, LINK_BYTES);
    store32(bytes + 4 + LINK_BYTES, index);
    store32(bytes + 8 + LINK_BYTES, lane);
    blake2b(bytes, bytes, NULL, LINK_BYTES, sizeof bytes, 0);
    for (size_t i = 0; i < 8; i++)
        words[i] = load64(bytes + 8 * i);
}

hr_status argon2_seed(const hr_call *call, const argon2_batch *batch)
{
    const argon2_config *config = batch->config;
    const uint64_t lane_blocks = argon2_block_count(config) / config->lanes;
    const uint32_t total = batch->count * config->lanes * 2;
    uint8_t h0[LINK_BYTES];
    uint64_t links[ARGON2_CHAINS][8] = {{0}};
    argon2_block spare;
    for (uint32_t first = 0; first < total; first += ARGON2_CHAINS) {
        if (first % STEPS_BETWEEN_REPORTS == 0)
            TRY(carry_on(call, NULL, first, total));
        argon2_block *blocks[ARGON2_CHAINS] = {&spare, &spare, &spare, &spare};
        for (uint32_t number = first; number < min_u64(first + ARGON2_CHAINS, total); number++) {
            const uint32_t lane = number / 2 % config->lanes;
            const uint32_t hash = number / 2 / config->lanes;
            if (number % (2 * config->lanes) == 0)
                initial_hash(config, batch->hashes[hash].input, batch->hashes[hash].salt, h0);
            first_link(h0, number % 2, lane, links[number - first]);
            blocks[number - first] = batch->hashes[hash].memory + lane * lane_blocks + number % 2;
        }
        argon2_kernels_for(batch->isa)->expand(links, blocks);
    }
    return HR_OK;
}

hr_status argon2_tag(const hr_call *call, const argon2_config *config, const argon2_block *memory,
                     uint8_t *tag)
{
    const uint64_t lane_blocks = argon2_block_count(config) / config->lanes;
    argon2_block last = memory[lane_blocks - 1];
    for (uint32_t lane = 1; lane < config->lanes; lane++) {
        if (lane % STEPS_BETWEEN_REPORTS == 0)
            TRY(carry_on(call, NULL, lane, config->lanes));
        for (uint32_t i = 0; i < ARGON2_BLOCK_WORDS; i++)
            last.words[i] ^= memory[(lane + 1) * lane_blocks - 1].words[i];
    }
    uint8_t bytes[4 + ARGON2_BLOCK_BYTES];
    store32(bytes, config->tag_size);
    for (uint32_t i = 0; i < ARGON2_BLOCK_WORDS; i++)
        store64(bytes + 4 + 8 * i, last.words[argon2_place(i)]);

    /* Each link overwrites the second half of the one before. */
    blake2b(tag, bytes, NULL, min_u64(config->tag_size, LINK_BYTES), sizeof bytes, 0);
    for (uint32_t done = 0; config->tag_size - done > LINK_BYTES;) {
        memcpy(bytes, tag + done, LINK_BYTES);
        done += LINK_BYTES / 2;
        blake2b(tag + done, bytes, NULL, min_u64(config->tag_size - done, LINK_BYTES), LINK_BYTES,
                0);
        if (done % (STEPS_BETWEEN_REPORTS * LINK_BYTES) == 0)
            TRY(carry_on(call, NULL, done, config->tag_size));
    }
    return HR_OK;
}
