/* Argon2's kernels in plain C. */
#include "argon2/expand.h"
#include "words.h"

static inline void step(uint64_t *sum, uint64_t addend, uint64_t *mixed, uint32_t turn)
{
    *sum += addend + 2 * (*sum & UINT32_MAX) * (addend & UINT32_MAX);
    *mixed = rotate_right(*mixed ^ *sum, turn);
}

/* P, on a word from each of four tiles, which are `tile_step` apart; `pair_step` leads to the
 * other pair of a tile. */
__attribute__((always_inline)) static inline void permute(uint64_t *words, uint32_t tile_step,
                                                          uint32_t pair_step)
{
    EACH (turn, 8) {
        uint64_t *v[4];
        EACH (tile, 4) {
            const uint32_t word = (turn + turn / 4 * tile) % 4;
            v[tile] = words + tile * tile_step + word / 2 * pair_step + word % 2;
        }
        step(v[0], *v[1], v[3], 32);
        step(v[2], *v[3], v[1], 24);
        step(v[0], *v[1], v[3], 16);
        step(v[2], *v[3], v[1], 63);
    }
}

static void compress(const argon2_block *restrict previous, const argon2_block *restrict referenced,
                     argon2_block *restrict next, bool keep)
{
    const uint64_t kept = keep ? UINT64_MAX : 0;
    uint64_t mixed[ARGON2_BLOCK_WORDS];
    for (uint32_t i = 0; i < ARGON2_BLOCK_WORDS; i++) {
        mixed[i] = previous->words[i] ^ referenced->words[i];
        next->words[i] = (next->words[i] & kept) ^ mixed[i];
    }
    for (uint32_t row = 0; row < 8; row++)
        permute(mixed + argon2_place(16 * row), 8, 2);
    for (uint32_t column = 0; column < 8; column++)
        permute(mixed + argon2_place(2 * column), 32, 4);
    for (uint32_t i = 0; i < ARGON2_BLOCK_WORDS; i++)
        next->words[i] ^= mixed[i];
}

const argon2_kernels argon2_portable = {compress, expand};
