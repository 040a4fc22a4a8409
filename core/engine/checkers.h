/* Having one hasher's results recomputed by another, on the CPU. Thread-safe. */
#ifndef HASHRACK_ENGINE_CHECKERS_H
#define HASHRACK_ENGINE_CHECKERS_H

#include "engine/crew.h"

typedef struct checkers {
    unit_settings common; /* all but the hasher and its device */
    const hr_shape *shape;
    struct checker *list; /* the most preferred first; each is started when first needed */
    size_t count;
    pthread_mutex_t lock;
    double opened_at;
    double sampling_seconds;
    double last_sample_seconds;
    uint64_t samples;
} checkers;

/* `shape` is read only when something is checked. Close them even after a failure. */
hr_status checkers_open(checkers *judges, hr_engine *engine, const algorithm *wanted,
                        const hr_shape *shape, uint32_t cores, hr_error *err);
void checkers_close(checkers *judges);

bool checkers_cover(const checkers *judges, const hasher *producer);

/* Recomputes tasks whose outputs `producer` has filled in, and which share any costly key.
 * HR_WRONG if it erred; HR_UNAVAILABLE if nothing can tell. */
hr_status checkers_check(checkers *judges, const hasher *producer, const hash_task *tasks,
                         uint64_t count, const hr_cancel *cancel, hr_error *err);

/* Picks one of `count` results at random, unless sampling has had its share of the CPU. */
bool checkers_pick_sample(checkers *judges, uint64_t count, bool regardless, uint64_t *index);
void checkers_charge_sample(checkers *judges, double seconds);

/* What the latest sample took; 0 until that is known. */
double checkers_seconds_for_one(checkers *judges);
bool checkers_are_quick(checkers *judges);

#endif
