/* What a RandomX key expands into: the cache and the superscalar programs (7.1 and 7.2). */
#ifndef HASHRACK_RANDOMX_KEY_H
#define HASHRACK_RANDOMX_KEY_H

#include "algorithms/randomx.h"
#include "support.h"
#include "words.h"

#define RX_CACHE_BYTES ((uint64_t)RX_CACHE_ITEMS * RX_ITEM_BYTES)
#define RX_DATASET_BYTES ((uint64_t)RX_DATASET_ITEMS * RX_ITEM_BYTES)

typedef struct rx_key {
    uint64_t cache[RX_CACHE_ITEMS][8];
    rx_superscalar programs[RX_CACHE_ACCESSES];
} rx_key;

/* Reports progress and can be cancelled. Free the result with free(). */
hr_status rx_key_expand(const hr_call *call, const rx_variant *variant, hr_bytes key, rx_key **out);

void rx_superscalar_generate(hr_bytes key, rx_superscalar programs[RX_CACHE_ACCESSES]);

static inline bool rx_has_reciprocal(uint32_t divisor)
{
    return (divisor & (divisor - 1)) != 0;
}

/* 2^x / divisor, for the largest x that keeps it below 2^64 (5.2.6). */
static inline uint64_t rx_reciprocal(uint32_t divisor)
{
    return (uint64_t)(((uint128)1 << (95 - __builtin_clz(divisor))) / divisor);
}

#endif
