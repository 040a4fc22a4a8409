/* Dataset items, computed from the cache on demand. */
#include "dataset.h"

static uint64_t result_of(const rx_superscalar_op *op, uint64_t dst, uint64_t src)
{
    switch (op->kind) {
    case SS_ISUB_R:
        return dst - src;
    case SS_IXOR_R:
        return dst ^ src;
    case SS_IADD_RS:
        return dst + (src << op->constant_operand);
    case SS_IMUL_R:
        return dst * src;
    case SS_IROR_C:
        return rotate_right(dst, op->constant_operand);
    case SS_IADD_C:
        return dst + op->constant_operand;
    case SS_IXOR_C:
        return dst ^ op->constant_operand;
    case SS_IMULH_R:
        return multiply_high(dst, src);
    case SS_ISMULH_R:
        return multiply_high_signed(dst, src);
    default: /* SS_IMUL_RCP */
        return dst * op->constant_operand;
    }
}

void dataset_item(const rx_key *key, uint64_t number, uint64_t r[8])
{
    static const uint64_t masks[8] = RX_ITEM_MASKS;
    for (size_t i = 0; i < 8; i++)
        r[i] = (number + 1) * RX_ITEM_MULTIPLIER ^ masks[i];
    uint64_t cache_index = number;
    for (size_t access = 0; access < RX_CACHE_ACCESSES; access++) {
        const rx_superscalar *program = &key->programs[access];
        for (const rx_superscalar_op *op = program->ops; op < program->ops + program->size; op++)
            r[op->dst] = result_of(op, r[op->dst], r[op->src]);
        for (size_t i = 0; i < 8; i++)
            r[i] ^= key->cache[cache_index % RX_CACHE_ITEMS][i];
        cache_index = r[program->address_register];
    }
}
