/* BLAKE2b-256 of any input, with the nonce anywhere. */

ulong4 digest_of(const input *in)
{
    ulong h[8], m[16];
    blake2b_begin(h, 32);
    uint done = 0;
    do {
#pragma unroll
        for (uint i = 0; i < 16; i++)
            m[i] = input_word(in, done / 8 + i);
        done = min(done + 128, in->size);
        blake2b_compress(h, m, done, done == in->size);
    } while (done < in->size);
    return vload4(0, h);
}

/* One work-item for each input. */
kernel void hash_inputs(INPUT_PARAMETERS, global ulong4 *outputs)
{
    if (get_global_id(0) >= batch.count)
        return;
    const input in = INPUT_AT(get_global_id(0));
    outputs[batch.first_item + get_global_id(0)] = digest_of(&in);
}

void try_nonce(INPUT_PARAMETERS, HIT_PARAMETERS, const uint index)
{
    const input in = INPUT_AT(index);
    const union {
        ulong4 words;
        uchar bytes[32];
    } digest = {digest_of(&in)};
    global uchar *kept =
        claim_hit(HIT_ARGUMENTS, digest.bytes, batch.first_nonce + index * batch.stride);
    if (kept)
        *(global ulong4 *)kept = digest.words;
}

/* One work-item for each nonce. */
kernel void search_any(INPUT_PARAMETERS, HIT_PARAMETERS)
{
    if (get_global_id(0) < batch.count)
        try_nonce(batch_bytes, batch_items, batch, HIT_ARGUMENTS, get_global_id(0));
}
