/* Single AES rounds, from tables in local memory. */

/* Every work-item of the group must call it. `aes` has room for 512 words. */
void aes_load(local uint *aes, global const rx_tables *tables)
{
    for (uint i = get_local_id(0); i < 512; i += get_local_size(0))
        aes[i] = tables->aes[i / 256][i % 256];
    barrier(CLK_LOCAL_MEM_FENCE);
}

uint aes_column(local const uint *table, const uint4 rows)
{
    return table[rows.s0 & 255] ^ rotate(table[rows.s1 >> 8 & 255], 8U) ^
           rotate(table[rows.s2 >> 16 & 255], 16U) ^ rotate(table[rows.s3 >> 24], 24U);
}

/* Without a branch, since neighbouring work-items go in opposite directions. */
uint4 aes_round(local const uint *aes, const bool encrypt, const uint4 state, const uint4 key)
{
    local const uint *table = aes + (encrypt ? 256 : 0);
    const uint4 s = encrypt ? state : state.s0321;
    const uint4 mixed = (uint4)(aes_column(table, s), aes_column(table, s.s1230),
                                aes_column(table, s.s2301), aes_column(table, s.s3012));
    return (encrypt ? mixed : mixed.s0321) ^ key;
}

uint4 aes_key(global const uchar *bytes)
{
    return *(global const uint4 *)bytes;
}
