/* A unit's threads, from opening the device to closing it. No plugin code runs on a caller's
 * thread, so drivers cannot disturb its signals or floating-point state. */
#include "engine/worker.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "engine/audit.h"
#include "engine/calls.h"
#include "engine/crew.h"
#include "engine/proof.h"
#include "loader/proxy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to hide a device's launches, short enough for hits to be prompt. */
static const double range_seconds = 0.1;

/* So that one lucky timing cannot give a worker a range that takes minutes. */
static const double max_rate_growth = 16;

static double crew_rate(const crew *team, const job *work)
{
    double total = 0;
    for (const unit *member = team->units; member; member = member->next)
        for (uint32_t i = 0; member->report.state == HR_STATE_RUNNING && i < member->report.workers;
             i++)
            total += member->workers[i].rates[work->search != NULL];
    return total;
}

static uint64_t range_size(const worker *hand, const job *work)
{
    const hr_open_result *opened = &hand->owner->opened;
    const double rate = hand->rates[work->search != NULL];
    const uint64_t limit = work->search ? audit_range_limit(work) : UINT32_MAX;
    /* Near the end each takes its share of what is left, so that all finish together. */
    const double share = job_remaining(work) * rate / crew_rate(hand->owner->team, work);
    const double wanted = rate > 0 ? fmin(rate * range_seconds, share) : 0;
    const uint64_t count = min_u64(clamp_to_u64(wanted, opened->batch_size, UINT64_MAX), limit);
    return count > opened->granularity ? count - count % opened->granularity : count;
}

static void note_rate(worker *hand, const job *work, uint64_t covered, double seconds)
{
    double *rate = &hand->rates[work->search != NULL];
    const double measured = (double)covered / fmax(seconds, 1e-7);
    /* A part of a batch takes as long as a whole one, and says little. */
    if (*rate > 0 && covered < hand->owner->opened.batch_size)
        return;
    *rate = fmin(measured, max_rate_growth * fmax(*rate, (double)covered / range_seconds));
}

/* Entered and left with the lock held. */
static void do_range(worker *hand, job *work)
{
    unit *member = hand->owner;
    crew *team = member->team;
    hr_error err;
    const uint32_t halvings = fitting_halvings(&hand->fit, work->lifetime);
    range *part = job_take(work, max_u64(range_size(hand, work) >> halvings, 1));
    if (!part) {
        crew_retire(team, member, FAIL_NO_MEMORY(&err, "a range"), &err);
        return;
    }
    part->producer = member;
    if (work->search)
        audit_set_target(member, work, part);
    const bool is_short = (double)max_u64(part->count, member->opened.batch_size) <
                          hand->rates[work->search != NULL] * SHORT_RANGE_SECONDS;
    pthread_mutex_unlock(&team->lock);

    const hr_cancel ends = {.parents = {&work->cancel, is_short ? NULL : &work->halt}};
    const hr_cancel cancel = {.parents = {&ends, &member->stop}};
    const double start = clock_seconds();
    const hr_status status =
        work->search ? worker_search(hand, work->search, part->first, part->count, &cancel,
                                     &part->found, &err)
                     : worker_hash(hand, work->tasks + part->first, part->count, &cancel, &err);
    const double seconds = clock_seconds() - start;

    pthread_mutex_lock(&team->lock);
    const uint64_t covered = work->search ? part->found.covered : part->count;
    if (work->search)
        fitting_note(&hand->fit, halvings, status == HR_OK, seconds);
    if (status == HR_OK)
        note_rate(hand, work, covered, seconds);
    else if (status == HR_LOST)
        hand->must_prove = true;
    else if (status != HR_CANCELLED)
        crew_retire(team, member, status, &err);
    job_finish(work, part, status == HR_OK ? covered : 0);
    pthread_cond_broadcast(&team->for_callers);
    if (work->pending_count)
        pthread_cond_broadcast(&team->for_workers);
}

/* Entered and left with the lock held. The job need not wait for it: others may finish it. */
static void fetch_key(worker *hand, const job *work)
{
    crew *team = hand->owner->team;
    const uint64_t expected_hashes = work->expected_hashes;
    uint8_t *copy = malloc(work->key.size + 1);
    const hr_bytes key = {copy, work->key.size};
    if (copy)
        memcpy(copy, work->key.data, key.size);
    pthread_mutex_unlock(&team->lock);
    hr_error err;
    const hr_status status =
        copy ? worker_hold_key(hand, key, expected_hashes, &err) : FAIL_NO_MEMORY(&err, "a key");
    free(copy);
    pthread_mutex_lock(&team->lock);
    if (status != HR_OK)
        crew_retire(team, hand->owner, status, &err);
}

static hr_status prove(worker *hand, bool *proven, hr_error *err)
{
    hr_status status = HR_LOST;
    while (status == HR_LOST)
        status = proof_run(hand, proven, err);
    return status;
}

