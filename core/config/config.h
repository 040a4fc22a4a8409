/* hashers.ini and --set, as a list of entries. What they mean is the engine's business. */
#ifndef HASHRACK_CONFIG_CONFIG_H
#define HASHRACK_CONFIG_CONFIG_H

#include "base/arena.h"

#include <hashrack/hashrack.h>

#define CONFIG_OWN_SECTION "hashrack"

typedef struct config_entry {
    struct config_entry *next;
    const char *hasher; /* or CONFIG_OWN_SECTION */
    const char *device; /* NULL unless the section names one */
    const char *key;    /* NULL for the entry that marks a section's header */
    const char *value;
    const char *origin; /* for messages: "FILE:LINE" or "--set ..." */
    bool is_override;
} config_entry;

/* Zeroed, it is empty. */
typedef struct config {
    arena pool;
    config_entry *entries; /* in the order given */
    config_entry *last;
    config_entry *aside; /* an array */
    size_t aside_count;
    const char *directory; /* of the file */
} config;

hr_status config_read(config *settings, const char *path, hr_error *err);

/* Adds "HASHER.OPTION=VALUE". */
hr_status config_override(config *settings, const char *assignment, hr_error *err);

/* Moves the entries of some sections, named in a list, to `aside`. */
hr_status config_set_aside(config *settings, const char *sections, hr_error *err);

void config_free(config *settings);

#endif
