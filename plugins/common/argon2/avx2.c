/* Argon2's kernels in AVX2: a tile is two vectors, one for each of its rows. */
#include "argon2/expand.h"

#include <immintrin.h>

static inline __m256i rotate(__m256i x, uint32_t bits)
{
    const __m256i by24 = _mm256_setr_epi64x(0x0201000706050403, 0x0a09080f0e0d0c0b,
                                            0x0201000706050403, 0x0a09080f0e0d0c0b);
    const __m256i by16 = _mm256_setr_epi64x(0x0100070605040302, 0x09080f0e0d0c0b0a,
                                            0x0100070605040302, 0x09080f0e0d0c0b0a);
    if (bits == 63)
        return _mm256_add_epi64(x, x) | _mm256_srli_epi64(x, 63);
    return bits == 32 ? _mm256_shuffle_epi32(x, 0xb1)
                      : _mm256_shuffle_epi8(x, bits == 24 ? by24 : by16);
}

static inline void step(__m256i sum[2], const __m256i addend[2], __m256i mixed[2], uint32_t turn)
{
    EACH (row, 2) {
        const __m256i product = _mm256_mul_epu32(sum[row], addend[row]);
        sum[row] = _mm256_add_epi64(_mm256_add_epi64(sum[row], addend[row]),
                                    _mm256_add_epi64(product, product));
        mixed[row] = rotate(mixed[row] ^ sum[row], turn);
    }
}

__attribute__((always_inline)) static inline void mix(__m256i v[4][2])
{
    step(v[0], v[1], v[3], 32);
    step(v[2], v[3], v[1], 24);
    step(v[0], v[1], v[3], 16);
    step(v[2], v[3], v[1], 63);
}

/* Both turn a tile's words one place on in `on`, one back in `back`, and two in `across`. */
static inline void slant_rows(__m256i on[2], __m256i across[2], __m256i back[2])
{
    EACH (row, 2) {
        on[row] = _mm256_permute4x64_epi64(on[row], 0x39);
        across[row] = _mm256_permute4x64_epi64(across[row], 0x4e);
        back[row] = _mm256_permute4x64_epi64(back[row], 0x93);
    }
}

static inline void slant_columns(__m256i on[2], __m256i across[2], __m256i back[2])
{
    const __m256i old[3] = {on[0], across[0], back[0]};
    on[0] = _mm256_alignr_epi8(on[1], old[0], 8);
    on[1] = _mm256_alignr_epi8(old[0], on[1], 8);
    across[0] = across[1];
    across[1] = old[1];
    back[0] = _mm256_alignr_epi8(old[2], back[1], 8);
    back[1] = _mm256_alignr_epi8(back[1], old[2], 8);
}

static void compress(const argon2_block *restrict previous, const argon2_block *restrict referenced,
                     argon2_block *restrict next, bool keep)
{
    const __m256i *x = (const __m256i *)previous->words;
    const __m256i *y = (const __m256i *)referenced->words;
    __m256i *out = (__m256i *)next->words;
    __m256i mixed[32];
    __m256i v[4][2];
    EACH (line, 4) {
        EACH (i, 8) {
            const uint32_t at = 8 * line + i;
            v[i / 2][i % 2] = x[at] ^ y[at];
            out[at] = _mm256_xor_si256(v[i / 2][i % 2], keep ? out[at] : _mm256_setzero_si256());
        }
        mix(v);
        slant_rows(v[1], v[2], v[3]);
        mix(v);
        slant_rows(v[3], v[2], v[1]);
        EACH (i, 8)
            mixed[8 * line + i] = v[i / 2][i % 2];
    }
    EACH (line, 4) {
        EACH (i, 8)
            v[i / 2][i % 2] = mixed[i / 2 * 8 + 2 * line + i % 2];
        mix(v);
        slant_columns(v[1], v[2], v[3]);
        mix(v);
        slant_columns(v[3], v[2], v[1]);
        EACH (i, 8)
            out[i / 2 * 8 + 2 * line + i % 2] ^= v[i / 2][i % 2];
    }
}

const argon2_kernels argon2_avx2 = {compress, expand};
