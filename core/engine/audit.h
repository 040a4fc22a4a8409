/* Exposing a device that claims work it does not do: every range is searched for a target easy
 * enough to expect a few hits, and too few of them for too long is proof. Under the crew's lock. */
#ifndef HASHRACK_ENGINE_AUDIT_H
#define HASHRACK_ENGINE_AUDIT_H

#include "engine/unit.h"

/* The most nonces in a range, so that its hits fit in memory. */
uint64_t audit_range_limit(const job *work);

/* Sets the target and the room for hits of a range that `member` is about to search. */
void audit_set_target(const unit *member, const job *work, range *part);

/* Weighs a finished range. HR_WRONG if the unit has had too few hits. */
hr_status audit_weigh(unit *member, const findings *found, hr_error *err);

#endif
