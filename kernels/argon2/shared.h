/* What opencl-argon2 and its kernels agree on. */
#ifndef HASHRACK_KERNELS_ARGON2_SHARED_H
#define HASHRACK_KERNELS_ARGON2_SHARED_H

#ifndef __OPENCL_VERSION__
#include <stdint.h>
#endif

#define ARGON2_GROUP_SIZE 32 /* work-items on one block, each with four of its words */
#define ARGON2_BLOCK_WORDS 128
#define ARGON2_SEED_WORDS 8

typedef struct argon2_layout {
    uint32_t type;
    uint32_t version;
    uint32_t memory_kib; /* as given, not rounded */
    uint32_t passes;
    uint32_t lanes;
    uint32_t segment_blocks;
    uint32_t tag_size;
    uint32_t salt_prefix; /* bytes of the input that are the salt; 0 where the key is */
    uint32_t secret_size;
    uint32_t associated_size;
} argon2_layout;

/* Some consecutive blocks of every lane. With several lanes they lie within one slice. */
typedef struct argon2_stretch {
    uint32_t pass;
    uint32_t index; /* in the lane */
    uint32_t count;
    uint32_t table_pass; /* the first pass in the table of references */
} argon2_stretch;

#endif
