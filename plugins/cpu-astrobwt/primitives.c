/* The ciphers and small hashes of AstroBWT v3's byte machine. cpu-ref takes these from libraries,
 * and could not judge a hasher that did too. */
#include "primitives.h"

#include "support.h"
#include "words.h"

static inline uint64_t rotate_left(uint64_t word, uint32_t bits)
{
    return rotate_right(word, 64 - bits);
}

void rc4_key(rc4 *cipher, const uint8_t key[V3_ROW_SIZE])
{
    uint32_t *box = cipher->box;
    for (uint32_t i = 0; i < 256; i++)
        box[i] = i;
    for (uint32_t i = 0, j = 0; i < 256; i++) {
        const uint32_t x = box[i];
        j = (j + x + key[i]) & 255;
        box[i] = box[j];
        box[j] = x;
    }
    cipher->j = 0;
}

void rc4_encrypt(rc4 *restrict cipher, uint8_t row[restrict V3_ROW_SIZE])
{
    uint32_t *box = cipher->box;
    uint32_t j = cipher->j;
    uint32_t x = box[1];
#pragma GCC unroll 4
    for (uint32_t done = 0; done < V3_ROW_SIZE; done++) {
        const uint32_t following = (done + 2) & 255;
        /* Read before the swap, so that it need not wait to learn where that writes. */
        const uint32_t next = box[following];
        j = (j + x) & 255;
        const uint32_t y = box[j];
        box[j] = x;
        box[(done + 1) & 255] = y;
        row[done] ^= (uint8_t)box[(x + y) & 255];
        x = j == following ? x : next;
    }
    cipher->j = j;
}

static void salsa20_block(const uint8_t key[32], uint32_t number, uint8_t *out)
{
    uint32_t start[16] = {[8] = number};
    EACH (i, 4) {
        start[5 * i] = load32((const uint8_t *)"expand 32-byte k" + 4 * i);
        start[1 + i] = load32(key + 4 * i);
        start[11 + i] = load32(key + 16 + 4 * i);
    }
    uint32_t x[16];
    memcpy(x, start, sizeof x);
    for (uint32_t round = 0; round < 20; round += 2) {
        EACH (n, 32) {
            static const uint32_t turns[] = {7, 9, 13, 18};
            const uint32_t line = n % 4;
            const uint32_t step = n / 4 % 4;
#define AT(places) (n < 16 ? (line + (places)) % 4 * 4 + line : 4 * line + (line + (places)) % 4)
            const uint32_t sum = x[AT(step)] + x[AT(step + 3)];
            x[AT(step + 1)] ^= sum << turns[step] | sum >> (32 - turns[step]);
#undef AT
        }
    }
    EACH (i, 16)
        store32(out + 4 * i, x[i] + start[i]);
}

void salsa20_row(const uint8_t key[32], uint8_t row[V3_ROW_SIZE])
{
    for (uint32_t block = 0; block < V3_ROW_SIZE / 64; block++)
        salsa20_block(key, block, row + 64 * block);
}

uint64_t fnv1a(const uint8_t *bytes, uint32_t size)
{
    uint64_t state = 0xcbf29ce484222325;
    for (const uint8_t *end = bytes + size; bytes < end; bytes++)
        state = (state ^ *bytes) * 0x100000001b3;
    return state;
}

static const uint64_t primes[] = {0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
                                  0x85ebca77c2b2ae63, 0x27d4eb2f165667c5};

static inline uint64_t xxh_round(uint64_t sum, uint64_t word)
{
    return rotate_left(sum + word * primes[1], 31) * primes[0];
}

static uint64_t xxh_stripes(const uint8_t *bytes, uint32_t count)
{
    uint64_t sums[4] = {primes[0] + primes[1], primes[1], 0, -primes[0]};
    for (uint32_t stripe = 0; stripe < count; stripe++)
        EACH (i, 4)
            sums[i] = xxh_round(sums[i], load64(bytes + 32 * stripe + 8 * i));
    uint64_t state = rotate_left(sums[0], 1) + rotate_left(sums[1], 7) + rotate_left(sums[2], 12) +
                     rotate_left(sums[3], 18);
    EACH (i, 4)
        state = (state ^ xxh_round(0, sums[i])) * primes[0] + primes[3];
    return state;
}

uint64_t xxh64(const uint8_t *bytes, uint32_t size)
{
    uint64_t state = size + (size < 32 ? primes[4] : xxh_stripes(bytes, size / 32));
    uint32_t done = size / 32 * 32;
    for (; done + 8 <= size; done += 8)
        state = rotate_left(state ^ xxh_round(0, load64(bytes + done)), 27) * primes[0] + primes[3];
    for (; done + 4 <= size; done += 4)
        state = rotate_left(state ^ load32(bytes + done) * primes[0], 23) * primes[1] + primes[2];
    for (; done < size; done++)
        state = rotate_left(state ^ bytes[done] * primes[4], 11) * primes[0];
    state = (state ^ state >> 33) * primes[1];
    state = (state ^ state >> 29) * primes[2];
    return state ^ state >> 32;
}

static inline void sip_rounds(uint64_t v[4], uint32_t count)
{
    for (uint32_t round = 0; round < count; round++) {
        v[1] = rotate_left(v[1], 13) ^ (v[0] += v[1]);
        v[3] = rotate_left(v[3], 16) ^ (v[2] += v[3]);
        v[3] = rotate_left(v[3], 21) ^ (v[0] = rotate_left(v[0], 32) + v[3]);
        v[1] = rotate_left(v[1], 17) ^ (v[2] += v[1]);
        v[2] = rotate_left(v[2], 32);
    }
}

uint64_t siphash24(uint64_t k0, uint64_t k1, const uint8_t *bytes, uint32_t size)
{
    uint64_t v[4] = {k0 ^ 0x736f6d6570736575, k1 ^ 0x646f72616e646f6d, k0 ^ 0x6c7967656e657261,
                     k1 ^ 0x7465646279746573};
    uint8_t last[8] = {[7] = (uint8_t)size};
    memcpy(last, bytes + size / 8 * 8, size % 8);
    for (uint32_t done = 0; done <= size; done += 8) {
        const uint64_t word = load64(done + 8 <= size ? bytes + done : last);
        v[3] ^= word;
        sip_rounds(v, 2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    sip_rounds(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}
