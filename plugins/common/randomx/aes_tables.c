/* AES rounds as tables (FIPS 197, 5.1 and 5.3). */
#include "randomx/aes_tables.h"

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

void rx_make_aes_tables(uint32_t tables[2][256])
{
    for (uint32_t in = 0; in < 256; in++) {
        const uint32_t out = substitute(in);
        tables[1][in] = multiply(out, 2) | out << 8 | out << 16 | multiply(out, 3) << 24;
        tables[0][out] = multiply(in, 14) | multiply(in, 9) << 8 | multiply(in, 13) << 16 |
                         multiply(in, 11) << 24;
    }
}
