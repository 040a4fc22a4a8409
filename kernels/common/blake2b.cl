/* BLAKE2b without a key (RFC 7693). */

constant ulong blake2b_iv[8] = {0x6a09e667f3bcc908UL, 0xbb67ae8584caa73bUL, 0x3c6ef372fe94f82bUL,
                                0xa54ff53a5f1d36f1UL, 0x510e527fade682d1UL, 0x9b05688c2b3e6c1fUL,
                                0x1f83d9abfb41bd6bUL, 0x5be0cd19137e2179UL};

#define BLAKE2B_TURN(word, bits) rotate_right(word, bits)

#define BLAKE2B_HALF_G(a, b, c, d, word, first_turn, second_turn) \
    v[a] += v[b] + m[word]; \
    v[d] = BLAKE2B_TURN(v[d] ^ v[a], first_turn); \
    v[c] += v[d]; \
    v[b] = BLAKE2B_TURN(v[b] ^ v[c], second_turn);

/* `sigma` is a row of the schedule, with its first entry in the top four bits. */
#define BLAKE2B_G(a, b, c, d, sigma, i) \
    BLAKE2B_HALF_G(a, b, c, d, (sigma) >> (60 - 8 * (i)) & 15, 32, 24) \
    BLAKE2B_HALF_G(a, b, c, d, (sigma) >> (56 - 8 * (i)) & 15, 16, 63)

#define BLAKE2B_ROUND(sigma) \
    BLAKE2B_G(0, 4, 8, 12, sigma, 0) \
    BLAKE2B_G(1, 5, 9, 13, sigma, 1) \
    BLAKE2B_G(2, 6, 10, 14, sigma, 2) \
    BLAKE2B_G(3, 7, 11, 15, sigma, 3) \
    BLAKE2B_G(0, 5, 10, 15, sigma, 4) \
    BLAKE2B_G(1, 6, 11, 12, sigma, 5) \
    BLAKE2B_G(2, 7, 8, 13, sigma, 6) \
    BLAKE2B_G(3, 4, 9, 14, sigma, 7)

#define BLAKE2B_ROUNDS \
    BLAKE2B_ROUND(0x0123456789abcdefUL) \
    BLAKE2B_ROUND(0xea489fd61c02b753UL) \
    BLAKE2B_ROUND(0xb8c052fdae367194UL) \
    BLAKE2B_ROUND(0x7931dcbe265a40f8UL) \
    BLAKE2B_ROUND(0x905724afe1bc683dUL) \
    BLAKE2B_ROUND(0x2c6a0b834d75fe19UL) \
    BLAKE2B_ROUND(0xc51fed4a0763928bUL) \
    BLAKE2B_ROUND(0xdb7ec13950f4862aUL) \
    BLAKE2B_ROUND(0x6fe9b308c2d714a5UL) \
    BLAKE2B_ROUND(0xa2847615fb9e3cd0UL) \
    BLAKE2B_ROUND(0x0123456789abcdefUL) \
    BLAKE2B_ROUND(0xea489fd61c02b753UL)

void blake2b_begin(ulong *h, const uint digest_size)
{
    for (uint i = 0; i < 8; i++)
        h[i] = blake2b_iv[i];
    h[0] ^= 0x01010000 | digest_size;
}

/* Sets the second half of `v`. `length` counts the message up to the end of this block. */
void blake2b_begin_block(ulong *v, const ulong length, const bool last)
{
    for (uint i = 0; i < 8; i++)
        v[i + 8] = blake2b_iv[i];
    v[12] ^= length;
    v[14] ^= last ? ~0UL : 0;
}

void blake2b_compress(ulong *h, const ulong *m, const ulong length, const bool last)
{
    ulong v[16];
    for (uint i = 0; i < 8; i++)
        v[i] = h[i];
    blake2b_begin_block(v, length, last);
    BLAKE2B_ROUNDS
    for (uint i = 0; i < 8; i++)
        h[i] ^= v[i] ^ v[i + 8];
}
