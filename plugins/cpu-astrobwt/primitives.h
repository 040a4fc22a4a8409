/* The ciphers and small hashes of AstroBWT v3's byte machine. */
#ifndef HASHRACK_CPU_ASTROBWT_PRIMITIVES_H
#define HASHRACK_CPU_ASTROBWT_PRIMITIVES_H

#include "astrobwt/spec.h"

#include <stdint.h>

typedef struct rc4 {
    uint32_t box[256];
    uint32_t j; /* the other index is back at 0 after every row */
} rc4;

void rc4_key(rc4 *cipher, const uint8_t key[V3_ROW_SIZE]);
void rc4_encrypt(rc4 *cipher, uint8_t row[V3_ROW_SIZE]);

void salsa20_row(const uint8_t key[32], uint8_t row[V3_ROW_SIZE]);

uint64_t fnv1a(const uint8_t *bytes, uint32_t size);
uint64_t xxh64(const uint8_t *bytes, uint32_t size);
uint64_t siphash24(uint64_t k0, uint64_t k1, const uint8_t *bytes, uint32_t size);

#endif
