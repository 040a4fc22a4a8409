/* A loaded hasher, and the way to call it.
 *
 * An isolated one has only a copy of its declaration here, whose functions must not be called: a
 * proxy stands in for it on each device. */
#ifndef HASHRACK_LOADER_HASHER_H
#define HASHRACK_LOADER_HASHER_H

#include "base/arena.h"
#include "base/log.h"
#include "loader/device.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>

/* From a proxy: its child has gone, and the work is to be done again. */
#define HR_LOST ((hr_status)100)
#define OVERRUN_MESSAGE "it wrote past the end of the room for its "

static inline bool status_is_known(hr_status status)
{
    return status >= HR_OK && status <= HR_WRONG;
}

typedef struct hasher_rules {
    const logger *log;
    const char *cache_root;   /* or NULL */
    const char *host_program; /* NULL to run plugins in this process */
    double hang_seconds;      /* 0 for no limit */
} hasher_rules;

typedef struct hasher {
    hr_hasher table;
    void *instance;
    hr_hasher_info info;
    const logger *log;
    const hasher_rules *rules;
    bool is_proxy;
    arena pool;
    const char *path;
    struct stat file;
    const char *directory;
    char *cache_dir;

    atomic_bool sections_checked; /* so that the configuration is faulted only once */

    pthread_mutex_t start_lock;
    bool started;
    bool initialised;
    struct child *spare; /* that listed the devices, for the first that is opened */
    /* Constant once hasher_start has returned. */
    hr_status start_status;
    hr_error start_error;
    device *devices;
    uint32_t device_count;
} hasher;

/* `rules` must outlive the hasher. */
hr_status hasher_load(const char *path, const hasher_rules *rules, hasher **out, hr_error *err);
void hasher_unload(hasher *plugin);

/* Initialises the plugin and lists its devices, the first time. Having none is a failure. */
hr_status hasher_start(hasher *plugin, hr_error *err);

/* A child in which it is started, and has `target` at the same index. */
hr_status hasher_start_child(const hr_call *call, hasher *plugin, const device *target,
                             const hr_cancel *stop, struct child **out);

bool hasher_file_is_unchanged(const hasher *plugin);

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
