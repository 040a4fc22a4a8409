/* Checking a unit against known answers before it is given work. */
#ifndef HASHRACK_ENGINE_PROOF_H
#define HASHRACK_ENGINE_PROOF_H

#include "engine/unit.h"

/* Whether a hasher, or the description that prevails, has an answer for these parameters. */
bool proof_has_answer(const algorithm *wanted, const hasher *plugin);

/* Runs every answer that fits, through `hash` and `search`. It runs none where a key is costly
 * and another hasher can check real work instead. A wrong answer is HR_WRONG. */
hr_status proof_run(worker *hand, bool *proven, hr_error *err);

#endif
