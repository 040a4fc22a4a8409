/* A worker's calls to `hash` and `search`, and the checks on what comes back. */
#ifndef HASHRACK_ENGINE_CALLS_H
#define HASHRACK_ENGINE_CALLS_H

#include "engine/unit.h"

/* Any number of tasks, in as many calls as the hasher's limits need. */
hr_status worker_hash(worker *hand, const hash_task *tasks, uint64_t count, const hr_cancel *cancel,
                      hr_error *err);

/* Searches `count` nonces from `search`'s number `first`, for `found`'s target and with its
 * capacity. A result that cannot be right is HR_WRONG. Free the hits even after a failure. */
hr_status worker_search(worker *hand, const hr_search_request *search, uint64_t first,
                        uint64_t count, const hr_cancel *cancel, findings *found, hr_error *err);

#endif
