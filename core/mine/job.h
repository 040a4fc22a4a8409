/* Work from a pool or a node, once it has been checked. */
#ifndef HASHRACK_MINE_JOB_H
#define HASHRACK_MINE_JOB_H

#include "mine/menu.h"

#include <jansson.h>

#define MAX_BLOB_SIZE 1024
#define SEED_SIZE 32

typedef struct mine_job {
    uint64_t serial; /* counts a link's jobs */
    const hr_algorithm *algorithm;
    uint8_t blob[MAX_BLOB_SIZE];
    uint32_t blob_size;
    uint32_t nonce_offset;
    uint32_t first_nonce, last_nonce;
    uint8_t target[HR_TARGET_SIZE];
    uint8_t seed[SEED_SIZE], next_seed[SEED_SIZE];
    bool has_seed, has_next_seed;
    uint64_t height; /* 0 if it is not given */
} mine_job;

typedef struct job_rules {
    const menu *choices;
    const hr_algorithm *usual; /* for a job that names none; or NULL */
    bool nicehash;
} job_rules;

/* A Stratum job's parameters, and the result of monerod's get_block_template. */
hr_status job_from_stratum(const json_t *fields, const job_rules *rules, mine_job *job,
                           hr_error *err);
hr_status job_from_template(const json_t *fields, const hr_algorithm *algorithm, mine_job *job,
                            hr_error *err);

double job_difficulty(const mine_job *job);

/* A member's text, or NULL if it is absent or no string. */
static inline const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

#endif
