/* An exact suffix sort that is quick on AstroBWT v3's text.
 *
 * The text's rows come in runs of nearly equal ones. The suffixes of one run and column that share
 * three bytes form a bundle. A sweep of each run puts every bundle in order, with work only where
 * rows differ. Then bundles are sorted by those bytes, and the few that tie are merged in full.
 * How the rows fall into runs affects the speed alone. */
#ifndef HASHRACK_CPU_ASTROBWT_SORT_H
#define HASHRACK_CPU_ASTROBWT_SORT_H

#include "astrobwt/spec.h"
#include "support.h"
#include "words.h"

#include <stdalign.h>

/* Arrays are read and written in whole vectors, and so past their ends. */
#define SORT_SLACK 64
#define PREFIX_BYTES 3

/* From the top, a bundle has its three bytes, where its rows are listed, their number, and its
 * column. */
#define BUNDLE_PREFIX_SHIFT 40
#define BUNDLE_LIST_SHIFT 16
#define BUNDLE_SIZE_SHIFT 8

typedef struct sorter {
    alignas(64) uint8_t text[V3_MAX_SIZE + V3_ROW_SIZE];
    uint32_t size;
    uint32_t bundle_count;
    uint32_t listed_count;
    uint32_t lists[V3_MAX_SIZE + SORT_SLACK]; /* of rows, each given by its first position */
    uint64_t bundles[V3_MAX_SIZE + SORT_SLACK];
    uint64_t spare[V3_MAX_SIZE + SORT_SLACK];
} sorter;

/* Of the sorter's text and size. `suffixes` needs SORT_SLACK entries to spare. */
void sort_suffixes(sorter *work, uint32_t *suffixes);

/* The first half of that. It needs zeros after the text. */
void sort_make_bundles(sorter *work);

static inline uint64_t sort_key_at(const uint8_t *bytes)
{
    return __builtin_bswap64(load64(bytes));
}

static inline bool suffix_precedes(const sorter *work, uint32_t a, uint32_t b)
{
    const uint64_t keys[] = {sort_key_at(work->text + a), sort_key_at(work->text + b)};
    if (__builtin_expect(keys[0] != keys[1], true))
        return keys[0] < keys[1];
    const int order = memcmp(work->text + a, work->text + b, work->size - max_u64(a, b));
    return order ? order < 0 : a > b;
}

#endif
