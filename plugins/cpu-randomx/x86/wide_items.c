/* Dataset items in AVX-512's lanes: all that is around the compiled programs. */
#include "items.h"

#include <immintrin.h>

static inline void transpose(__m512i v[8])
{
    __m512i pairs[8];
    __m512i halves[8];
    EACH (i, 4) {
        pairs[i] = _mm512_unpacklo_epi64(v[2 * i], v[2 * i + 1]);
        pairs[4 + i] = _mm512_unpackhi_epi64(v[2 * i], v[2 * i + 1]);
    }
    EACH (i, 4) {
        halves[i] = _mm512_shuffle_i64x2(pairs[2 * i], pairs[2 * i + 1], 0x88);
        halves[4 + i] = _mm512_shuffle_i64x2(pairs[2 * i], pairs[2 * i + 1], 0xdd);
    }
    EACH (i, 4) {
        v[i] = _mm512_shuffle_i64x2(halves[2 * i], halves[2 * i + 1], 0x88);
        v[4 + i] = _mm512_shuffle_i64x2(halves[2 * i], halves[2 * i + 1], 0xdd);
    }
}

static inline void aim(const rx_item *cache, __m512i indices, uint64_t *line_addresses)
{
    const __m512i offsets = _mm512_slli_epi64(indices & (RX_CACHE_ITEMS - 1), 6);
    _mm512_store_si512(line_addresses,
                       _mm512_add_epi64(offsets, _mm512_set1_epi64((intptr_t)cache)));
}

static inline void begin_set(const rx_item *cache, const uint32_t *numbers, uint32_t count,
                             rx_item_set *set, uint64_t *line_addresses)
{
    static const uint64_t masks[8] = RX_ITEM_MASKS;
    const __mmask8 present = (__mmask8)_bzhi_u32(UINT8_MAX, count);
    const __m512i indices = _mm512_cvtepu32_epi64(_mm256_maskz_loadu_epi32(present, numbers));
    aim(cache, indices, line_addresses);
    const __m512i first = _mm512_mullo_epi64(indices + 1, _mm512_set1_epi64(RX_ITEM_MULTIPLIER));
    EACH (i, 8)
        _mm512_store_si512(set->r[i], first ^ (int64_t)masks[i]);
}

static inline void take_in_lines(rx_item_set *set, const uint64_t *line_addresses)
{
    __m512i v[8];
    EACH (i, 8)
        v[i] = _mm512_load_si512((const void *)line_addresses[i]);
    transpose(v);
    EACH (i, 8)
        _mm512_store_si512(set->r[i], v[i] ^ _mm512_load_si512(set->r[i]));
}

/* Each program runs on every set before the next one does, so that it is decoded once. */
void items_make_wide(const item_maker *maker, const rx_item *cache, const uint32_t *numbers,
                     uint32_t count, rx_item *items)
{
    rx_item_set sets[RX_MAX_ITEMS / 8];
    alignas(64) uint64_t lines[RX_MAX_ITEMS];
    const uint32_t set_count = (uint32_t)divide_up(count, 8);
    for (uint32_t i = 0; i < set_count; i++)
        begin_set(cache, numbers + 8 * i, count - 8 * i, &sets[i], lines + 8 * i);
    for (uint32_t access = 0; access < RX_CACHE_ACCESSES; access++) {
        for (uint32_t i = 0; i < set_count; i += 2)
            maker->wide[i + 1 < set_count][access](&sets[i], lines + 8 * i);
        const uint32_t address = maker->programs[access].address_register;
        for (uint32_t i = 0; i < set_count; i++) {
            take_in_lines(&sets[i], lines + 8 * i);
            aim(cache, _mm512_load_si512(sets[i].r[address]), lines + 8 * i);
        }
    }
    for (uint32_t set = 0; set < set_count; set++) {
        __m512i v[8];
        EACH (i, 8)
            v[i] = _mm512_load_si512(sets[set].r[i]);
        transpose(v);
        EACH (i, 8)
            if (8 * set + i < count)
                _mm512_store_si512(&items[8 * set + i], v[i]);
    }
}
