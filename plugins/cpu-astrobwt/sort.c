/* From bundles to the suffix array. */
#include "sort.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    COPIED_AT_ONCE = 16
};

typedef uint32_t positions __attribute__((vector_size(16)));

static inline uint32_t digit(uint64_t bundle, uint32_t place)
{
    return (uint32_t)(bundle >> (BUNDLE_PREFIX_SHIFT + place * DIGIT_BITS)) % DIGITS;
}

static inline void deal(const uint64_t *restrict from, uint32_t count, uint32_t place,
                        uint32_t *restrict starts, uint64_t *restrict to)
{
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++) {
        /* Too many places are being written for the hardware to foresee. */
        uint64_t *slot = to + starts[digit(from[i], place)]++;
        *slot = from[i];
        __builtin_prefetch(slot + 8, 1);
    }
}

/* Into `spare`. */
static void sort_bundles(sorter *work)
{
    const uint32_t count = work->bundle_count;
    uint32_t starts[PREFIX_BYTES][DIGITS] = {{0}};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++)
        EACH (place, PREFIX_BYTES)
            starts[place][digit(work->bundles[i], place)]++;
    uint32_t sums[PREFIX_BYTES] = {0};
    for (uint32_t i = 0; i < DIGITS; i++) {
        EACH (place, PREFIX_BYTES) {
            const uint32_t own = starts[place][i];
            starts[place][i] = sums[place];
            sums[place] += own;
        }
    }
    deal(work->bundles, count, 0, starts[0], work->spare);
    deal(work->spare, count, 1, starts[1], work->bundles);
    deal(work->bundles, count, 2, starts[2], work->spare);
}

static inline uint32_t size_of(uint64_t bundle)
{
    return (uint8_t)(bundle >> BUNDLE_SIZE_SHIFT);
}

/* It may write past what it returns. */
static inline uint32_t *unpack(const sorter *work, uint64_t bundle, uint32_t *out)
{
    const uint32_t *rows = work->lists + (bundle >> BUNDLE_LIST_SHIFT & 0xffffff);
    uint32_t done = 0;
    do {
        EACH (i, COPIED_AT_ONCE / 4) {
            positions some;
            memcpy(&some, rows + done + 4 * i, sizeof some);
            some += (uint8_t)bundle;
            memcpy(out + done + 4 * i, &some, sizeof some);
        }
        done += COPIED_AT_ONCE;
    } while (done < size_of(bundle));
    return out + size_of(bundle);
}

/* Bundles with the same three bytes: each is in order, so they are merged. */
static uint32_t *unpack_tie(sorter *work, const uint64_t *bundles, uint32_t count, uint32_t *out)
{
    if (count == 1)
        return unpack(work, *bundles, out);
    uint32_t *right = unpack_tie(work, bundles, count / 2, out);
    uint32_t *end = unpack_tie(work, bundles + count / 2, count - count / 2, right);
    uint64_t *left = work->bundles;
    const uint64_t *left_end = left + (right - out);
    for (uint32_t i = 0; out + i < right; i++)
        left[i] = out[i];
    while (left < left_end && right < end) {
        const uint32_t a = (uint32_t)*left;
        const uint32_t b = *right;
        const bool takes_left = suffix_precedes(work, a, b);
        *out++ = takes_left ? a : b;
        left += takes_left;
        right += !takes_left;
    }
    while (left < left_end)
        *out++ = (uint32_t)*left++;
    return end;
}

void sort_suffixes(sorter *work, uint32_t *suffixes)
{
    memset(work->text + work->size, 0, V3_ROW_SIZE);
    sort_make_bundles(work);
    sort_bundles(work);
    uint64_t *end = work->spare + work->bundle_count;
    *end = ~end[-1];
    for (const uint64_t *next = work->spare; next < end;) {
        if (__builtin_expect((next[0] ^ next[1]) >> BUNDLE_PREFIX_SHIFT != 0, true)) {
            suffixes = unpack(work, *next++, suffixes);
            continue;
        }
        uint32_t count = 2;
        while (!((next[0] ^ next[count]) >> BUNDLE_PREFIX_SHIFT))
            count++;
        suffixes = unpack_tie(work, next, count, suffixes);
        next += count;
    }
}
