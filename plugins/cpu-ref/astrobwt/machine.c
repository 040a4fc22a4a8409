/* AstroBWT v3's byte machine. */
#include "machine.h"

#include "astrobwt/ops.h"
#include "words.h"

/* Later interfaces offer RC4 only through a provider that must be loaded. */
#define OPENSSL_API_COMPAT 0x10100000L
#include <openssl/rc4.h>
#include <sodium.h>
#include <xxhash.h>

typedef struct machine {
    uint8_t s[V3_ROW_SIZE];
    RC4_KEY cipher;
    uint64_t h, g;
} machine;

static uint32_t rotate(uint32_t x, uint32_t bits)
{
    return x << bits | x >> (8 - bits);
}

static uint8_t reverse(uint32_t x)
{
    uint32_t reversed = 0;
    for (uint32_t bit = 0; bit < 8; bit++)
        reversed = reversed << 1 | (x >> bit & 1);
    return (uint8_t)reversed;
}

/* Only the low byte of the result counts. */
static uint32_t run_step(uint32_t step, uint32_t x, uint32_t q)
{
    switch (step) {
    case STEP_DOUBLE:
        return x + x;
    case STEP_SQUARE:
        return x * x;
    case STEP_SUB97:
        return x - (x ^ 97);
    case STEP_NOT:
        return ~x;
    case STEP_SHL:
        return x << (x & 3);
    case STEP_SHR:
        return x >> (x & 3);
    case STEP_XORQ:
        return x ^ q;
    case STEP_ANDQ:
        return x & q;
    case STEP_ROL1:
        return rotate(x, 1);
    case STEP_ROL3:
        return rotate(x, 3);
    case STEP_ROL5:
        return rotate(x, 5);
    case STEP_ROLSELF:
        return rotate(x, x & 7);
    case STEP_XORROL2:
        return x ^ rotate(x, 2);
    case STEP_XORROL4:
        return x ^ rotate(x, 4);
    case STEP_XORPOP:
        return x ^ (uint32_t)__builtin_popcount(x);
    default:
        return reverse(x);
    }
}

static uint64_t fnv1a(const uint8_t *bytes, uint32_t size)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (uint32_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3;
    return hash;
}

static uint64_t siphash(uint64_t k0, uint64_t k1, const uint8_t *bytes, uint32_t size)
{
    uint8_t key[16];
    uint8_t hash[8];
    store64(key, k0);
    store64(key + 8, k1);
    crypto_shorthash_siphash24(hash, bytes, size, key);
    return load64(hash);
}

static void replace_hash(machine *m, uint64_t hash)
{
    m->g += m->h;
    m->h = hash;
}

static void run_op(machine *m, uint32_t op, uint32_t a, uint32_t b)
{
    static const uint16_t ops[256] = {ASTRO_OPS};
    uint8_t *s = m->s;
    if (op >= OP_FIRST_REKEY)
        RC4_set_key(&m->cipher, V3_ROW_SIZE, s);
    for (uint32_t i = a; i < b; i++) {
        for (uint32_t shift = 0; shift < 16; shift += 4)
            s[i] = (uint8_t)run_step(ops[op] >> shift & 15, s[i], s[b]);
        if (op == OP_SWAP) {
            const uint8_t first = s[a];
            s[a] = reverse(s[b]);
            s[b] = reverse(first);
        }
        if (op == OP_REHASH)
            replace_hash(m, XXH64(s, b, 0));
    }
}

static void run_round(machine *m, uint32_t round)
{
    uint8_t *s = m->s;
    const uint64_t w = m->g ^ m->h ^ round;
    const uint32_t first = w >> 8 & 255;
    const uint32_t second = w >> 16 & 255;
    const uint32_t a = first < second ? first : second;
    const uint32_t width = first + second - 2 * a;
    const uint32_t b = a + (width > 32 ? width & 31 : width);
    run_op(m, w & 255, a, b);

    const uint8_t d = (uint8_t)(s[a] - s[b]);
    if (d < 16)
        replace_hash(m, XXH64(s, b, 0));
    if (d < 32)
        replace_hash(m, fnv1a(s, b));
    if (d < 48)
        replace_hash(m, siphash(round, m->g + m->h, s, b));
    if (d <= 64)
        RC4(&m->cipher, V3_ROW_SIZE, s, s);
    s[255] ^= s[a] ^ s[b];
}

uint32_t astro_write_text(const uint8_t stream[V3_ROW_SIZE], uint8_t text[V3_MAX_SIZE])
{
    machine m;
    RC4_set_key(&m.cipher, V3_ROW_SIZE, stream);
    RC4(&m.cipher, V3_ROW_SIZE, stream, m.s);
    m.g = m.h = fnv1a(m.s, V3_ROW_SIZE);
    uint32_t rows = 0;
    do {
        run_round(&m, rows + 1);
        memcpy(text + rows++ * V3_ROW_SIZE, m.s, V3_ROW_SIZE);
    } while (rows < V3_MAX_ROWS && (rows < V3_MIN_ROWS || m.s[255] < 0xf0));
    return (rows - 4) * V3_ROW_SIZE + ((m.s[253] * 256U + m.s[254]) & 1023);
}
