/* What the RandomX specification fixes for every variant, for hosts and kernels alike. */
#ifndef HASHRACK_RANDOMX_SPEC_H
#define HASHRACK_RANDOMX_SPEC_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

#define RX_L1_BYTES 16384
#define RX_MAX_PROGRAM_SIZE 384
#define RX_ITEM_BYTES 64
#ifndef RX_CACHE_ITEMS /* a simulator cannot watch so many */
#define RX_CACHE_ITEMS 4194304U
#endif
#define RX_CACHE_ACCESSES 8
#define RX_DATASET_BASE_ITEMS 33554432U
#define RX_DATASET_EXTRA_ITEMS 524287U
#define RX_DATASET_ITEMS (RX_DATASET_BASE_ITEMS + RX_DATASET_EXTRA_ITEMS)
#define RX_SUPERSCALAR_SIZE 512

/* In the order in which they are dealt their opcodes. */
/* clang-format off */
enum rx_instruction {
    RX_IADD_RS, RX_IADD_M, RX_ISUB_R, RX_ISUB_M, RX_IMUL_R, RX_IMUL_M, RX_IMULH_R, RX_IMULH_M,
    RX_ISMULH_R, RX_ISMULH_M, RX_IMUL_RCP, RX_INEG_R, RX_IXOR_R, RX_IXOR_M, RX_IROR_R, RX_IROL_R,
    RX_ISWAP_R, RX_FSWAP_R, RX_FADD_R, RX_FADD_M, RX_FSUB_R, RX_FSUB_M, RX_FSCAL_R, RX_FMUL_R,
    RX_FDIV_M, RX_FSQRT_R, RX_CBRANCH, RX_CFROUND, RX_ISTORE, RX_INSTRUCTION_COUNT
};

enum rx_superscalar_kind {
    SS_ISUB_R, SS_IXOR_R, SS_IADD_RS, SS_IMUL_R, SS_IROR_C, SS_IADD_C, SS_IXOR_C, SS_IMULH_R,
    SS_ISMULH_R, SS_IMUL_RCP, SS_KIND_COUNT
};
/* clang-format on */

typedef struct rx_superscalar_op {
    uint64_t constant_operand; /* ready to use: a shift, a rotation, an immediate or a reciprocal */
    uint8_t kind;
    uint8_t dst;
    uint8_t src; /* the same as `dst` where there is none */
    uint8_t padding[5];
} rx_superscalar_op;

typedef struct rx_superscalar {
    rx_superscalar_op ops[RX_SUPERSCALAR_SIZE];
    uint32_t size;
    uint32_t address_register;
    uint64_t padding;
} rx_superscalar;

/* Round keys and states, 16 bytes each (3.2 to 3.4), and what each opcode means. */
typedef struct rx_constants {
    uint8_t fill_keys[4][16];
    uint8_t program_keys[8][16];
    uint8_t hash_state[4][16];
    uint8_t hash_keys[2][16];
    uint8_t instructions[256];
} rx_constants;

/* A dataset item's registers start as (number + 1) times the first, XOR the others (7.3). */
#define RX_ITEM_MULTIPLIER 6364136223846793005UL
#define RX_ITEM_MASKS \
    { \
        0, 9298411001130361340UL, 12065312585734608966UL, 9306329213124626780UL, \
            5281919268842080866UL, 10536153434571861004UL, 3398623926847679864UL, \
            9549104520008361294UL \
    }

#endif
