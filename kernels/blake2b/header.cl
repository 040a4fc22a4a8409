/* Searching an 80-byte header, which is bound by the integer pipe.
 *
 * Only the digest's first four bytes are computed, so the compiler drops much of the last round. It
 * also leaves out the six message words that are zero, and lifts what the nonce does not touch out
 * of the loop. The rare nonce that passes is then hashed and compared in full. */

#ifndef PLAN
#define PLAN 0x111111
#endif

ulong add_as(const uint way, const ulong a, const ulong b, const uint one)
{
    return way == 2 ? add_by_multiplying(a, b, one) : way == 1 ? add_by_halves(a, b, one) : a + b;
}

#undef BLAKE2B_HALF_G
#define BLAKE2B_HALF_G(a, b, c, d, word, first_turn, second_turn) \
    if ((word) < HEADER_SIZE / 8) \
        v[a] = add_as(PLAN >> (first_turn == 32 ? 20 : 8) & 3, v[a], m[(word) % 10], one); \
    v[a] = add_as(PLAN >> (first_turn == 32 ? 16 : 4) & 3, v[a], v[b], one); \
    v[d] = rotate_left(v[d] ^ v[a], 64 - first_turn); \
    v[c] = add_as(PLAN >> (first_turn == 32 ? 12 : 0) & 3, v[c], v[d], one); \
    v[b] = rotate_left(v[b] ^ v[c], 64 - second_turn);

/* Most significant byte first. */
uint leading_bytes(const sia_header *header, const ulong nonce, const uint one)
{
    ulong m[HEADER_SIZE / 8], v[16];
#pragma unroll
    for (uint i = 0; i < HEADER_SIZE / 8; i++)
        m[i] = i == HEADER_NONCE_WORD ? nonce : header->words[i];
    blake2b_begin(v, 32);
    const ulong h0 = v[0];
    blake2b_begin_block(v, HEADER_SIZE, true);
    BLAKE2B_ROUNDS
    return swap_bytes(h0 ^ v[0] ^ v[8]);
}

/* Each work-item takes every nonce that is a whole grid after its first. */
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
search_header(INPUT_PARAMETERS, HIT_PARAMETERS, const sia_header header, const uint one)
{
    const uint most = upsample(upsample(goal.target[0], goal.target[1]),
                               upsample(goal.target[2], goal.target[3]));
    for (uint index = get_global_id(0); index < batch.count; index += get_global_size(0))
        if (leading_bytes(&header, batch.first_nonce + index * batch.stride, one) <= most)
            try_nonce(batch_bytes, batch_items, batch, HIT_ARGUMENTS, index);
}
