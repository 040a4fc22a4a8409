/* What opencl-blake2b's host and kernels agree on. */
#ifndef HASHRACK_KERNELS_BLAKE2B_SHARED_H
#define HASHRACK_KERNELS_BLAKE2B_SHARED_H

#define HEADER_SIZE 80
#define HEADER_NONCE_WORD 4

typedef struct sia_header {
    uint64_t words[HEADER_SIZE / 8];
} sia_header;

#endif
