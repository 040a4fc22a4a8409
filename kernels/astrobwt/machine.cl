/* v3's byte machine, which writes the text. */
#if VERSION == 3

constant ushort ops[256] = {ASTRO_OPS};

typedef struct machine {
    local uint *s;
    rc4 cipher;
    ulong h, g;
} machine;

uint reverse_bits(const uint x)
{
    return (((x * 0x0802 & 0x22110) | (x * 0x8020 & 0x88440)) * 0x10101 >> 16) & 255;
}

/* Neighbouring work-items take different steps, so every step is computed and one is picked. */
uint run_step(const uint step, const uint x, const uint q)
{
    /* For each step, the bits that it turns by. */
    const uint turn = pick(step == STEP_ROLSELF, x & 7, 0x00420531U >> step % 8 * 4 & 7);
    const uint turned = x * 0x101 << turn >> 8;
    const bool odd = step & 1, second = step & 2;
    const uint arithmetic = pick(second, pick(odd, ~x, x - (x ^ 97)), x * pick(odd, x, 2));
    const uint bitwise =
        pick(second, pick(odd, x & q, x ^ q), pick(odd, x >> (x & 3), x << (x & 3)));
    const uint mixed = pick(second, pick(odd, reverse_bits(x), x ^ popcount(x)), x ^ turned);
    return pick(step & 8, pick(step & 4, mixed, turned), pick(step & 4, bitwise, arithmetic)) & 255;
}

void replace_hash(machine *m, const ulong hash)
{
    m->g += m->h;
    m->h = hash;
}

void run_op(machine *m, const uint op, const uint a, const uint b)
{
    const uint steps = ops[op];
    if (op >= OP_FIRST_REKEY)
        rc4_set_key(&m->cipher, m->s);
    for (uint i = a; i < b; i++) {
        const uint q = ROW_BYTE(m->s, b);
        uint x = ROW_BYTE(m->s, i);
#pragma unroll
        for (uint shift = 0; shift < 16; shift += 4)
            x = run_step(steps >> shift & 15, x, q);
        ROW_BYTE(m->s, i) = x;
        if (op == OP_SWAP) {
            ROW_BYTE(m->s, b) = reverse_bits(ROW_BYTE(m->s, a));
            ROW_BYTE(m->s, a) = reverse_bits(q);
        }
        if (op == OP_REHASH)
            replace_hash(m, xxh64(m->s, b));
    }
}

void run_round(machine *m, const uint round)
{
    const uchar4 w = as_uchar4((uint)(m->g ^ m->h) ^ round);
    const uint a = min(w.s1, w.s2);
    const uint width = abs_diff(w.s1, w.s2);
    const uint b = a + (width > 32 ? width & 31 : width);
    run_op(m, w.s0, a, b);

    const uchar d = ROW_BYTE(m->s, a) - ROW_BYTE(m->s, b);
    if (d < 16)
        replace_hash(m, xxh64(m->s, b));
    if (d < 32)
        replace_hash(m, fnv1a(m->s, b));
    if (d < 48)
        replace_hash(m, siphash(round, m->g + m->h, m->s, b));
    if (d <= 64)
        rc4_encrypt(&m->cipher, m->s);
    ROW_BYTE(m->s, 255) ^= ROW_BYTE(m->s, a) ^ ROW_BYTE(m->s, b);
}

void start_row(const input *in, local uint *row)
{
    uint key[8], block[16];
    for (uint i = 0; i < 8; i++)
        key[i] = sha256_iv[i];
    for (uint first = 0; first < 16 * sha256_blocks(in->size); first += 16) {
#pragma unroll
        for (uint i = 0; i < 16; i++) {
            const uint word = input_word(in, (first + i) / 2) >> i % 2 * 32;
            block[i] = sha256_padded(swap_bytes(word), first + i, in->size);
        }
        sha256_compress(key, block);
    }
    for (uint i = 0; i < 8; i++)
        key[i] = swap_bytes(key[i]);
    for (uint number = 0; number < 4; number++) {
        salsa20_block(key, number, block);
        for (uint i = 0; i < 16; i++)
            ROW_WORD(row, 16 * number + i) = block[i];
    }
}

/* One work-item for each input. A text waits in the room for its message. */
__attribute__((reqd_work_group_size(SERIAL_GROUP_SIZE, 1, 1))) kernel void
write_texts(INPUT_PARAMETERS, global uint4 *messages, global astro_job *jobs)
{
    local uint rows[64 * SERIAL_GROUP_SIZE], boxes[64 * SERIAL_GROUP_SIZE];
    const uint index = get_global_id(0);
    if (index >= batch.count)
        return;
    const input in = INPUT_AT(index);
    machine m = {rows + get_local_id(0), {boxes + get_local_id(0)}};
    start_row(&in, m.s);
    rc4_set_key(&m.cipher, m.s);
    rc4_encrypt(&m.cipher, m.s);
    m.g = m.h = fnv1a(m.s, V3_ROW_SIZE);

    global uint4 *next = messages + (size_t)index * (V3_MAX_SIZE / 4);
    uint round = 0;
    do {
        run_round(&m, ++round);
        for (uint i = 0; i < 64; i += 4)
            *next++ = (uint4)(ROW_WORD(m.s, i), ROW_WORD(m.s, i + 1), ROW_WORD(m.s, i + 2),
                              ROW_WORD(m.s, i + 3));
    } while (round < V3_MAX_ROWS && (round < V3_MIN_ROWS || ROW_BYTE(m.s, 255) < 0xf0));
    jobs[index].key = 0;
    jobs[index].size =
        (round - 4) * V3_ROW_SIZE + ((ROW_BYTE(m.s, 253) * 256 + ROW_BYTE(m.s, 254)) & 1023);
}

/* One work-item for each hash. */
kernel void hash_suffixes(const hr_round batch, global const astro_job *jobs,
                          global const uint16 *messages, global uint *outputs)
{
    const uint index = get_global_id(0);
    if (index >= batch.count)
        return;
    const uint count = jobs[index].size;
    messages += (size_t)index * (V3_MAX_SIZE / 16);
    uint h[8], block[16];
    for (uint i = 0; i < 8; i++)
        h[i] = sha256_iv[i];
    uint16 next = *messages;
    for (uint first = 0; first < 16 * sha256_blocks(4 * count); first += 16) {
        vstore16(next, 0, block);
        next = messages[min(first + 16, count) / 16];
#pragma unroll
        for (uint i = 0; i < 16; i++)
            block[i] = swap_bytes(block[i]);
        if (first + 16 > count) {
#pragma unroll
            for (uint i = 0; i < 16; i++)
                block[i] = sha256_padded(first + i < count ? block[i] : 0, first + i, 4 * count);
        }
        sha256_compress(h, block);
    }
    for (uint i = 0; i < 8; i++)
        outputs[8 * (size_t)(batch.first_item + index) + i] = swap_bytes(h[i]);
}

#endif
