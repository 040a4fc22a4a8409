/* SHA-256 (FIPS 180-4). */

constant uint sha256_iv[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                              0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

constant uint sha256_k[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

uint turn_right(const uint word, const uint bits)
{
    return funnel_left(word, word, 32 - bits);
}

/* Overwrites the block `w`. */
void sha256_compress(uint *h, uint *w)
{
    uint v[8];
#pragma unroll
    for (uint i = 0; i < 8; i++)
        v[i] = h[i];
#pragma unroll
    for (uint t = 0; t < 64; t++) {
        if (t >= 16) {
            const uint early = w[(t - 15) % 16], late = w[(t - 2) % 16];
            w[t % 16] += w[(t - 7) % 16] +
                         (turn_right(early, 7) ^ turn_right(early, 18) ^ early >> 3) +
                         (turn_right(late, 17) ^ turn_right(late, 19) ^ late >> 10);
        }
        const uint a = v[0], e = v[4];
        const uint first = v[7] + sha256_k[t] + w[t % 16] + bitselect(v[6], v[5], e) +
                           (turn_right(e, 6) ^ turn_right(e, 11) ^ turn_right(e, 25));
        const uint second = bitselect(v[1], v[2], a ^ v[1]) +
                            (turn_right(a, 2) ^ turn_right(a, 13) ^ turn_right(a, 22));
#pragma unroll
        for (uint i = 7; i > 0; i--)
            v[i] = v[i - 1];
        v[4] += first;
        v[0] = first + second;
    }
#pragma unroll
    for (uint i = 0; i < 8; i++)
        h[i] += v[i];
}

uint sha256_blocks(const uint size)
{
    return (size + 8) / 64 + 1;
}

/* Word `index` of the padded message, from a word that is zero past the end. */
uint sha256_padded(const uint word, const uint index, const uint size)
{
    if (index == 16 * sha256_blocks(size) - 1)
        return 8 * size;
    return index == size / 4 ? word | 0x80000000U >> size % 4 * 8 : word;
}
