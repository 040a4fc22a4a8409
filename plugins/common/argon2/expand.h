/* argon2_kernels' `expand`: a BLAKE2b in each lane. Each instruction set compiles its own copy. */
#ifndef HASHRACK_ARGON2_EXPAND_H
#define HASHRACK_ARGON2_EXPAND_H

#include "argon2/block.h"

typedef uint64_t chains __attribute__((vector_size(8 * ARGON2_CHAINS)));

static inline void chains_step(chains *sum, const chains *addend, chains *mixed, uint32_t turn)
{
    *sum += *addend;
    *mixed ^= *sum;
    *mixed = *mixed >> turn | *mixed << (64 - turn);
}

/* Replaces 64 bytes by their BLAKE2b-512 (RFC 7693). */
static inline void chains_advance(chains link[8])
{
    static const uint64_t iv[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                   0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                   0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};
    /* A digit for each word of the message, the first on the left. */
    static const uint64_t sigma[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                       0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                       0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                       0xa2847615fb9e3cd0};
    const uint64_t parameters = 0x01010040;
    const chains zero = {0};
    chains v[16];
    EACH (i, 16)
        v[i] = zero + iv[i % 8];
    v[0] ^= parameters;
    v[12] ^= 64;
    v[14] = ~v[14];
    EACH (round, 12) {
        EACH (step, 16) {
            const uint32_t column = step % 4;
            const uint32_t second = step / 4 % 2;
            const uint32_t slant = step / 8;
            const uint64_t word = sigma[round % 10] >> (60 - 4 * (8 * slant + 2 * column + second));
            chains *b = &v[4 + (column + slant) % 4];
            chains *d = &v[12 + (column + 3 * slant) % 4];
            v[column] += word & 8 ? zero : link[word & 7];
            chains_step(&v[column], b, d, second ? 16 : 32);
            chains_step(&v[8 + (column + 2 * slant) % 4], d, b, second ? 63 : 24);
        }
    }
    EACH (i, 8)
        link[i] = v[i] ^ v[8 + i] ^ iv[i] ^ (i ? 0 : parameters);
}

static void expand(uint64_t links[ARGON2_CHAINS][8], argon2_block *const blocks[ARGON2_CHAINS])
{
    chains link[8];
    for (uint32_t i = 0; i < 8; i++)
        link[i] = (chains){links[0][i], links[1][i], links[2][i], links[3][i]};
    /* Every link gives half of its words, and the last one all. */
    for (uint32_t start = 0; start < ARGON2_BLOCK_WORDS; start += 4) {
        const uint32_t half = start + 4 == ARGON2_BLOCK_WORDS ? 4 : 0;
        if (start && !half)
            chains_advance(link);
        for (uint32_t chain = 0; chain < ARGON2_CHAINS; chain++)
            for (uint32_t i = 0; i < 4; i++)
                blocks[chain]->words[argon2_place(start) + i] = link[half + i][chain];
    }
}

#endif
