/* Which blocks make which, and in what order (RFC 9106, 3.2 and 3.4). */
#include "argon2/fill.h"

enum {
    BLOCKS_BETWEEN_REPORTS = 8192,
    LINE_WORDS = 8
};

typedef struct filling {
    const argon2_batch *batch;
    const argon2_kernels *kernels;
    uint32_t lanes, lane_blocks, segment_blocks;
    uint32_t pass, slice, lane;
    bool is_independent; /* of the data */
    uint64_t blocks_done;
    argon2_block addresses;
} filling;

/* For the 128 blocks of the segment among which `offset` lies. */
static void make_addresses(filling *at, uint32_t offset)
{
    static const argon2_block zero;
    const argon2_config *config = at->batch->config;
    const uint64_t numbers[] = {at->pass,
                                at->lane,
                                at->slice,
                                argon2_block_count(config),
                                config->passes,
                                config->type,
                                offset / ARGON2_BLOCK_WORDS + 1};
    at->addresses = zero;
    for (uint32_t i = 0; i < COUNT_OF(numbers); i++)
        at->addresses.words[argon2_place(i)] = numbers[i];
    argon2_block halfway = zero;
    at->kernels->compress(&zero, &at->addresses, &halfway, false);
    at->kernels->compress(&zero, &halfway, &at->addresses, false);
}

/* The block that the one at `offset` refers to, which is then on its way to the cache. */
static inline const argon2_block *fetch(const filling *at, const argon2_block *memory,
                                        const argon2_block *previous, uint32_t offset)
{
    const uint64_t random = at->is_independent
                                ? at->addresses.words[argon2_place(offset % ARGON2_BLOCK_WORDS)]
                                : previous->words[0];
    const uint32_t finished = (at->pass ? ARGON2_SLICES - 1 : at->slice) * at->segment_blocks;
    const uint32_t lane =
        finished && at->lanes > 1 ? (uint32_t)(random >> 32) % at->lanes : at->lane;
    const uint64_t area = lane == at->lane ? finished + offset - 1 : finished - (offset == 0);
    const uint64_t j1 = (uint32_t)random;
    const uint64_t oldest = at->pass ? (at->slice + 1) * (uint64_t)at->segment_blocks : 0;
    uint64_t index = oldest + area - 1 - (area * (j1 * j1 >> 32) >> 32);
    index -= index >= at->lane_blocks ? at->lane_blocks : 0;
    const argon2_block *block = memory + lane * (uint64_t)at->lane_blocks + index;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < ARGON2_BLOCK_WORDS; i += LINE_WORDS)
        __builtin_prefetch(block->words + i);
    return block;
}

static hr_status fill_segment(const hr_call *call, filling *at)
{
    const argon2_batch *batch = at->batch;
    const bool keep = at->pass && batch->config->version == 19;
    const uint64_t start =
        at->lane * (uint64_t)at->lane_blocks + at->slice * (uint64_t)at->segment_blocks;
    const uint64_t total = batch->config->passes * (uint64_t)argon2_block_count(batch->config);
    const uint32_t first = at->pass || at->slice ? 0 : 2;
    const argon2_block *previous[ARGON2_MAX_TOGETHER] = {0};
    const argon2_block *referenced[ARGON2_MAX_TOGETHER] = {0};
    if (at->is_independent)
        make_addresses(at, first);
    for (uint32_t i = 0; i < batch->count; i++) {
        const argon2_block *memory = batch->hashes[i].memory;
        previous[i] = memory + start + (at->slice ? 0 : at->pass ? at->lane_blocks : first) - 1;
        referenced[i] = fetch(at, memory, previous[i], first);
    }
    for (uint32_t offset = first; offset < at->segment_blocks; offset++) {
        if (++at->blocks_done % BLOCKS_BETWEEN_REPORTS == 0)
            TRY(carry_on(call, batch->stage, at->blocks_done, total));
        const bool more = offset + 1 < at->segment_blocks;
        if (at->is_independent && more && (offset + 1) % ARGON2_BLOCK_WORDS == 0)
            make_addresses(at, offset + 1);
        for (uint32_t i = 0; i < batch->count; i++) {
            argon2_block *next = batch->hashes[i].memory + start + offset;
            at->kernels->compress(previous[i], referenced[i], next, keep);
            previous[i] = next;
            if (more)
                referenced[i] = fetch(at, batch->hashes[i].memory, next, offset + 1);
        }
    }
    return HR_OK;
}

hr_status argon2_fill(const hr_call *call, const argon2_batch *batch)
{
    TRY(argon2_seed(call, batch));
    const argon2_config *config = batch->config;
    filling at = {.batch = batch,
                  .kernels = argon2_kernels_for(batch->isa),
                  .lanes = config->lanes,
                  .lane_blocks = argon2_block_count(config) / config->lanes};
    at.segment_blocks = at.lane_blocks / ARGON2_SLICES;
    for (at.pass = 0; at.pass < config->passes; at.pass++) {
        /* The two seeded blocks may be a whole segment. */
        for (at.slice = !at.pass && at.segment_blocks == 2; at.slice < ARGON2_SLICES; at.slice++) {
            at.is_independent =
                config->type == ARGON2_I || (config->type == ARGON2_ID && !at.pass && at.slice < 2);
            for (at.lane = 0; at.lane < config->lanes; at.lane++)
                TRY(fill_segment(call, &at));
        }
    }
    return HR_OK;
}
