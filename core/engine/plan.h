/* Deciding which hasher runs on which device. */
#ifndef HASHRACK_ENGINE_PLAN_H
#define HASHRACK_ENGINE_PLAN_H

#include "engine/algorithm.h"
#include "engine/engine.h"

typedef struct candidate {
    hr_candidate shown;
    hasher *plugin;
    const device *target;
    int64_t priority;
    bool eligible; /* chosen, or next in line for its device */
} candidate;

struct hr_plan {
    arena pool;
    candidate *candidates; /* the most preferred first */
    size_t count;
};

/* Listing a driver's devices takes time, so a plan can leave those hashers for later. */
enum {
    PLAN_NATIVE = 1,
    PLAN_LISTED = 2,
    PLAN_ALL = PLAN_NATIVE | PLAN_LISTED
};

/* `wanted` may be NULL. */
hr_status plan_build(hr_engine *engine, const hr_selection *selection, const algorithm *wanted,
                     uint32_t scope, hr_plan **out, hr_error *err);

/* Reads a caller's selection, which may be NULL, and refuses an empty list in it. */
hr_status selection_read(const hr_selection *given, hr_selection *out, hr_error *err);

/* Says why a plan chose nothing. */
hr_status plan_explain_nothing(const hr_plan *plan, const algorithm *wanted, hr_error *err);

#endif
