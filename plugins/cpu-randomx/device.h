/* cpu-randomx's open device. Its memory outlives keys: they take turns with the one dataset, and
 * with a few rooms for caches. */
#ifndef HASHRACK_CPU_RANDOMX_DEVICE_H
#define HASHRACK_CPU_RANDOMX_DEVICE_H

#include "cpu/lifecycle.h"
#include "hash.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    OPTION_MODE = CPU_OPTION_COUNT,
    OPTION_INTERLEAVE,
    OPTION_LIGHT_INTERLEAVE
};

enum {
    MAX_CACHES = 64,
    MAX_COPIES = 16
};

typedef struct device_key {
    struct rx_device *device;
    uint8_t bytes[RX_MAX_KEY_SIZE];
    uint64_t size;
    item_maker maker;
    /* Under the device's lock. */
    bool is_promised;          /* enough work, but has not had the dataset yet */
    uint64_t credit;           /* its light hashes, less those that the dataset served meanwhile */
    uint64_t fast_hashes_seen; /* the device's, when the credit was last counted */
} device_key;

/* Who has some memory. */
typedef struct tenancy {
    const device_key *owner;
    uint32_t users;
    bool ready;
} tenancy;

typedef struct cache_room {
    pages memory;
    tenancy held;
    uint64_t last_used;
} cache_room;

typedef struct builder {
    struct rx_device *device;
    uint32_t index;
    pthread_t thread;
} builder;

typedef struct dataset_room {
    struct {
        pages memory;
        hwloc_obj_t node;
    } copies[MAX_COPIES];
    uint32_t copy_count; /* 0 where there is only light mode */
    tenancy held;
    bool announced;
    cache_room *source; /* while it is being built */
    builder *builders;  /* one for each core */
    uint32_t started, working;
    atomic_uint next_item;
    atomic_bool abandoned;
} dataset_room;

typedef struct rx_device {
    cpu_context opened;
    const rx_variant *variant;
    uint32_t mode;
    bool compiles;
    uint32_t fast_lanes, light_lanes;
    uint64_t available_bytes, fast_bytes; /* what it has, and what fast mode needs */

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    cache_room caches[MAX_CACHES];
    uint32_t cache_count;
    dataset_room dataset;
    uint64_t uses;
    uint64_t fast_hashes;
} rx_device;

/* Chooses the workers and their lanes, and maps the dataset if it fits. */
hr_status rx_plan_memory(const hr_call *call, const hr_open_request *request, rx_device *device,
                         hr_open_result *result);
void rx_free_memory(rx_device *device);

hr_status rx_prepare(const hr_call *call, const hr_prepare_request *request,
                     hr_prepare_result *result);
void rx_release(const hr_call *call, void *prepared_key);

typedef struct rx_loan {
    rx_source source;
    tenancy *held;
} rx_loan;

/* Lends the best that the key has now. Light `hashes` count towards a dataset. */
hr_status rx_borrow(const hr_call *call, device_key *key, hwloc_obj_t node, uint64_t hashes,
                    rx_loan *loan);
void rx_return(rx_device *device, const rx_loan *loan);

/* Both need the lock. The first takes the dataset for the cache's owner and returns at once; the
 * second ends any build, and lets go of the lock while it waits. */
bool rx_build_start(rx_device *device, cache_room *source);
void rx_build_stop(rx_device *device);

#endif
