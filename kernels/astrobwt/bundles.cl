/* v3's sort, first half: from the text to bundles.
 *
 * The text's rows come in runs of nearly equal ones. Within a run, the suffixes of a column are in
 * the order of their first four bytes, and then of the suffixes four columns on. So one sweep from
 * right to left orders them all, with work only where the rows differ. Those of a run and a column
 * that share four bytes form a bundle: already sorted, and a single thing to sort from then on.
 * How the rows are cut into runs affects the speed alone. */
#if VERSION == 3

#define BUCKETS (1U << BUCKET_BITS)
#define ROW_WORDS (V3_ROW_SIZE / 4)
#define MAX_RUN 128

/* A bundle is its four bytes, and then its column, where its rows are listed, and their number. */
#define BUNDLE(prefix, column, listed_column, slot, size) \
    (uint2)(prefix, (column) << 24 | (listed_column) << 16 | (slot) << 7 | ((size)-1))
#define BUNDLE_COLUMN(bundle) ((bundle).s1 >> 24)
#define BUNDLE_ROWS(bundle) (((bundle).s1 >> 16 & 255) * V3_MAX_ROWS + ((bundle).s1 >> 7 & 511))
#define BUNDLE_SIZE(bundle) (((bundle).s1 & 127) + 1)
#define BUNDLE_BUCKET(bundle) ((bundle).s0 >> (32 - BUCKET_BITS))

/* A row during the sweep. */
typedef struct cursor {
    uint word, next_word;
    uint rank; /* within its run, of the suffix at `next_word` */
} cursor;

typedef struct sorter {
    uint4 bundle_counts[BUCKETS / 4 + 1]; /* for each bucket, after one that stays 0 */
    uint4 suffix_counts[BUCKETS / 4 + 1];
    ulong changes[V3_MAX_ROWS]; /* a bit for each word that differs from the row before */
    cursor cursors[2][V3_MAX_ROWS];
    ushort run_starts[V3_MAX_ROWS];
    uint spare[SCAN_SPARE];
    uint bundle_count, tied_count, largest_tie;
} sorter;

#define BUCKET(counts, bucket) ((local uint *)((counts) + 1) + (bucket))

typedef struct sorting {
    text t;
    uint rows;
    local sorter *shared;
    global uint2 *bundles;
    global ushort *listed_rows; /* for each column where a run's order may change, that order */
} sorting;

/* What a work-item knows of one of its rows. */
typedef struct own_row {
    ulong changes; /* anywhere in its run */
    uint start, end;
    uint listed_column;
    uint coming_word;
} own_row;

#define OWN_ROWS ((V3_MAX_ROWS + GROUP_SIZE - 1) / GROUP_SIZE)
#define FOR_OWN_ROWS(i, row, s) \
    _Pragma("unroll") for (uint i = 0, row = get_local_id(0); i < OWN_ROWS; \
                           i++, row += GROUP_SIZE) if (row < (s)->rows)

bool starts_a_run(const sorting *s, const uint row)
{
    return popcount(s->shared->changes[row]) > ROW_WORDS / 2;
}

