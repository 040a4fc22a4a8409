/* Sorting the suffixes of a random text, for v1 and v2.
 *
 * Read as a fraction, a suffix is uniform. Multiplied by the number of tiles, its whole part names
 * a tile that fits in local memory, and the rest is uniform again. There, 12 more bits name a
 * bucket of one or two suffixes, and 12 more nearly always order those. What still ties is compared
 * in full. A text that overfills a tile is merge-sorted instead. */
#if VERSION < 3

#define BUCKETS (1U << BUCKET_BITS)
#define PER_ITEM ((TILE_ROOM + GROUP_SIZE - 1) / GROUP_SIZE)
#define PLACE_BITS 13 /* that number a tile's suffixes */

typedef struct sorting {
    text t;
    uint tiles;
    global uint *counts;    /* for each tile; then, at MAX_TILES, whether any overflowed */
    global uint *entries;   /* TILE_ROOM for each tile: 24 bits of the rest, and the byte before */
    global uint *positions; /* likewise */
} sorting;

sorting sorting_at(SLICE_PARAMETERS, global uchar *scratch, const uint index)
{
    const uint size = job_at(slice, jobs, index).size;
    global uchar *own = scratch_at(slice, scratch, index);
    global uint *entries = (global uint *)(own + TILE_COUNTS_BYTES + TEXT_ROOM(slice.size));
    const sorting s = {{own + TILE_COUNTS_BYTES, size},
                       TILES_FOR(size),
                       (global uint *)own,
                       entries,
                       entries + TILES_FOR(size) * TILE_ROOM};
    return s;
}

bool entry_precedes(const sorting *s, const uint a, const uint b)
{
    return suffix_precedes(s->t, a, b);
}

/* v1's message has the byte before each suffix, and v2's the position. */
void put_result(global uchar *message, const uint rank, const uint result)
{
    if (VERSION == 1)
        message[rank + 1] = result;
    else
        ((global ushort *)message)[rank] = result;
}

