/* From the generator's bytes to a machine that is ready to run (specification, 4.5 and 5.1). */
#include "machine.h"

static void configure(const rx_variant *variant, const uint8_t *bytes, rx_machine *vm)
{
    for (size_t i = 0; i < 8; i++) {
        const uint64_t word = load64(bytes + 8 * i);
        vm->r[i] = 0;
        vm->a[i / 2][i % 2] = ((word >> 59) + 1023) << 52 | word << 12 >> 12;
    }
    vm->ma = load32(bytes + 64);
    vm->mx = load32(bytes + 80);
    vm->lines[0] = vm->mx & (variant->l3_bytes - 64);
    vm->lines[1] = vm->ma & (variant->l3_bytes - 64);
    for (uint32_t i = 0; i < 4; i++)
        vm->read_registers[i] = 2 * i + (bytes[96] >> i & 1U);
    vm->first_item = load32(bytes + 104) & RX_DATASET_EXTRA_ITEMS;
    for (size_t half = 0; half < 2; half++) {
        const uint64_t word = load64(bytes + 112 + 8 * half);
        vm->e_masks[half] = UINT64_C(3) << 60 | word >> 60 << 56 | word << 42 >> 42;
    }
}

/* The instructions are random, so this avoids branching on them. */
void rx_program_load(const rx_variant *variant, const rx_constants *constants, const uint8_t *bytes,
                     rx_machine *vm)
{
    configure(variant, bytes, vm);
    bytes += RX_CONFIGURATION_BYTES;
    const uint32_t masks[] = {variant->l2_bytes - 8, RX_L1_BYTES - 8, variant->l3_bytes - 8};
    uint32_t after_change[9] = {0}; /* the last takes what is no change */
    uint32_t after_branch = 0;
    for (uint32_t i = 0; i < variant->program_size; i++, bytes += 8) {
        rx_op *op = &vm->ops[i];
        *op = (rx_op){constants->instructions[bytes[0]],
                      bytes[1] & 7,
                      bytes[2] & 7,
                      bytes[3],
                      load32(bytes + 4),
                      0,
                      0};
        const bool anywhere = (op->kind == RX_ISTORE) & (op->mod >= 14 << 4);
        op->address_mask = masks[anywhere ? 2 : (op->mod & 3) != 0];
        op->target = (uint32_t)max_u64(after_change[op->dst], after_branch);

        const bool swaps = (op->kind == RX_ISWAP_R) & (op->src != op->dst);
        const bool is_idle = (op->kind == RX_IMUL_RCP) & !rx_has_reciprocal(op->imm);
        after_change[((op->kind < RX_ISWAP_R) & !is_idle) | swaps ? op->dst : 8] = i + 1;
        after_change[swaps ? op->src : 8] = i + 1;
        after_branch = op->kind == RX_CBRANCH ? i + 1 : after_branch;
        if (op->kind == RX_IMUL_RCP)
            vm->reciprocals[i] = is_idle ? 1 : rx_reciprocal(op->imm);
    }
}
