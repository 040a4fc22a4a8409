/* AES rounds from tables. Nothing here is secret, so their timing does not matter. */
#include "aes/aes.h"
#include "words.h"

#include <pthread.h>

/* For decrypting and encrypting: what a byte of the first row adds to its column. */
static uint32_t tables[2][256];

static uint32_t multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0;
    for (; b; b >>= 1, a = a << 1 ^ (a >> 7) * 0x11b)
        product ^= (b & 1) * a;
    return product;
}

static uint32_t substitute(uint32_t byte)
{
    uint32_t inverse = byte;
    for (uint32_t i = 0; i < 6; i++)
        inverse = multiply(multiply(inverse, inverse), byte);
    inverse = multiply(inverse, inverse); /* the 254th power */
    const uint32_t spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    return (spread ^ spread >> 8 ^ 0x63) & 0xff;
}

static void make_tables(void)
{
    for (uint32_t in = 0; in < 256; in++) {
        const uint32_t out = substitute(in);
        tables[1][in] = multiply(out, 2) | out << 8 | out << 16 | multiply(out, 3) << 24;
        tables[0][out] = multiply(in, 14) | multiply(in, 9) << 8 | multiply(in, 13) << 16 |
                         multiply(in, 11) << 24;
    }
}

static inline void one_round(uint8_t *column, bool encrypts, const uint8_t *key)
{
    uint32_t words[4];
    EACH (i, 4) {
        words[i] = load32(key + 4 * i);
        EACH (row, 4) {
            const uint32_t term =
                tables[encrypts][column[(encrypts ? i + row : i - row) % 4 * 4 + row]];
            words[i] ^= term << 8 * row | term >> (32 - 8 * row) % 32;
        }
    }
    for (uint32_t i = 0; i < 4; i++)
        store32(column + 4 * i, words[i]);
}

static void rounds(uint8_t state[64], bool first_encrypts, const uint8_t *low_keys,
                   const uint8_t *high_keys, uint32_t count)
{
    for (uint32_t round = 0; round < count; round++)
        for (uint32_t column = 0; column < 4; column++)
            one_round(state + 16 * column, first_encrypts != column % 2,
                      (column < 2 ? low_keys : high_keys) + 16 * round);
}

static void sweep(const rx_constants *constants, uint8_t hash[64], uint8_t fill[64],
                  uint8_t *scratchpad, uint32_t size)
{
    for (uint8_t *line = scratchpad; line < scratchpad + size; line += 64) {
        EACH (column, 4) {
            one_round(hash + 16 * column, column % 2 == 0, line + 16 * column);
            one_round(fill + 16 * column, column % 2 == 1, constants->fill_keys[column]);
        }
        memcpy(line, fill, 64);
    }
}

const rx_aes *rx_aes_portable(void)
{
    static const rx_aes functions = {rounds, sweep};
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_tables);
    return &functions;
}
