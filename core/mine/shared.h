/* What a miner's threads share. Each link has a thread, and a few runners take turns at searching,
 * so that a new job starts while the last one's hits are still being checked. */
#ifndef HASHRACK_MINE_SHARED_H
#define HASHRACK_MINE_SHARED_H

#include "mine/ledger.h"
#include "mine/miner.h"

#include <pthread.h>

#define MAX_QUEUED_SHARES 64
#define RUNNER_COUNT 3

typedef struct share {
    uint64_t serial; /* its job's */
    uint32_t nonce;
    uint8_t outputs[2][HR_TARGET_SIZE];
    bool has_second_output;
    double difficulty;
    device_tally *device;
} share;

typedef struct mine_link {
    miner *owner;
    const pool_settings *pool;
    const hr_algorithm *usual; /* for jobs that name none; or NULL */
    char name[URL_HOST_SIZE + 8];
    pthread_t thread;
    bool has_thread;
    int wake_up; /* an eventfd, which its thread polls */

    /* Under the miner's lock. */
    bool is_down; /* it has failed, and had no job since */
    bool has_job;
    mine_job job;
    double connected_at, job_at;
    double job_seconds; /* how long its jobs tend to last; 0 until that is known */
    bool is_refused;    /* its job cannot be run, as `refusal` says */
    hr_error refusal;
    share queue[MAX_QUEUED_SHARES];
    uint32_t queued;
} mine_link;

/* All but `thread` is under the miner's lock. */
typedef struct runner {
    miner *owner;
    pthread_t thread;
    bool has_thread;
    mine_link *source; /* NULL when it is idle */
    mine_job job;
    ledger_entry *entry;
    hr_cancel *halt, *cancel;
    double halted_at;
} runner;

struct miner {
    miner_setup setup;
    menu choices;
    double began_at;
    hr_cancel *stop;
    struct MHD_Daemon *status_server;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    mine_link links[MAX_POOLS];
    mine_link *active;    /* the first that has a job, or NULL */
    bool has_untaken_job; /* no runner has started on the active link's */
    runner runners[RUNNER_COUNT];
    bool is_switching; /* one runner has the next four to itself, and no other searches */
    hr_session *session;
    const hr_algorithm *algorithm;
    hr_key *next_key;
    uint8_t next_seed[SEED_SIZE];
    hr_status failure;
    hr_error why;
    uint64_t jobs, link_failures;
    double accepted_difficulty;
    ledger book;
    tally counts;
};

#define SAY(self, level, ...) log_write(&(self)->setup.log, (level), __VA_ARGS__)

void *link_run(void *argument);
void *runner_run(void *self);

/* These three need the lock. The first is for when a link has gained or lost a job. */
void miner_choose_job(miner *self, const mine_link *changed);
void link_wake(const mine_link *link);
void runner_tend(runner *self);

/* Opens the session for another algorithm, with no search running. */
hr_status miner_use_algorithm(miner *self, const hr_algorithm *algorithm, hr_error *err);

hr_status status_server_start(miner *self, hr_error *err);
void status_server_stop(miner *self);

#endif
