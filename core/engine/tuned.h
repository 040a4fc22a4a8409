/* Tuned values in the cache: a file for each hasher, device and algorithm. */
#ifndef HASHRACK_ENGINE_TUNED_H
#define HASHRACK_ENGINE_TUNED_H

#include "engine/algorithm.h"
#include "engine/settings.h"

#define TUNED_SIZE 1024

/* False if there are none for this very driver, device and version. */
bool tuned_read(const hasher *plugin, const device *target, const algorithm *wanted,
                char values[TUNED_SIZE]);

/* Sets the options in "OPTION=VALUE,...", which may be NULL, except those that are configured. */
hr_status tuned_apply(const hasher *plugin, const char *values, hasher_settings *settings,
                      hr_error *err);

#endif
