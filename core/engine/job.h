/* A job: numbered hashes, handed out in ranges so that each is done exactly once.
 * Nothing here locks; the crew does. */
#ifndef HASHRACK_ENGINE_JOB_H
#define HASHRACK_ENGINE_JOB_H

#include "base/cancel.h"

/* The most bytes of input, or of output, in one call to `hash`, unless one item is larger. */
#define MAX_BATCH_BYTES (UINT64_C(16) << 20)

typedef struct hash_task {
    hr_bytes input;
    hr_bytes key;
    uint8_t *outputs;
} hash_task;

typedef enum range_state {
    RANGE_PENDING,
    RANGE_RUNNING,
    RANGE_DONE
} range_state;

/* What a search found in a range. */
typedef struct findings {
    uint8_t target[HR_TARGET_SIZE]; /* the job's, or an easier one */
    uint32_t capacity;
    uint32_t count;
    uint64_t *nonces; /* ascending */
    uint8_t *outputs;
    uint64_t covered;
    uint64_t hashes;
    uint64_t skipped;
} findings;

void findings_free(const findings *found);

typedef struct range {
    struct range *next;
    uint64_t first;
    uint64_t count;
    range_state state;
    struct unit *producer;
    findings found;
    uint64_t reported_below; /* a nonce: it may be redone after some of its hits have gone out */
    /* The caller's notes on a finished range of a batch. */
    bool examined;
    uint64_t first_verified; /* counted from `first` */
    uint64_t verified_count;
} range;

typedef struct job {
    /* Constant while the job runs. Exactly one of the first two is set. */
    const hash_task *tasks;
    const hr_search_request *search; /* hash number i has the nonce first_nonce + i * stride */
    uint64_t last;                   /* the last hash's number; a count could overflow */
    hr_bytes key;                    /* where keys are HR_KEY_PREPARED */
    hr_shape demands;                /* its extremes of input and key length */
    double deadline;                 /* for starting new ranges; 0 for none */
    bool any_order;                  /* in which a search takes its finished ranges */
    bool audited;                    /* its ranges may get easier targets */
    uint64_t expected_hashes;
    double lifetime; /* how long it is likely to last; 0 if unknown */
    hr_cancel cancel;
    hr_cancel halt; /* no more ranges start, and long ones stop */

    struct job *next;
    uint64_t cursor;
    bool exhausted;
    range *ranges; /* all that have been started and not dropped, ascending */
    range *last_range;
    uint32_t range_count;
    uint32_t pending_count;
    uint32_t running_count;
    uint64_t hit_count; /* in the finished ranges */
} job;

/* Sets `last` and `demands` for a batch of at least one task. */
void job_set_tasks(job *work, const hash_task *tasks, uint64_t count);
void job_set_search(job *work, const hr_search_request *search);

/* Whether job_take would find something, with at most `max_ranges` waiting for the caller. */
bool job_has_work(job *work, uint32_t max_ranges);

/* Hashes not yet started, roughly. */
double job_remaining(const job *work);

/* Starts a range of 1 to `count` hashes, the lowest there are. NULL without memory. */
range *job_take(job *work, uint64_t count);

/* Ends a running range of which the first `covered` hashes were done; the rest go to others. */
void job_finish(job *work, range *part, uint64_t covered);

void job_redo(job *work, range *part);
void job_drop(job *work, range *part);

/* The lowest range if it is done, or with `any_order` the lowest that is done; or NULL. */
range *job_finished_range(const job *work);

static inline bool job_is_over(const job *work)
{
    return !work->running_count &&
           ((work->exhausted && !work->pending_count) || hr_cancel_triggered(&work->halt));
}

#endif
