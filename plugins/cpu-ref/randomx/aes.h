/* Single AES rounds, and RandomX's three functions of them (specification, 3.1 to 3.4). */
#ifndef HASHRACK_CPU_REF_RANDOMX_AES_H
#define HASHRACK_CPU_REF_RANDOMX_AES_H

#include "algorithms/randomx.h"

/* As x86's AESENC and AESDEC, on 16 bytes. */
void aes_encrypt_round(uint8_t *state, const uint8_t *key);
void aes_decrypt_round(uint8_t *state, const uint8_t *key);

/* Each works on a `state` of 64 bytes, and `size` is a multiple of 64. */
void aes_generate_1r(const rx_constants *constants, uint8_t *state, uint8_t *out, size_t size);
void aes_generate_4r(const rx_constants *constants, uint8_t *state, uint8_t *out, size_t size);
void aes_hash_1r(const rx_constants *constants, uint8_t *state, const uint8_t *in, size_t size);

#endif
