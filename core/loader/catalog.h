/* The plugins found in a series of directories, and the files refused there. */
#ifndef HASHRACK_LOADER_CATALOG_H
#define HASHRACK_LOADER_CATALOG_H

#include "loader/hasher.h"

#define MAX_HASHERS 256

typedef struct catalog {
    /* Set these three before the first scan, and zero the rest. */
    hasher_rules rules;
    const char *reference_name;
    const char *bundled_dir; /* without symbolic links, or NULL */

    arena pool;
    hasher *hashers[MAX_HASHERS]; /* in order of name */
    size_t hasher_count;
    hr_refusal *refusals;
    size_t refusal_count;
    struct scanned_directory *scanned;
} catalog;

/* The first hasher of a name wins, except that the reference in the bundled directory always
 * does. A directory that cannot be read is HR_BAD_INPUT; a bad file in it is only a refusal. */
hr_status catalog_scan(catalog *plugins, const char *directory, hr_error *err);

/* One file, by any name. */
hr_status catalog_add(catalog *plugins, const char *path, hr_error *err);

/* An unknown name is answered with those that exist. */
hr_status catalog_require(const catalog *plugins, word name, hasher **out, hr_error *err);

void catalog_free(catalog *plugins);

#endif
