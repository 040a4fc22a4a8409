/* Dataset items in general registers: a few take turns, to hide the cache's latency. */
#include "items.h"

enum {
    TOGETHER = 8,
    FEWEST_FOR_VECTORS = 6
};

#define FOR_ITEMS(statement) \
    for (rx_item *item = items; item < items + count; item++) { \
        uint64_t *dst = &item->r[op->dst]; \
        statement; \
    } \
    break

static void interpret(const rx_superscalar *program, rx_item *items, uint32_t count)
{
    for (const rx_superscalar_op *op = program->ops; op < program->ops + program->size; op++) {
        const uint64_t constant = op->constant_operand;
        const uint32_t src = op->src;
        /* clang-format off */
        switch (op->kind) {
        case SS_ISUB_R:   FOR_ITEMS(*dst -= item->r[src]);
        case SS_IXOR_R:   FOR_ITEMS(*dst ^= item->r[src]);
        case SS_IADD_RS:  FOR_ITEMS(*dst += item->r[src] << constant);
        case SS_IMUL_R:   FOR_ITEMS(*dst *= item->r[src]);
        case SS_IROR_C:   FOR_ITEMS(*dst = rotate_right(*dst, constant));
        case SS_IADD_C:   FOR_ITEMS(*dst += constant);
        case SS_IXOR_C:   FOR_ITEMS(*dst ^= constant);
        case SS_IMULH_R:  FOR_ITEMS(*dst = multiply_high(*dst, item->r[src]));
        case SS_ISMULH_R: FOR_ITEMS(*dst = multiply_high_signed(*dst, item->r[src]));
        default:          FOR_ITEMS(*dst *= constant);
        }
        /* clang-format on */
    }
}

static void make_together(const item_maker *maker, const rx_item *cache, const uint32_t *numbers,
                          uint32_t count, rx_item *items)
{
    static const uint64_t masks[8] = RX_ITEM_MASKS;
    const rx_item *lines[TOGETHER];
    for (uint32_t i = 0; i < count; i++) {
        __builtin_prefetch(lines[i] = &cache[numbers[i] % RX_CACHE_ITEMS]);
        EACH (word, 8)
            items[i].r[word] = (numbers[i] + 1) * RX_ITEM_MULTIPLIER ^ masks[word];
    }
    for (uint32_t access = 0; access < RX_CACHE_ACCESSES; access++) {
        if (maker->narrow[access])
            maker->narrow[access](items, count);
        else
            interpret(&maker->programs[access], items, count);
        const uint32_t address = maker->programs[access].address_register;
        for (uint32_t i = 0; i < count; i++) {
            const rx_item *line = lines[i];
            lines[i] = &cache[(items[i].r[address] ^ line->r[address]) % RX_CACHE_ITEMS];
            if (access + 1 < RX_CACHE_ACCESSES)
                __builtin_prefetch(lines[i]);
            EACH (word, 8)
                items[i].r[word] ^= line->r[word];
        }
    }
}

void items_make(const item_maker *maker, const rx_item *cache, const uint32_t *numbers,
                uint32_t count, rx_item *items)
{
#ifdef __x86_64__
    if (maker->wide[0][0] && count >= FEWEST_FOR_VECTORS) {
        items_make_wide(maker, cache, numbers, count, items);
        return;
    }
#endif
    for (uint32_t first = 0; first < count; first += TOGETHER)
        make_together(maker, cache, numbers + first, (uint32_t)min_u64(count - first, TOGETHER),
                      items + first);
}
