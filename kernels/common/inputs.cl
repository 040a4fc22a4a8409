/* Reading a round's inputs. A search keeps one blob, and each nonce is put in as it is read. */

#define INPUT_PARAMETERS \
    global const uchar *batch_bytes, global const hr_extent *batch_items, const hr_round batch
#define INPUT_AT(index) input_at(batch_bytes, batch_items, batch, index)

typedef struct input {
    global const uchar *bytes;
    global const uchar *key;
    uint size;
    uint key_size;
    uint nonce_offset;
    uint nonce_width;
    ulong nonce_bytes; /* the first is the least significant */
} input;

ulong reverse_bytes(const ulong word)
{
    return as_ulong(as_uchar8(word).s76543210);
}

input input_at(INPUT_PARAMETERS, const uint index)
{
    const hr_extent item = batch_items[batch.nonce_width ? 0 : batch.first_item + index];
    const ulong nonce = batch.first_nonce + index * batch.stride;
    const input in = {batch_bytes + item.input_offset,
                      batch_bytes + item.key_offset,
                      item.input_size,
                      item.key_size,
                      batch.nonce_offset,
                      batch.nonce_width,
                      batch.nonce_big_endian ? reverse_bytes(nonce) >> (64 - 8 * batch.nonce_width)
                                             : nonce};
    return in;
}

uchar input_byte(const input *in, const uint position)
{
    const uint place = position - in->nonce_offset;
    return place < in->nonce_width ? (uchar)(in->nonce_bytes >> 8 * place) : in->bytes[position];
}

/* Eight bytes, little-endian, and zero past the end. */
ulong input_word(const input *in, const uint index)
{
    ulong word = 0;
    for (uint position = 8 * index; position < min(8 * index + 8, in->size); position++)
        word |= (ulong)input_byte(in, position) << position % 8 * 8;
    return word;
}
