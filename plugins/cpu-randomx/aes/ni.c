/* AES rounds with AES-NI. */
#include "aes/aes.h"

#include <immintrin.h>

static inline __m128i load(const uint8_t *bytes)
{
    return _mm_loadu_si128((const __m128i_u *)bytes);
}

static inline void store(uint8_t *bytes, __m128i column)
{
    _mm_storeu_si128((__m128i_u *)bytes, column);
}

static inline __m128i one_round(__m128i column, bool encrypts, __m128i key)
{
    return encrypts ? _mm_aesenc_si128(column, key) : _mm_aesdec_si128(column, key);
}

void rx_aes_ni_rounds(uint8_t state[64], bool first_encrypts, const uint8_t *low_keys,
                      const uint8_t *high_keys, uint32_t count)
{
    EACH (i, 4) {
        __m128i column = load(state + 16 * i);
        for (uint32_t round = 0; round < count; round++)
            column = one_round(column, first_encrypts != i % 2,
                               load((i < 2 ? low_keys : high_keys) + 16 * round));
        store(state + 16 * i, column);
    }
}

static void sweep(const rx_constants *constants, uint8_t hash[64], uint8_t fill[64],
                  uint8_t *scratchpad, uint32_t size)
{
    __m128i hashing[4];
    __m128i filling[4];
    __m128i keys[4];
    EACH (i, 4) {
        hashing[i] = load(hash + 16 * i);
        filling[i] = load(fill + 16 * i);
        keys[i] = load(constants->fill_keys[i]);
    }
    for (uint8_t *line = scratchpad; line < scratchpad + size; line += 64) {
        __builtin_prefetch(line + RX_SWEEP_LEAD);
        EACH (i, 4) {
            hashing[i] = one_round(hashing[i], i % 2 == 0, load(line + 16 * i));
            filling[i] = one_round(filling[i], i % 2 == 1, keys[i]);
            store(line + 16 * i, filling[i]);
        }
    }
    EACH (i, 4) {
        store(hash + 16 * i, hashing[i]);
        store(fill + 16 * i, filling[i]);
    }
}

const rx_aes rx_aes_ni = {rx_aes_ni_rounds, sweep};
