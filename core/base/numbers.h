/* Small arithmetic that C lacks. */
#ifndef HASHRACK_BASE_NUMBERS_H
#define HASHRACK_BASE_NUMBERS_H

#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIB (UINT64_C(1) << 20)

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Converts without overflow; NaN gives `least`. */
static inline uint64_t clamp_to_u64(double value, uint64_t least, uint64_t most)
{
    if (value >= (double)most)
        return most;
    return value > (double)least ? (uint64_t)value : least;
}

/* The largest nonce that a field of 1 to 8 bytes holds. */
static inline uint64_t nonce_limit(uint32_t width)
{
    return UINT64_MAX >> (64 - 8 * width);
}

#endif
