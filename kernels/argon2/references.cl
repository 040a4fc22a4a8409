/* Choosing the block that a new one refers to (RFC 9106, 3.4). */

#define TYPE_I 1
#define TYPE_ID 2

/* Returns the referenced lane, and how many blocks before `index` the block lies there, counting
 * round the end of the lane. `slice_start` is the index of the segment's first block. */
uint2 reference_of(const argon2_layout layout, const ulong random, const uint pass, const uint lane,
                   const uint index, const uint slice_start)
{
    const uint offset = index - slice_start;
    const uint finished = pass ? (SLICES - 1) * layout.segment_blocks : slice_start;
    uint other = lane;
    if (layout.lanes > 1 && finished)
        other = (uint)(random >> 32) % layout.lanes;
    const uint skipped = other == lane ? 1 : max(offset, 1U);
    const uint area = finished + offset - skipped;
    return (uint2)(other, skipped + 1 + mul_hi(area, mul_hi((uint)random, (uint)random)));
}

/* The references that do not depend on the data, as table[pass - first_pass][lane][index]. One
 * work-group for each 128 of a segment, segments in that same order. */
__attribute__((reqd_work_group_size(ARGON2_GROUP_SIZE, 1, 1))) kernel void
make_references(const argon2_layout layout, const uint first_pass, global uint2 *table)
{
    local ulong words[ARGON2_BLOCK_WORDS];
    const uint t = get_local_id(0);
    const uint groups_in_segment = (layout.segment_blocks - 1) / ARGON2_BLOCK_WORDS + 1;
    const uint counter = get_group_id(0) % groups_in_segment;
    const uint segment = get_group_id(0) / groups_in_segment;
    const uint slice = segment % SLICES;
    const uint lane = segment / SLICES % layout.lanes;
    const uint pass = first_pass + segment / SLICES / layout.lanes;

    const ulong fields[8] = {
        pass,          lane,        slice,       SLICES * layout.segment_blocks * layout.lanes,
        layout.passes, layout.type, counter + 1, 0};
    ulong4 block = t < 4 ? (ulong4)(fields[t], fields[t + 4], 0, 0) : (ulong4)0;
    block ^= permute(words, block);
    block ^= permute(words, block);

    const ulong randoms[4] = {block.s0, block.s1, block.s2, block.s3};
    const uint slice_start = slice * layout.segment_blocks;
    for (uint i = 0; i < 4; i++) {
        const uint offset = counter * ARGON2_BLOCK_WORDS + t / 4 * 16 + t % 4 + 4 * i;
        if (offset < layout.segment_blocks)
            table[(ulong)segment * layout.segment_blocks + offset] =
                reference_of(layout, randoms[i], pass, lane, slice_start + offset, slice_start);
    }
}