/* Entered and left with the lock held. Meanwhile its range goes to others. */
static void prove_again(worker *hand)
{
    unit *member = hand->owner;
    pthread_mutex_unlock(&member->team->lock);
    hr_error err;
    bool proven = false;
    const hr_status status = prove(hand, &proven, &err);
    pthread_mutex_lock(&member->team->lock);
    hand->must_prove = false;
    member->proven = proven;
    member->report.restarts = proxy_restarts(member->callee);
    if (status != HR_OK)
        crew_retire(member->team, member, status, &err);
}

static job *find_job(const unit *member)
{
    if (member->report.state != HR_STATE_RUNNING)
        return NULL;
    job *work = member->team->jobs;
    while (work && !(unit_accepts(member, work) && crew_has_work(member->team, work)))
        work = work->next;
    return work;
}

static void serve(worker *hand)
{
    unit *member = hand->owner;
    crew *team = member->team;
    pthread_mutex_lock(&team->lock);
    if (++member->ready_workers == member->opened.workers &&
        member->report.state == HR_STATE_STARTING) {
        member->report.state = HR_STATE_RUNNING;
        crew_notify(team);
    }
    while (!hr_cancel_triggered(&member->stop)) {
        job *work = find_job(member);
        if (hand->must_prove) {
            prove_again(hand);
        } else if (work && worker_holds_key(hand, work->key)) {
            do_range(hand, work);
        } else if (work) {
            fetch_key(hand, work);
        } else if (hand->key) {
            pthread_mutex_unlock(&team->lock);
            worker_drop_key(hand);
            pthread_mutex_lock(&team->lock);
        } else {
            pthread_cond_wait(&team->for_workers, &team->lock);
        }
    }
    pthread_mutex_unlock(&team->lock);
}

static void retire(unit *member, hr_status status, const hr_error *why)
{
    pthread_mutex_lock(&member->team->lock);
    crew_retire(member->team, member, status, why);
    pthread_mutex_unlock(&member->team->lock);
}

static void *run_worker(void *argument)
{
    worker *hand = argument;
    hr_error err;
    hr_status status = worker_open(hand, &err);
    if (status == HR_OK) {
        if (hand->index == 0)
            status = prove(hand, &hand->owner->proven, &err);
        if (status == HR_OK)
            serve(hand);
        worker_close(hand);
    }
    if (status != HR_OK)
        retire(hand->owner, status, &err);
    return NULL;
}

static hr_status enlist(unit *member, hr_error *err)
{
    crew *team = member->team;
    const hr_open_result *opened = &member->opened;
    pthread_mutex_lock(&team->lock);
    if (!team->shape.size)
        team->shape = member->shape;
    const bool agrees = member->shape.key_kind == team->shape.key_kind &&
                        memcmp(member->shape.output_sizes, team->shape.output_sizes,
                               sizeof team->shape.output_sizes) == 0;
    member->report.workers = opened->workers;
    member->report.batch_size = opened->batch_size;
    member->report.memory_bytes =
        opened->key_host_bytes + opened->key_device_bytes +
        opened->workers * (opened->worker_host_bytes + opened->worker_device_bytes);
    pthread_mutex_unlock(&team->lock);
    return agrees ? HR_OK
                  : FAIL(err, HR_FAILED, "its outputs or keys differ from %s's description",
                         member->settings.wanted->describer->table.name);
}

static void run_workers(unit *member)
{
    hr_error err;
    hr_status status = enlist(member, &err);
    for (uint32_t i = 0; i < member->opened.workers; i++)
        member->workers[i] = (worker){.owner = member, .index = i};
    uint32_t started = 1;
    while (status == HR_OK && started < member->opened.workers) {
        worker *hand = &member->workers[started];
        status = thread_start(&hand->thread, run_worker, hand, &err);
        started += status == HR_OK;
    }
    if (status == HR_OK)
        run_worker(&member->workers[0]);
    else
        retire(member, status, &err);
    while (--started)
        pthread_join(member->workers[started].thread, NULL);
}

void *unit_lead(void *argument)
{
    unit *member = argument;
    crew *team = member->team;
    hr_error err;
    const hr_status status = unit_open(member, &err);
    if (status != HR_OK) {
        retire(member, status, &err);
        return NULL;
    }
    run_workers(member);
    if (member->callee->is_proxy && !hr_cancel_triggered(&team->closing))
        proxy_abandon(member->callee);
    /* A caller may hold its keys until the session closes. */
    pthread_mutex_lock(&team->lock);
    while (!hr_cancel_triggered(&team->closing))
        pthread_cond_wait(&team->for_workers, &team->lock);
    if (member->report.state <= HR_STATE_RUNNING)
        member->report.state = HR_STATE_IDLE;
    pthread_mutex_unlock(&team->lock);
    if (unit_close(member, &err) != HR_OK)
        log_write(team->log, HR_LOG_DEBUG, "closing %s: %s", member->report.hasher, err.message);
    return NULL;
}
