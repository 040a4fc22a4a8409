/* AstroBWT v3's byte machine, with a table for each step so that it does not branch on them. */
#include "text.h"

#include "astrobwt/ops.h"
#include "primitives.h"
#include "support.h"

#include <string.h>

typedef struct machine {
    const step_tables *tables;
    rc4 cipher;
    uint64_t h, g;
} machine;

void text_make_tables(step_tables *tables)
{
    for (uint32_t x = 0; x < 256; x++) {
        const uint32_t twice = x * 0x101; /* shifted right, it is rotated */
        uint32_t reversed = 0;
        uint32_t ones = 0;
        EACH (bit, 8) {
            reversed |= (x >> bit & 1) << (7 - bit);
            ones += x >> bit & 1;
        }
        const uint32_t results[16] = {[STEP_DOUBLE] = 2 * x,
                                      [STEP_SQUARE] = x * x,
                                      [STEP_SUB97] = x - (x ^ 97),
                                      [STEP_NOT] = 255 - x,
                                      [STEP_SHL] = x << x % 4,
                                      [STEP_SHR] = x >> x % 4,
                                      [STEP_XORQ] = x,
                                      [STEP_ANDQ] = x,
                                      [STEP_ROL1] = twice >> 7,
                                      [STEP_ROL3] = twice >> 5,
                                      [STEP_ROL5] = twice >> 3,
                                      [STEP_ROLSELF] = twice >> (8 - x % 8),
                                      [STEP_XORROL2] = x ^ twice >> 6,
                                      [STEP_XORROL4] = x ^ twice >> 4,
                                      [STEP_XORPOP] = x ^ ones,
                                      [STEP_REVERSE] = reversed};
        EACH (step, 16)
            tables->of[step][x] = (uint8_t)results[step];
    }
}

static inline void take_hash(machine *m, uint64_t hash)
{
    m->g += m->h;
    m->h = hash;
}

static inline void transform(const step_tables *tables, uint32_t op, uint8_t *first,
                             const uint8_t *end, uint32_t q)
{
    static const uint16_t ops[256] = {ASTRO_OPS};
    const uint8_t *table[4];
    uint32_t kept[4];
    uint32_t flipped[4];
    EACH (i, 4) {
        const uint32_t step = ops[op] >> 4 * i & 15;
        table[i] = tables->of[step];
        kept[i] = q | ((step == STEP_ANDQ) - 1U);
        flipped[i] = q * (step == STEP_XORQ);
    }
    for (uint8_t *byte = first; byte < end; byte++) {
        uint32_t x = *byte;
        EACH (i, 4)
            x = (table[i][x] & kept[i]) ^ flipped[i];
        *byte = (uint8_t)x;
    }
}

static void run_op(machine *m, uint8_t *s, uint32_t op, uint32_t a, uint32_t b)
{
    if (op >= OP_FIRST_REKEY)
        rc4_key(&m->cipher, s);
    if (op != OP_SWAP && op != OP_REHASH) {
        transform(m->tables, op, s + a, s + b, s[b]);
        return;
    }
    const uint8_t *reverse = m->tables->of[STEP_REVERSE];
    for (uint32_t i = a; i < b; i++) {
        transform(m->tables, op, s + i, s + i + 1, s[b]);
        if (op == OP_REHASH) {
            take_hash(m, xxh64(s, b));
        } else {
            const uint8_t last = s[b];
            s[b] = reverse[s[a]];
            s[a] = reverse[last];
        }
    }
}

static void run_round(machine *m, uint8_t *s, uint32_t round)
{
    const uint32_t choice = (uint32_t)(m->g ^ m->h) ^ round;
    const uint32_t a = (uint32_t)min_u64(choice >> 8 & 255, choice >> 16 & 255);
    uint32_t b = (uint32_t)max_u64(choice >> 8 & 255, choice >> 16 & 255);
    b = b - a > 32 ? a + (b - a) % 32 : b;
    run_op(m, s, choice & 255, a, b);
    const uint8_t difference = (uint8_t)(s[a] - s[b]);
    if (difference <= 64) {
        if (difference < 16)
            take_hash(m, xxh64(s, b));
        if (difference < 32)
            take_hash(m, fnv1a(s, b));
        if (difference < 48)
            take_hash(m, siphash24(round, m->g + m->h, s, b));
        rc4_encrypt(&m->cipher, s);
    }
    s[255] ^= s[a] ^ s[b];
}

uint32_t text_write(const step_tables *tables, const uint8_t key[32], uint8_t text[V3_MAX_SIZE])
{
    machine m = {.tables = tables};
    uint8_t s[V3_ROW_SIZE];
    salsa20_row(key, s);
    rc4_key(&m.cipher, s);
    rc4_encrypt(&m.cipher, s);
    m.g = m.h = fnv1a(s, V3_ROW_SIZE);
    for (uint32_t round = 1;; round++, text += V3_ROW_SIZE) {
        run_round(&m, s, round);
        memcpy(text, s, V3_ROW_SIZE);
        if (round == V3_MAX_ROWS || (round >= V3_MIN_ROWS && s[255] >= 0xf0))
            return (round - 4) * V3_ROW_SIZE + (s[253] % 4U << 8 | s[254]);
    }
}
