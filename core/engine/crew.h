/* A crew: units, whose workers share a queue of jobs under one lock. */
#ifndef HASHRACK_ENGINE_CREW_H
#define HASHRACK_ENGINE_CREW_H

#include "engine/unit.h"

typedef struct crew {
    const logger *log;
    pthread_mutex_t lock;
    pthread_cond_t for_workers; /* there may be work, or a unit's state has changed */
    pthread_cond_t for_callers; /* a range has ended, or a unit's state has changed */
    hr_shape shape;             /* that units must agree with; the first sets it if its size is 0 */
    unit *units;                /* only ever grows, at the end */
    job *jobs;                  /* in order of arrival */
    bool has_reserve;           /* more units may come, so jobs wait even when none runs */
    hr_cancel closing;
} crew;

void crew_open(crew *team, const logger *log);

/* Stops every unit and waits for it. No job may be running. */
void crew_close(crew *team);

/* Starts a unit in the background. */
hr_status crew_add(crew *team, const unit_settings *settings, unit **out, hr_error *err);

/* Waits until a unit runs, or returns why it does not. */
hr_status crew_await_start(crew *team, const unit *member, const hr_cancel *cancel, hr_error *err);

void crew_submit(crew *team, job *work);

/* Stops the job, waits for its workers, and frees its ranges. */
void crew_withdraw(crew *team, job *work);

/* Hashes tasks that share their key if it is costly, trusting what comes back. */
hr_status crew_hash(crew *team, const hash_task *tasks, uint64_t count, const hr_cancel *cancel,
                    hr_error *err);

/* ---- With the lock held ---- */

/* Waits until the job is over or, with `first_only`, job_finished_range has one. */
hr_status crew_await(crew *team, job *work, bool first_only, hr_error *err);

/* Takes a unit out of service, as HR_STATE_WRONG if the status is HR_WRONG. */
void crew_retire(crew *team, unit *member, hr_status status, const hr_error *why);

void crew_notify(crew *team);
bool unit_accepts(const unit *member, const job *work);
bool crew_has_work(crew *team, job *work);

#endif
