/* Argon2's kernels in AVX-512: a tile is a vector, and the whole block stays in registers. */
#include "argon2/expand.h"

#include <immintrin.h>

/* Operands are `apart` tiles apart, and the four lines of them `line_step`. */
__attribute__((always_inline)) static inline void mix(__m512i v[16], uint32_t apart,
                                                      uint32_t line_step)
{
    EACH (step, 4) {
        EACH (line, 4) {
            __m512i *first = v + line * line_step;
            __m512i *sum = first + (step % 2 ? 2 : 0) * apart;
            __m512i *mixed = first + (step % 2 ? 1 : 3) * apart;
            const __m512i addend = first[(step % 2 ? 3 : 1) * apart];
            const __m512i product = _mm512_mul_epu32(*sum, addend);
            *sum = _mm512_add_epi64(_mm512_add_epi64(*sum, addend),
                                    _mm512_add_epi64(product, product));
            const __m512i x = *mixed ^ *sum;
            *mixed = step == 0   ? _mm512_shuffle_epi32(x, _MM_PERM_CDAB)
                     : step == 1 ? _mm512_ror_epi64(x, 24)
                     : step == 2 ? _mm512_ror_epi64(x, 16)
                                 : _mm512_ror_epi64(x, 63);
        }
    }
}

/* The lane that is `turn` places on, along a tile's row or down its column. */
#define ALONG(lane, turn) (((lane)&4) | (((lane) + (turn)) & 3))
#define COLUMN_WORD(lane) ((lane) / 4 * 2 + (lane) % 2)
#define DOWN(lane, turn) \
    (((lane)&2) | (COLUMN_WORD(lane) + (turn)) / 2 % 2 * 4 | ((lane) + (turn)) % 2)

/* Lane l takes what is `along` places along from `down` places down from `first` places along. */
__attribute__((always_inline)) static inline __m512i turn(__m512i tile, uint32_t first,
                                                          uint32_t down, uint32_t along)
{
#define FROM(lane) ALONG(DOWN(ALONG(lane, first), down), along)
    const __m512i from =
        _mm512_set_epi64(FROM(7), FROM(6), FROM(5), FROM(4), FROM(3), FROM(2), FROM(1), FROM(0));
#undef FROM
    return down || (first + along) % 4 ? _mm512_permutexvar_epi64(from, tile) : tile;
}

static void compress(const argon2_block *restrict previous, const argon2_block *restrict referenced,
                     argon2_block *restrict next, bool keep)
{
    const __m512i *x = (const __m512i *)previous->words;
    const __m512i *y = (const __m512i *)referenced->words;
    __m512i *out = (__m512i *)next->words;
    __m512i v[16];
    EACH (i, 16)
        v[i] = x[i] ^ y[i];
    mix(v, 1, 4);
    EACH (i, 16)
        v[i] = turn(v[i], i % 4, 0, 0);
    mix(v, 1, 4);
    /* The tiles of a column are all slanted alike, so the rows' slant can stay until the end. */
    mix(v, 4, 1);
    EACH (i, 16)
        v[i] = turn(v[i], i % 4, i / 4, 4 - i % 4);
    mix(v, 4, 1);
    EACH (i, 16)
        v[i] = turn(v[i], 0, (4 - i / 4) % 4, 4 - i % 4);

    /* Reading the operands again is quicker than what the compiler does to keep them. */
    __asm__("" : "+r"(x), "+r"(y));
    if (keep) {
        EACH (i, 16)
            v[i] ^= out[i];
    }
    EACH (i, 16)
        out[i] = _mm512_ternarylogic_epi64(v[i], x[i], y[i], 0x96);
}

const argon2_kernels argon2_avx512 = {compress, expand};
