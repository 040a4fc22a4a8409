/* What opencl-randomx and its kernels agree on. */
#ifndef HASHRACK_KERNELS_RANDOMX_SHARED_H
#define HASHRACK_KERNELS_RANDOMX_SHARED_H

#ifndef __OPENCL_VERSION__
#include "randomx/spec.h"
#endif

#define RX_AES_GROUP_SIZE 128
#define RX_DATASET_GROUP_SIZE 64
#define RX_OPERAND_SLOTS 4
/* The 64-bit words of local memory that the virtual machine needs for each work-item. */
#define RX_LOCAL_WORDS (8 + RX_OPERAND_SLOTS + 2 * 12 + 8)
/* An instruction makes two integer ops at most, and the machine reads a little past the end. */
#define RX_MAX_INTEGER_OPS (2 * RX_MAX_PROGRAM_SIZE + 16)

typedef struct rx_layout {
    uint32_t program_size;
    uint32_t l2_bytes;
    uint32_t l3_bytes;
    uint32_t shelf; /* scratchpads in one item of the split memory */
} rx_layout;

typedef struct rx_tables {
    uint32_t aes[2][256]; /* the column that a byte in row 0 gives: decrypting, then encrypting */
    rx_constants keys;
} rx_tables;

/* One hash between launches. Its size is a multiple of 128. */
typedef struct rx_state {
    uint64_t registers[32]; /* the register file */
    uint64_t seed[8];
    uint64_t e_masks[2];
    uint32_t ma, mx;
    uint32_t read_registers; /* a bit for each pair */
    uint32_t first_item;
    uint32_t rounding;
    uint32_t padding[7];
    uint32_t integer_ops[RX_MAX_INTEGER_OPS][2];
    uint8_t float_ops[RX_MAX_PROGRAM_SIZE + 128];
    uint32_t jumps[RX_MAX_INTEGER_OPS]
                  [4]; /* at a branch's index: its target op, and both counters */
} rx_state;

#endif
