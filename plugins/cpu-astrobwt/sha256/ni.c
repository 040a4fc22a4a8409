/* SHA-256 with x86's SHA extensions. A round waits for the one before, and a second stream fills
 * the gaps. */
#include "sha256/sha256.h"

#include <immintrin.h>

enum {
    TOGETHER = 2
};

/* The instructions keep the words A, B, E and F in one vector, the last lowest. */
typedef struct stream {
    __m128i abef, cdgh;
    const uint32_t *next;
} stream;

__attribute__((always_inline)) static inline void one_block(stream *streams, uint32_t count)
{
    const __m128i byte_order = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
    stream at[TOGETHER];
    __m128i words[TOGETHER][4];
    EACH (s, count)
        at[s] = streams[s];
    EACH (step, 16) {
        EACH (s, count) {
            __m128i *w = words[s];
            if (step < 4) {
                w[step] = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i_u *)at[s].next + step),
                                           byte_order);
            } else {
                const __m128i older = _mm_sha256msg1_epu32(w[step % 4], w[(step + 1) % 4]);
                const __m128i newer = _mm_alignr_epi8(w[(step + 3) % 4], w[(step + 2) % 4], 4);
                w[step % 4] = _mm_sha256msg2_epu32(_mm_add_epi32(older, newer), w[(step + 3) % 4]);
            }
            const __m128i sums = _mm_add_epi32(
                w[step % 4], _mm_loadu_si128((const __m128i_u *)sha_constants + step));
            at[s].cdgh = _mm_sha256rnds2_epu32(at[s].cdgh, at[s].abef, sums);
            at[s].abef =
                _mm_sha256rnds2_epu32(at[s].abef, at[s].cdgh, _mm_shuffle_epi32(sums, 0x0e));
        }
    }
    EACH (s, count)
        streams[s] = (stream){_mm_add_epi32(streams[s].abef, at[s].abef),
                              _mm_add_epi32(streams[s].cdgh, at[s].cdgh), at[s].next + 16};
}

static void compress(sha_stream *streams, uint32_t count, uint32_t blocks)
{
    stream own[TOGETHER];
    for (uint32_t s = 0; s < count; s++) {
        const __m128i dcba =
            _mm_shuffle_epi32(_mm_loadu_si128((__m128i_u *)streams[s].state), 0x1b);
        const __m128i hgfe =
            _mm_shuffle_epi32(_mm_loadu_si128((__m128i_u *)streams[s].state + 1), 0x1b);
        own[s] = (stream){_mm_unpackhi_epi64(hgfe, dcba), _mm_unpacklo_epi64(hgfe, dcba),
                          streams[s].next};
    }
    for (uint32_t i = 0; count == TOGETHER && i < blocks; i++)
        one_block(own, TOGETHER);
    for (uint32_t i = 0; count == 1 && i < blocks; i++)
        one_block(own, 1);
    for (uint32_t s = 0; s < count; s++) {
        const __m128i halves[] = {_mm_unpackhi_epi64(own[s].cdgh, own[s].abef),
                                  _mm_unpacklo_epi64(own[s].cdgh, own[s].abef)};
        EACH (i, 2)
            _mm_storeu_si128((__m128i_u *)streams[s].state + i, _mm_shuffle_epi32(halves[i], 0x1b));
    }
}

const sha_kernel sha_ni = {TOGETHER, compress};
