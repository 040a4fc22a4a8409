/* The virtual machine (specification, 4 and 5). */
#ifndef HASHRACK_CPU_REF_RANDOMX_MACHINE_H
#define HASHRACK_CPU_REF_RANDOMX_MACHINE_H

#include "randomx/key.h"

typedef struct instruction {
    uint8_t kind; /* an rx_instruction */
    uint8_t dst, src, mod;
    uint32_t imm;
} instruction;

/* Floating-point registers are kept as bits, since they do not always hold numbers. The rounding
 * mode is the thread's own. */
typedef struct machine {
    const rx_variant *variant;
    uint8_t *scratchpad;
    uint64_t r[8];
    uint64_t f[4][2], e[4][2], a[4][2];
    uint64_t e_masks[2];
} machine;

/* Returns whether it is a branch that is taken. */
bool machine_execute(machine *vm, instruction op);

/* The registers that an instruction counts as modifying, a bit for each (5.4.2). */
uint32_t instruction_modifies(instruction op);

/* Eight bytes as a register of group F, or of group E (4.3.1 and 4.3.2). */
void machine_convert_f(const uint8_t *bytes, uint64_t pair[2]);
void machine_convert_e(const machine *vm, const uint8_t *bytes, uint64_t pair[2]);

/* The whole hash. It leaves the thread's floating-point state as it found it. */
hr_status randomx_hash(const hr_call *call, const rx_variant *variant, const rx_key *key,
                       hr_bytes input, uint8_t hash[RX_HASH_SIZE]);

#endif
