/* A session: one algorithm on a choice of devices. */
#ifndef HASHRACK_ENGINE_SESSION_H
#define HASHRACK_ENGINE_SESSION_H

#include "engine/checkers.h"

struct hr_session {
    hr_engine *engine;
    algorithm wanted;
    hr_shape shape; /* narrowed to the lengths that the first units take */
    uint32_t threads;
    uint32_t verify;
    char *trial;
    crew team;
    checkers judges;

    pthread_t reserve;
    bool has_reserve_thread;
    bool starting_reserve; /* under the crew's lock */
};

/* Starts the units that a selection asks for, or leaves those behind drivers until needed. */
hr_status session_muster(hr_session *session, const hr_selection *selection,
                         const hr_cancel *cancel, hr_error *err);

/* Recomputes some of a unit's results. If they are right the unit is proven; if they are wrong,
 * or it is unproven and cannot be checked, it is retired and the status is HR_WRONG. */
hr_status session_check(hr_session *session, unit *producer, const hash_task *tasks, uint64_t count,
                        const hr_cancel *cancel, bool *verified, hr_error *err);

/* The same for one of `tasks`, picked at random, if there is time for it or the unit is unproven.
 * `picked` is `count` if none was verified. */
hr_status session_sample(hr_session *session, unit *producer, const hash_task *tasks,
                         uint64_t count, const hr_cancel *cancel, uint64_t *picked, hr_error *err);

#endif
