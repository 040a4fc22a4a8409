/* SHA3-256 (FIPS 202). */

#define SHA3_WORDS 17 /* in a block */

constant ulong keccak_round_constants[24] = {
    0x0000000000000001UL, 0x0000000000008082UL, 0x800000000000808aUL, 0x8000000080008000UL,
    0x000000000000808bUL, 0x0000000080000001UL, 0x8000000080008081UL, 0x8000000000008009UL,
    0x000000000000008aUL, 0x0000000000000088UL, 0x0000000080008009UL, 0x000000008000000aUL,
    0x000000008000808bUL, 0x800000000000008bUL, 0x8000000000008089UL, 0x8000000000008003UL,
    0x8000000000008002UL, 0x8000000000000080UL, 0x000000000000800aUL, 0x800000008000000aUL,
    0x8000000080008081UL, 0x8000000000008080UL, 0x0000000080000001UL, 0x8000000080008008UL};

#define KECCAK_LANE(from, turn) \
    rotate_left(a[from] ^ parity[((from) + 4) % 5] ^ turned[((from) + 1) % 5], turn)

/* Theta, rho and pi for the five lanes that make a row, and then chi. */
#define KECCAK_ROW(row, b0, b1, b2, b3, b4) \
    { \
        const ulong b[5] = {b0, b1, b2, b3, b4}; \
        _Pragma("unroll") for (uint x = 0; x < 5; x++) next[5 * (row) + x] = \
            b[x] ^ (~b[(x + 1) % 5] & b[(x + 2) % 5]); \
    }

void keccak(ulong *a)
{
#pragma unroll 6
    for (uint round = 0; round < 24; round++) {
        ulong parity[5], turned[5], next[25];
#pragma unroll
        for (uint x = 0; x < 5; x++) {
            parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
            turned[x] = rotate_left(parity[x], 1);
        }
        KECCAK_ROW(0, KECCAK_LANE(0, 0), KECCAK_LANE(6, 44), KECCAK_LANE(12, 43),
                   KECCAK_LANE(18, 21), KECCAK_LANE(24, 14))
        KECCAK_ROW(1, KECCAK_LANE(3, 28), KECCAK_LANE(9, 20), KECCAK_LANE(10, 3),
                   KECCAK_LANE(16, 45), KECCAK_LANE(22, 61))
        KECCAK_ROW(2, KECCAK_LANE(1, 1), KECCAK_LANE(7, 6), KECCAK_LANE(13, 25), KECCAK_LANE(19, 8),
                   KECCAK_LANE(20, 18))
        KECCAK_ROW(3, KECCAK_LANE(4, 27), KECCAK_LANE(5, 36), KECCAK_LANE(11, 10),
                   KECCAK_LANE(17, 15), KECCAK_LANE(23, 56))
        KECCAK_ROW(4, KECCAK_LANE(2, 62), KECCAK_LANE(8, 55), KECCAK_LANE(14, 39),
                   KECCAK_LANE(15, 41), KECCAK_LANE(21, 2))
#pragma unroll
        for (uint i = 0; i < 25; i++)
            a[i] = next[i];
        a[0] ^= keccak_round_constants[round];
    }
}

/* Word `index` of the padded message, from whatever lies there. */
ulong sha3_padded(const ulong word, const uint index, const uint size)
{
    const uint bits = size % 8 * 8;
    const ulong last = (word & ((1UL << bits) - 1)) | 6UL << bits;
    const bool ends = index == size / (8 * SHA3_WORDS) * SHA3_WORDS + SHA3_WORDS - 1;
    return (index < size / 8 ? word : index == size / 8 ? last : 0) | (ulong)ends << 63;
}
