/* What the configuration's entries mean. */
#ifndef HASHRACK_ENGINE_SETTINGS_H
#define HASHRACK_ENGINE_SETTINGS_H

#include "config/config.h"
#include "loader/catalog.h"
#include "loader/value.h"

#define MAX_WORKERS 1024

/* The [hashrack] section. */
typedef struct own_settings {
    const config_entry *plugin_dirs; /* or NULL */
    const char *reference;
    uint32_t threads; /* 0 for every usable core */
    uint32_t verify;
    uint32_t keys_kept;
    uint32_t hang_seconds;
    uint32_t restarts_per_hour;
} own_settings;

hr_status settings_read_own(const config *file, own_settings *out, hr_error *err);

/* Checks every entry against the hashers that were found. */
hr_status settings_check(const config *file, const catalog *plugins, hr_error *err);

typedef struct hasher_settings {
    bool enabled;
    const char *devices; /* NULL for all */
    int64_t priority;
    value_list options;
    uint32_t configured; /* a bit for each option that an entry sets */
} hasher_settings;

/* With no device, sections for one are left out. Free the options even after a failure. */
hr_status settings_for(const config *file, const hasher *plugin, const device *target,
                       hasher_settings *out, hr_error *err);

/* Whether a section for one device may enable a hasher that is otherwise disabled. */
bool settings_enable_a_device(const config *file, const hasher *plugin);

/* Warns of sections and filters that match none of a started hasher's devices. */
void settings_warn_of_absent_devices(const config *file, const hasher *plugin);

#endif
