/* Salsa20/20's stream, with a 32-byte key and a nonce of zero. */

#define SALSA_STEP(to, a, b, bits) x[to] ^= funnel_left(x[a] + x[b], x[a] + x[b], bits);
#define SALSA_QUARTER(a, b, c, d) \
    SALSA_STEP(b, a, d, 7) SALSA_STEP(c, b, a, 9) SALSA_STEP(d, c, b, 13) SALSA_STEP(a, d, c, 18)

void salsa20_block(const uint *k, const uint number, uint *x)
{
    const uint start[16] = {0x61707865, k[0], k[1],       k[2], k[3], 0x3320646e, 0,    0,
                            number,     0,    0x79622d32, k[4], k[5], k[6],       k[7], 0x6b206574};
#pragma unroll
    for (uint i = 0; i < 16; i++)
        x[i] = start[i];
    for (uint round = 0; round < 20; round += 2) {
        SALSA_QUARTER(0, 4, 8, 12)
        SALSA_QUARTER(5, 9, 13, 1)
        SALSA_QUARTER(10, 14, 2, 6)
        SALSA_QUARTER(15, 3, 7, 11)
        SALSA_QUARTER(0, 1, 2, 3)
        SALSA_QUARTER(5, 6, 7, 4)
        SALSA_QUARTER(10, 11, 8, 9)
        SALSA_QUARTER(15, 12, 13, 14)
    }
#pragma unroll
    for (uint i = 0; i < 16; i++)
        x[i] += start[i];
}
