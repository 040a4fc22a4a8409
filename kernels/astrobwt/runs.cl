/* v3's sort, second half: from bundles to the suffix array.
 *
 * Bundles are dealt to buckets, ranked there by their four bytes, and unpacked. Where several have
 * the same four, which is so for some 2% of suffixes, theirs are merge-sorted by full comparison.
 */
#if VERSION == 3

/* Until then such a suffix also carries its place in its bundle. */
#define POSITION_BITS 17
#define POSITION(entry) ((entry) & ((1 << POSITION_BITS) - 1))

bool entry_precedes(const sorting *s, const uint a, const uint b)
{
    local const ushort *starts = s->shared->run_starts;
    if ((a ^ b) % V3_ROW_SIZE == 0 &&
        starts[POSITION(a) / V3_ROW_SIZE] == starts[POSITION(b) / V3_ROW_SIZE])
        return a < b;
    return suffix_precedes(s->t, POSITION(a) + 4, POSITION(b) + 4);
}

/* A suffix in a tie: where the tie starts in the array, its size, and the suffix's place in it. */
#define TIED(start, size, place) ((ulong)(start) << 40 | (ulong)(size) << 20 | (place))
#define TIED_START(tied) ((uint)((tied) >> 40))
#define TIED_SIZE(tied) ((uint)((tied) >> 20) & 0xfffff)
#define TIED_PLACE(tied) ((uint)(tied)&0xfffff)

void unpack_bundle(const sorting *s, global const uint2 *dealt, const uint index,
                   global ulong *ties, global uint *suffixes)
{
    const uint2 bundle = dealt[index];
    local const uint *ends = BUCKET(s->shared->bundle_counts, BUNDLE_BUCKET(bundle));
    uint start = *BUCKET(s->shared->suffix_counts, BUNDLE_BUCKET(bundle));
    uint tie_size = 0, place = 0;
    for (uint other = ends[-1]; other < ends[0]; other++) {
        const uint2 theirs = dealt[other];
        const uint tied = theirs.s0 == bundle.s0 ? BUNDLE_SIZE(theirs) : 0;
        start += theirs.s0 < bundle.s0 ? BUNDLE_SIZE(theirs) : 0;
        tie_size += tied;
        place += other < index ? tied : 0;
    }
    const uint size = BUNDLE_SIZE(bundle);
    const uint mark = (tie_size > size) << POSITION_BITS;
    global const ushort *rows = s->listed_rows + BUNDLE_ROWS(bundle);
    for (uint i = 0; i < size; i++)
        suffixes[start + place + i] = rows[i] * V3_ROW_SIZE + BUNDLE_COLUMN(bundle) + i * mark;
    if (mark) {
        ties += atomic_add(&s->shared->tied_count, size);
        atomic_max(&s->shared->largest_tie, tie_size);
        for (uint i = 0; i < size; i++)
            ties[i] = TIED(start, tie_size, place + i);
    }
}

void merge_ties(const sorting *s, global const ulong *ties, global uint *suffixes,
                global uint *spare)
{
    const uint count = s->shared->tied_count;
    global uint *list = suffixes, *merged = spare;
    for (uint width = 1; width < s->shared->largest_tie; width *= 2) {
        FOR_GROUP (i, count) {
            const uint start = TIED_START(ties[i]), place = TIED_PLACE(ties[i]);
            merged[start + merged_place(s, list + start, TIED_SIZE(ties[i]), width, place)] =
                list[start + place];
        }
        global uint *const spent = list;
        list = merged;
        merged = spent;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
    FOR_GROUP (i, count) {
        const uint index = TIED_START(ties[i]) + TIED_PLACE(ties[i]);
        suffixes[index] = POSITION(list[index]);
    }
}

void sort_text(const text t, local sorter *shared, global uint2 *made, global uint *suffixes)
{
    global uint2 *dealt = made + V3_MAX_SIZE;
    const sorting s = {t, (t.size + V3_ROW_SIZE - 1) / V3_ROW_SIZE, shared, made,
                       (global ushort *)(dealt + V3_MAX_SIZE)};
    FOR_GROUP (i, BUCKETS / 4 + 1)
        shared->bundle_counts[i] = shared->suffix_counts[i] = 0;
    if (get_local_id(0) == 0)
        shared->bundle_count = shared->tied_count = shared->largest_tie = 0;
    make_bundles(&s);

    scan(shared->bundle_counts + 1, BUCKETS / 4, shared->spare);
    scan(shared->suffix_counts + 1, BUCKETS / 4, shared->spare);
    const uint count = shared->bundle_count;
    FOR_GROUP (i, count) {
        const uint2 bundle = made[i];
        dealt[atomic_inc(BUCKET(shared->bundle_counts, BUNDLE_BUCKET(bundle)))] = bundle;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    /* Each list is free for another use once it has been read. */
    FOR_GROUP (i, count)
        unpack_bundle(&s, dealt, i, (global ulong *)made, suffixes);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    merge_ties(&s, (global ulong *)made, suffixes, (global uint *)dealt);
}

/* Each work-group has one share of `scratch`, and takes texts from `first` to `end` as it becomes
 * free. The first one's `key`, which v3 has no other use for, counts those taken. */
__attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) kernel void
sort_runs(const uint first, const uint end, global astro_job *jobs, global uchar *scratch,
          global uint *messages)
{
    local sorter shared;
    local uint taken;
    global uchar *own = scratch + get_group_id(0) * RUN_SCRATCH_BYTES;
    for (size_t index = first + get_group_id(0); index < end; index = taken) {
        global uint *message = messages + index * V3_MAX_SIZE;
        FOR_GROUP (i, V3_MAX_SIZE / 16)
            ((global uint4 *)own)[i] = ((global const uint4 *)message)[i];
        barrier(CLK_GLOBAL_MEM_FENCE);
        sort_text((text){own, jobs[index].size}, &shared,
                  (global uint2 *)(own + TEXT_ROOM(V3_MAX_SIZE)), message);
        if (get_local_id(0) == 0)
            taken = first + get_num_groups(0) + atomic_inc(&jobs[first].key);
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
}

#endif
