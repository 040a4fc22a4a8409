/* Dataset items, computed from the cache on demand. */
#include "dataset.h"

/* Working out every result is several times quicker than mispredicting which one is wanted. */
static uint64_t result_of(const rx_superscalar_op *op, uint64_t dst, uint64_t src)
{
    const uint64_t constant = op->constant_operand;
    const uint64_t results[SS_KIND_COUNT] = {[SS_ISUB_R] = dst - src,
                                             [SS_IXOR_R] = dst ^ src,
                                             [SS_IADD_RS] = dst + (src << constant % 4),
                                             [SS_IMUL_R] = dst * src,
                                             [SS_IROR_C] = rotate_right(dst, constant),
                                             [SS_IADD_C] = dst + constant,
                                             [SS_IXOR_C] = dst ^ constant,
                                             [SS_IMULH_R] = multiply_high(dst, src),
                                             [SS_ISMULH_R] = multiply_high_signed(dst, src),
                                             [SS_IMUL_RCP] = dst * constant};
    return results[op->kind];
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
