/* A loaded hasher, and the way to call it.
 *
 * The engine reaches a plugin only through `table` and `instance`. A proxy for a child process
 * fills in those two with its own functions and state, and nothing above this changes. */
#ifndef HASHRACK_LOADER_HASHER_H
#define HASHRACK_LOADER_HASHER_H

#include "base/arena.h"
#include "base/log.h"
#include "loader/device.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct hasher {
    hr_hasher table;
    void *instance;
    hr_hasher_info info;
    const logger *log;
    arena pool;
    const char *directory;
    char *cache_dir;

    atomic_bool sections_checked; /* so that the configuration is faulted only once */

    pthread_mutex_t start_lock;
    bool started;
    bool initialised;
    /* Constant once hasher_start has returned. */
    hr_status start_status;
    hr_error start_error;
    device *devices;
    uint32_t device_count;
} hasher;

/* `cache_root` may be NULL. `log` must outlive the hasher. */
hr_status hasher_load(const char *path, const char *cache_root, const logger *log, hasher **out,
                      hr_error *err);
void hasher_unload(hasher *plugin);

/* Initialises the plugin and lists its devices, the first time. Having none is a failure. */
hr_status hasher_start(hasher *plugin, hr_error *err);

/* Whether it runs on the host's own cores, which is known without starting it. */
static inline bool hasher_is_native(const hasher *plugin)
{
    return !plugin->table.list_devices;
}

/* The host's side of one call. */
typedef struct plugin_call {
    hr_call abi;
    const hasher *plugin;
    const hr_cancel *cancel;
    char message[sizeof(hr_error)];
} plugin_call;

const hr_call *call_begin(plugin_call *call, const hasher *plugin, const hr_cancel *cancel);

/* Turns what the plugin returned into a status that we know and a message that is safe to show. */
hr_status call_end(plugin_call *call, hr_status status, hr_error *err);

#endif