/* The last row may be cut short, so it stays alone. */
void find_runs(const sorting *s)
{
    FOR_GROUP (row, s->rows) {
        const bool compared = row > 0 && row + 1 < s->rows;
        global const uint4 *words = (global const uint4 *)s->t.bytes + row * (ROW_WORDS / 4);
        ulong changes = compared ? 0 : ULONG_MAX;
        for (int i = 0; compared && i < ROW_WORDS / 4; i++) {
            const int4 bits = (words[i] != words[i - (int)ROW_WORDS / 4]) & (int4)(1, 2, 4, 8);
            changes |= (ulong)(bits.s0 | bits.s1 | bits.s2 | bits.s3) << 4 * i;
        }
        s->shared->changes[row] = changes;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_GROUP (row, s->rows) {
        uint start = row;
        while (!starts_a_run(s, start))
            start--;
        s->shared->run_starts[row] = row - (row - start) % MAX_RUN;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

/* Begins a row's sweep with the order of the rows that follow those of its run. */
own_row begin_row(const sorting *s, const uint row)
{
    own_row own = {0, s->shared->run_starts[row]};
    for (own.end = own.start + 1; own.end < s->rows && s->shared->run_starts[own.end] == own.start;
         own.end++)
        own.changes |= s->shared->changes[own.end];
    const uint alike = 4 * (63 - clz((own.changes & -own.changes) | (ulong)!own.changes << 63));
    uint rank = 0;
    for (uint other = own.start; other < own.end; other++) {
        const uint skipped = V3_ROW_SIZE + (max(row, other) + 1 < own.end ? alike : 0);
        rank += other != row &&
                suffix_precedes(s->t, other * V3_ROW_SIZE + skipped, row * V3_ROW_SIZE + skipped);
    }
    const uint last = row * ROW_WORDS + ROW_WORDS - 1;
    const cursor first = {text_word(s->t, last), text_word(s->t, last + 1), rank};
    s->shared->cursors[(ROW_WORDS - 1) % 2][row] = first;
    own.coming_word = text_word(s->t, last - 1);
    return own;
}

void add_bundle(const sorting *s, const uint2 bundle)
{
    s->bundles[atomic_inc(&s->shared->bundle_count)] = bundle;
    atomic_inc(BUCKET(s->shared->bundle_counts, BUNDLE_BUCKET(bundle)));
    atomic_add(BUCKET(s->shared->suffix_counts, BUNDLE_BUCKET(bundle)), BUNDLE_SIZE(bundle));
}

/* A tally counts the run's suffixes that start with less, with the same, and with the same but come
 * earlier. */
#define LESS 1
#define SAME (1 << 8)
#define EARLIER (1 << 16)

void sweep_word(const sorting *s, own_row *own, const uint row, const uint word)
{
    local const cursor *cursors = s->shared->cursors[word % 2];
    const cursor at = cursors[row];
    const uint later_word = word > 1 ? text_word(s->t, row * ROW_WORDS + word - 2) : 0;
    const bool changes = word == ROW_WORDS - 1 || (own->changes >> word & 3);
    uint prefixes[4], tallies[4];
#pragma unroll
    for (uint i = 0; i < 4; i++) {
        prefixes[i] = funnel_left(at.word, at.next_word, 8 * i);
        tallies[i] = changes ? 0 : (own->end - own->start) * SAME + at.rank * EARLIER;
    }
#pragma unroll 1
    for (uint other = changes ? own->start : own->end; other < own->end; other++) {
        const cursor theirs = cursors[other];
        const uint if_same = theirs.rank < at.rank ? SAME + EARLIER : SAME;
#pragma unroll
        for (uint i = 0; i < 4; i++) {
            const uint prefix = funnel_left(theirs.word, theirs.next_word, 8 * i);
            tallies[i] += prefix == prefixes[i] ? if_same : prefix < prefixes[i];
        }
    }
#pragma unroll
    for (uint i = 0; i < 4; i++) {
        const uint column = 4 * word + i;
        const uint slot = own->start + tallies[i] % SAME + tallies[i] / EARLIER;
        if (changes)
            s->listed_rows[column * V3_MAX_ROWS + slot] = row;
        if (tallies[i] < EARLIER && row * V3_ROW_SIZE + column < s->t.size)
            add_bundle(s, BUNDLE(prefixes[i], column, changes ? column : own->listed_column, slot,
                                 tallies[i] / SAME));
    }
    own->listed_column = changes ? 4 * word : own->listed_column;
    const cursor next = {own->coming_word, at.word, tallies[0] % SAME + tallies[0] / EARLIER};
    s->shared->cursors[(word + 1) % 2][row] = next;
    own->coming_word = later_word;
}

/* Fills `bundles`, in no order, and counts them and their suffixes by bucket. */
void make_bundles(const sorting *s)
{
    find_runs(s);
    own_row own[OWN_ROWS];
    FOR_OWN_ROWS (i, row, s)
        own[i] = begin_row(s, row);
    for (uint word = ROW_WORDS; word-- > 0;) {
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_OWN_ROWS (i, row, s)
            sweep_word(s, own + i, row, word);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#endif
