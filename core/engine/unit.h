/* A unit: one hasher, open on one device for one algorithm. */
#ifndef HASHRACK_ENGINE_UNIT_H
#define HASHRACK_ENGINE_UNIT_H

#include "engine/algorithm.h"
#include "engine/engine.h"
#include "engine/fitting.h"
#include "engine/job.h"
#include "engine/key_cache.h"

typedef struct unit_settings {
    const hr_engine *engine;
    hasher *plugin;
    const device *target;
    const algorithm *wanted;
    uint32_t cores;
    bool has_checker; /* so that it may prove itself on real work */
    bool never_restarts;
    const char *trial; /* in place of the tuned values, unless NULL */
} unit_settings;

typedef struct worker {
    struct unit *owner;
    pthread_t thread;
    uint32_t index;
    void *handle;
    cached_key *key; /* pinned while it is in use */
    double rates[2]; /* in hashes a second, of hashing and of searching; under the crew's lock */
    fitting fit;
    uint8_t *scratch; /* for laying out a batch */
    size_t scratch_size;
    bool must_prove; /* itself again, as after a restart */
} worker;

typedef struct unit {
    unit_settings settings;
    struct crew *team;
    pthread_t leader;
    hr_cancel stop;

    /* Constant once it is running. */
    hasher *callee; /* the hasher itself, or its proxy */
    const plugin_algorithm *own;
    uint64_t host_memory_bytes; /* that were free before it was opened */
    hr_open_result opened;      /* with every default filled in */
    hr_shape shape;
    worker *workers;
    key_cache keys;

    /* Under the crew's lock. */
    struct unit *next;
    hr_device_report report;
    hr_status failure;
    hr_error why;
    uint32_t ready_workers;
    bool proven;
    atomic_bool has_lost_checker;
    double audited_hits; /* expected so far */
    double suspicion;
} unit;

hr_status unit_open(unit *member, hr_error *err);

/* Fails if closing was the end of its process. */
hr_status unit_close(unit *member, hr_error *err);

/* Opens and closes a hasher, to learn what shape the parameters give. */
hr_status unit_describe(const unit_settings *settings, hr_shape *shape, hr_error *err);

hr_status worker_open(worker *hand, hr_error *err);
void worker_close(worker *hand);

/* Where keys are prepared, makes `key` the worker's own, which may take long. */
hr_status worker_hold_key(worker *hand, hr_bytes key, uint64_t expected_hashes, hr_error *err);
bool worker_holds_key(const worker *hand, hr_bytes key);
void worker_drop_key(worker *hand);

#endif
