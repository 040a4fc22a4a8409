/* Single AES rounds, step by step as FIPS 197 gives them, and RandomX's functions of them. */
#include "aes.h"

#include <pthread.h>
#include <string.h>

static uint8_t sbox[256];
static uint8_t inverse_sbox[256];
static pthread_once_t boxes_made = PTHREAD_ONCE_INIT;

static uint8_t twice(uint8_t value)
{
    return (uint8_t)(value << 1 ^ (value >> 7) * 0x1b);
}

static void make_boxes(void)
{
    /* 3 generates the field, so the inverse of 3^i is 3^(255 - i). */
    uint8_t powers[256] = {1};
    for (size_t i = 1; i < 256; i++)
        powers[i] = powers[i - 1] ^ twice(powers[i - 1]);
    sbox[0] = 0x63;
    for (size_t i = 0; i < 255; i++) {
        const uint32_t doubled = powers[255 - i] * 0x101U;
        sbox[powers[i]] =
            (uint8_t)(doubled ^ doubled >> 4 ^ doubled >> 5 ^ doubled >> 6 ^ doubled >> 7 ^ 0x63);
    }
    for (size_t i = 0; i < 256; i++)
        inverse_sbox[sbox[i]] = (uint8_t)i;
}

static void mix_column(uint8_t *column)
{
    const uint8_t old[4] = {column[0], column[1], column[2], column[3]};
    const uint8_t all = old[0] ^ old[1] ^ old[2] ^ old[3];
    for (size_t row = 0; row < 4; row++)
        column[row] ^= all ^ twice(old[row] ^ old[(row + 1) % 4]);
}

/* The inverse's polynomial is MixColumns' times 4x^2 + 5. */
static void unmix_column(uint8_t *column)
{
    for (size_t row = 0; row < 2; row++) {
        const uint8_t term = twice(twice(column[row] ^ column[row + 2]));
        column[row] ^= term;
        column[row + 2] ^= term;
    }
    mix_column(column);
}

static void aes_round(bool encrypt, uint8_t *state, const uint8_t *key)
{
    pthread_once(&boxes_made, make_boxes);
    const uint8_t *box = encrypt ? sbox : inverse_sbox;
    const size_t shift_of_a_row = encrypt ? 4 : 12;
    uint8_t next[16];
    for (size_t i = 0; i < 16; i++)
        next[i] = box[state[(i + i % 4 * shift_of_a_row) % 16]];
    for (size_t column = 0; column < 4; column++)
        (encrypt ? mix_column : unmix_column)(next + 4 * column);
    for (size_t i = 0; i < 16; i++)
        state[i] = next[i] ^ key[i];
}

void aes_encrypt_round(uint8_t *state, const uint8_t *key)
{
    aes_round(true, state, key);
}

void aes_decrypt_round(uint8_t *state, const uint8_t *key)
{
    aes_round(false, state, key);
}

void aes_generate_1r(const rx_constants *constants, uint8_t *state, uint8_t *out, size_t size)
{
    for (size_t done = 0; done < size; done += 64) {
        for (size_t column = 0; column < 4; column++)
            aes_round(column % 2 == 1, state + 16 * column, constants->fill_keys[column]);
        memcpy(out + done, state, 64);
    }
}

void aes_generate_4r(const rx_constants *constants, uint8_t *state, uint8_t *out, size_t size)
{
    for (size_t done = 0; done < size; done += 64) {
        for (size_t column = 0; column < 4; column++)
            for (size_t round = 0; round < 4; round++)
                aes_round(column % 2 == 1, state + 16 * column,
                          constants->program_keys[column / 2 * 4 + round]);
        memcpy(out + done, state, 64);
    }
}

void aes_hash_1r(const rx_constants *constants, uint8_t *state, const uint8_t *in, size_t size)
{
    memcpy(state, constants->hash_state, 64);
    for (size_t done = 0; done < size; done += 16)
        aes_round(done / 16 % 2 == 0, state + done % 64, in + done);
    for (size_t column = 0; column < 4; column++)
        for (size_t round = 0; round < 2; round++)
            aes_round(column % 2 == 0, state + 16 * column, constants->hash_keys[round]);
}
