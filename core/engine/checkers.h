/* Having one hasher's results recomputed by another, on the CPU. Thread-safe. */
#ifndef HASHRACK_ENGINE_CHECKERS_H
#define HASHRACK_ENGINE_CHECKERS_H

#include "engine/crew.h"
#include "engine/sampling.h"

typedef struct checkers {
    unit_settings common; /* all but the hasher and its device */
    const hr_shape *shape;
    struct checker *list; /* the most preferred first; each is started when first needed */
    size_t count;
    pthread_mutex_t lock;
    sampling budget;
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

/* False if sampling has had its share of the CPU. A sample that is begun must be ended. */
bool checkers_begin_sample(checkers *judges, double now, bool regardless);
void checkers_end_sample(checkers *judges, double began_at, bool answered);

/* What the latest sample took; 0 until that is known. */
double checkers_seconds_for_one(checkers *judges);
bool checkers_are_quick(checkers *judges);

#endif