/* One work-group for each chunk of each text. It groups the chunk's suffixes by tile in local
 * memory, so that it writes to each tile in one stretch. */
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
deal_suffixes(SLICE_PARAMETERS, global uchar *scratch)
{
    local uint words[CHUNK_SIZE / 4 + 2]; /* with one from either neighbour */
    local uint order_room[CHUNK_SIZE / 2];
    local uint4 bin_room[256 / 4];
    local uint shifts[MAX_TILES];
    local ushort *order = (local ushort *)order_room;
    local uint *bins = (local uint *)bin_room;

    const uint chunks = (slice.size + CHUNK_SIZE - 1) / CHUNK_SIZE;
    const sorting s = sorting_at(slice, jobs, scratch, get_group_id(0) / chunks);
    const uint first = get_group_id(0) % chunks * CHUNK_SIZE;
    const uint count = min(sub_sat(s.t.size, first), CHUNK_SIZE);
    /* Work-items would queue for the counters of a few tiles, so each tile has several. */
    const uint bins_in_a_tile = MAX_TILES / s.tiles;
    const uint bin_count = bins_in_a_tile * s.tiles;
    FOR_GROUP (i, CHUNK_SIZE / 4 + 2)
        words[i] = first + i ? text_word(s.t, first / 4 + i - 1) : 0;
    FOR_GROUP (i, 256)
        bins[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_GROUP (i, count)
        atomic_inc(bins +
                   mul_hi(funnel_left(words[i / 4 + 1], words[i / 4 + 2], i % 4 * 8), bin_count));
    barrier(CLK_LOCAL_MEM_FENCE);
    scan(bin_room, 256 / 4, order_room);
    FOR_GROUP (tile, s.tiles) {
        const uint start = bins[tile * bins_in_a_tile];
        const uint size = bins[(tile + 1) * bins_in_a_tile] - start;
        const uint taken = atomic_add(s.counts + tile, size);
        shifts[tile] = taken - start;
        if (taken + size > TILE_ROOM)
            atomic_or(s.counts + MAX_TILES, 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP (i, count)
        order[atomic_inc(bins + mul_hi(funnel_left(words[i / 4 + 1], words[i / 4 + 2], i % 4 * 8),
                                       bin_count))] = i;
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_GROUP (i, count) {
        const uint before = order[i] + 3;
        const ulong bytes = upsample(words[before / 4], words[before / 4 + 1]) << before % 4 * 8;
        const uint key = bytes >> 24;
        const uint tile = mul_hi(key, s.tiles);
        const uint place = shifts[tile] + i;
        if (place < TILE_ROOM) {
            s.entries[tile * TILE_ROOM + place] = (key * s.tiles & ~255U) | (uint)(bytes >> 56);
            s.positions[tile * TILE_ROOM + place] = first + before - 3;
        }
    }
}

/* What of an entry orders it within its bucket, and then its place in the tile. */
uint tag_of(const uint entry, const uint place)
{
    return entry >> 8 << PLACE_BITS | place;
}

__attribute__((noinline)) uint rank_among_ties(const text t, global const uint *positions,
                                               local const uint *tags, const uint start,
                                               const uint end, const uint own)
{
    const uint mask = (1 << PLACE_BITS) - 1;
    uint rank = start;
    for (uint i = start; i < end; i++) {
        if ((tags[i] ^ own) > mask)
            rank += tags[i] < own;
        else if (tags[i] != own)
            rank += suffix_precedes(t, positions[tags[i] & mask], positions[own & mask]);
    }
    return rank;
}

#define FOR_OWN(i, place, count) \
    _Pragma("unroll") for (uint i = 0, place = get_local_id(0); i < PER_ITEM; \
                           i++, place += GROUP_SIZE) if (place < (count))

/* One work-group for each tile of each text. Each work-item keeps its suffixes in registers. */
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
sort_tiles(SLICE_PARAMETERS, global uchar *scratch, global uchar *messages)
{
    local uint tags[TILE_ROOM];
    local uint4 bucket_room[BUCKETS / 4 + 1];
    local uint offset;
    local uint *ends = (local uint *)(bucket_room + 1); /* the one before the first stays 0 */

    const uint index = get_group_id(0) / TILES_FOR(slice.size);
    const uint tile = get_group_id(0) % TILES_FOR(slice.size);
    const sorting s = sorting_at(slice, jobs, scratch, index);
    const uint count = s.counts[MAX_TILES] ? 0 : s.counts[tile];
    global const uint *positions = s.positions + tile * TILE_ROOM;
    uint own[PER_ITEM];
    FOR_OWN (i, place, count)
        own[i] = s.entries[tile * TILE_ROOM + place];
    FOR_GROUP (i, BUCKETS / 4 + 1)
        bucket_room[i] = 0;
    if (get_local_id(0) == 0)
        offset = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_GROUP (i, tile)
        atomic_add(&offset, s.counts[i]);
    FOR_OWN (i, place, count)
        atomic_inc(ends + (own[i] >> (32 - BUCKET_BITS)));
    barrier(CLK_LOCAL_MEM_FENCE);
    scan(bucket_room + 1, BUCKETS / 4, tags);
    FOR_OWN (i, place, count)
        tags[atomic_inc(ends + (own[i] >> (32 - BUCKET_BITS)))] = tag_of(own[i], place);
    barrier(CLK_LOCAL_MEM_FENCE);

    FOR_OWN (i, place, count) {
        local const uint *bucket = ends + (own[i] >> (32 - BUCKET_BITS));
        const uint start = bucket[-1], end = bucket[0];
        const uint least = tag_of(own[i], 0);
        uint rank = start, alike = 0;
#pragma unroll 1
        for (uint other = start; other < end; other++) {
            rank += tags[other] < least;
            alike += tags[other] - least < 1 << PLACE_BITS;
        }
        if (alike > 1)
            rank = rank_among_ties(s.t, positions, tags, start, end, least | place);
        own[i] = rank << 8 | (own[i] & 255);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_OWN (i, place, count)
        tags[own[i] >> 8] = VERSION == 1 ? own[i] : positions[place];
    barrier(CLK_LOCAL_MEM_FENCE);
    global uchar *message = message_at(slice, jobs, messages, index);
    FOR_GROUP (i, count)
        put_result(message, offset + i, tags[i]);
}

/* One work-group for each text ends its message, and sorts it if the tiles could not. */
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
finish_messages(SLICE_PARAMETERS, global uchar *scratch, global uchar *messages)
{
    const sorting s = sorting_at(slice, jobs, scratch, get_group_id(0));
    global uchar *message = message_at(slice, jobs, messages, get_group_id(0));
    if (VERSION == 1 && get_local_id(0) == 0)
        message[0] = s.t.bytes[s.t.size - 1];
    const uint count = s.counts[MAX_TILES] ? s.t.size : 0;
    global uint *list = s.entries, *merged = s.positions;
    FOR_GROUP (i, count)
        list[i] = i;
    for (uint width = 1; width < count; width *= 2) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        FOR_GROUP (i, count)
            merged[merged_place(&s, list, count, width, i)] = list[i];
        global uint *const spent = list;
        list = merged;
        merged = spent;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    FOR_GROUP (i, count)
        put_result(message, i, VERSION == 2 ? list[i] : list[i] ? s.t.bytes[list[i] - 1] : 0);
}

#endif
