/* One hasher under examination, on one device, for one algorithm. */
#ifndef HASHRACK_ENGINE_CHECK_EXAM_H
#define HASHRACK_ENGINE_CHECK_EXAM_H

#include "engine/calls.h"

/* What a check returns when it does not apply, with the reason as its error. */
#define CHECK_SKIPPED ((hr_status)101)
#define MAX_SAMPLES 96

typedef struct exam {
    unit_settings settings;
    const hr_cancel *cancel;
    arena pool;
    unit member;
    worker *hand; /* the first; NULL while the unit is closed */
    uint64_t outputs_size;
    uint64_t random;
    bool is_slow; /* so that checks make do with few hashes */
    hr_bytes keys[2];

    /* Seeded inputs, and what the hasher made of them in one batch. */
    hash_task samples[MAX_SAMPLES];
    uint32_t sample_count;

    const char *reproducer; /* of the last call */
    hr_error overrun;       /* the first that any call showed */
} exam;

typedef hr_status check_function(exam *test, hr_error *err);

/* Opens the unit and its first worker, unless they are open. */
hr_status exam_open(exam *test, hr_error *err);
hr_status exam_close(exam *test, hr_error *err);

/* These give NULL without memory. The copies have room for outputs. */
hr_bytes exam_random_bytes(exam *test, uint64_t size);
hash_task *exam_copy_tasks(exam *test, const hash_task *tasks, uint64_t count, uint64_t copies);

/* Hashes tasks that share any costly key. */
hr_status exam_hash(exam *test, const hash_task *tasks, uint64_t count, hr_error *err);

/* Fails at the first task whose outputs are not those of `expected`, which repeat after `period`.
 */
hr_status exam_compare(exam *test, const hash_task *tasks, uint64_t count,
                       const hash_task *expected, uint64_t period, const char *source,
                       hr_error *err);

hr_status exam_need_samples(exam *test, hr_error *err);

void exam_reproduce_hash(exam *test, const hash_task *task);
void exam_reproduce_search(exam *test, const hr_search_request *search, const uint8_t *target);

check_function check_description, check_known_answers, check_reference, check_batch_edges,
    check_key_changes, check_concurrent_workers;
check_function check_search, check_range_edges, check_full_hit_buffer, check_cancellation;

#endif
