/* A link's life: connecting when the links before it are down, and backing off when it fails. */
#include "mine/link.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/thread.h"

#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <sodium/randombytes.h>
#include <string.h>
#include <sys/eventfd.h>

static const double longest_patience_seconds = 15;
static const double longest_pause_seconds = 30;
static const double healthy_after_seconds = 30;

double link_patience(const mine_link *link)
{
    return fmin(link->pool->timeout, longest_patience_seconds);
}

void link_wake(const mine_link *link)
{
    eventfd_write(link->wake_up, 1);
}

void link_wait(const mine_link *link, int socket, short events, double seconds)
{
    struct pollfd watched[] = {{link->wake_up, POLLIN, 0}, {socket, events, 0}};
    poll(watched, COUNT_OF(watched), (int)ceil(1000 * fmax(seconds, 0)));
    if (watched[0].revents)
        eventfd_read(link->wake_up, &(eventfd_t){0});
}

/* With the lock held. */
static bool is_wanted(const mine_link *link)
{
    const mine_link *earlier = link->owner->links;
    while (earlier < link && earlier->is_down)
        earlier++;
    return earlier == link && !hr_cancel_triggered(link->owner->stop);
}

hr_status link_check(mine_link *link, hr_error *err)
{
    hr_status status = HR_OK;
    pthread_mutex_lock(&link->owner->lock);
    if (!is_wanted(link))
        status = FAIL(err, HR_CANCELLED, "it is no longer needed");
    else if (link->is_refused)
        status = FAIL(err, HR_FAILED, "%s", link->refusal.message);
    pthread_mutex_unlock(&link->owner->lock);
    return status;
}

/* A server may quote what it was sent. One letter, as in the usual "x", is no secret. */
static void hide_secrets(const pool_settings *pool, char *text)
{
    const char *const secrets[] = {pool->pass,
                                   pool->rpc_login ? strchr(pool->rpc_login, ':') + 1 : NULL};
    for (size_t i = 0; i < COUNT_OF(secrets); i++) {
        const word secret = word_of(secrets[i]);
        for (char *at = text; secret.length > 1 && (at = strstr(at, secret.start));
             at += secret.length)
            memset(at, '*', secret.length);
    }
}

const char *rpc_error_of(const json_t *reply)
{
    const json_t *error = json_object_get(reply, "error");
    if (!error || json_is_null(error))
        return NULL;
    const char *message =
        json_is_string(error) ? json_string_value(error) : json_text(error, "message");
    return message ? message : "no reason is given";
}

const sent_job *recent_job_of(const recent_jobs *recent, const share *found)
{
    const sent_job *kept =
        found->serial == recent->present.job.serial ? &recent->present : &recent->previous;
    return kept->fields && found->serial == kept->job.serial ? kept : NULL;
}

void recent_jobs_free(recent_jobs *recent)
{
    json_decref(recent->present.fields);
    json_decref(recent->previous.fields);
}

void link_offer_job(mine_link *link, recent_jobs *recent, sent_job next)
{
    json_decref(recent->previous.fields);
    *recent = (recent_jobs){next, recent->present};
    mine_job *job = &recent->present.job;
    miner *owner = link->owner;
    const double now = clock_seconds();
    pthread_mutex_lock(&owner->lock);
    if (link->has_job) {
        const double lasted = now - link->job_at;
        link->job_seconds =
            link->job_seconds > 0 ? 0.75 * link->job_seconds + 0.25 * lasted : lasted;
    } else {
        link->connected_at = now;
        SAY(owner, HR_LOG_INFO, "connected to %s%s", link->name,
            link->pool->tls ? " with TLS" : "");
    }
    job->serial = link->job.serial + 1;
    link->job = *job;
    link->job_at = now;
    link->has_job = true;
    link->is_down = false;
    owner->jobs++;
    miner_choose_job(owner, link);
    SAY(owner, HR_LOG_INFO, "new job from %s: %s, difficulty %.0f, height %" PRIu64, link->name,
        job->algorithm->name, job_difficulty(job), job->height);
    pthread_mutex_unlock(&owner->lock);
}

bool link_take_share(mine_link *link, share *out)
{
    pthread_mutex_lock(&link->owner->lock);
    const bool any = link->queued > 0;
    if (link->queued == MAX_QUEUED_SHARES)
        pthread_cond_broadcast(&link->owner->changed);
    if (any) {
        *out = link->queue[0];
        memmove(link->queue, link->queue + 1, --link->queued * sizeof *out);
    }
    pthread_mutex_unlock(&link->owner->lock);
    return any;
}

void link_settle(mine_link *link, const share *sent, outcome result, const char *reason)
{
    miner *owner = link->owner;
    hr_error said;
    error_set(&said, "%s%s", reason ? ": " : "", reason ? reason : "");
    hide_secrets(link->pool, said.message);
    pthread_mutex_lock(&owner->lock);
    sent->device->shares[result]++;
    owner->accepted_difficulty += result == OUTCOME_ACCEPTED ? sent->difficulty : 0;
    pthread_mutex_unlock(&owner->lock);
    SAY(owner, result == OUTCOME_REJECTED ? HR_LOG_WARNING : HR_LOG_INFO,
        "%s %s from %s, difficulty %.0f%.200s", outcome_names[result],
        link->pool->daemon ? "block" : "share", sent->device->id, sent->difficulty, said.message);
}

/* Returns how long it had a job. */
static double part(mine_link *link, bool has_failed)
{
    miner *owner = link->owner;
    pthread_mutex_lock(&owner->lock);
    const double lasted = link->has_job ? clock_seconds() - link->connected_at : 0;
    while (link->queued)
        link->queue[--link->queued].device->shares[OUTCOME_STALE]++;
    link->has_job = link->is_refused = false;
    link->is_down = has_failed;
    owner->link_failures += has_failed;
    miner_choose_job(owner, link);
    for (uint32_t i = 0; i < owner->setup.settings->pool_count; i++)
        link_wake(&owner->links[i]);
    pthread_mutex_unlock(&owner->lock);
    return lasted;
}

static void rest(const mine_link *link, double seconds)
{
    const double until = clock_seconds() + seconds;
    while (clock_seconds() < until && !hr_cancel_triggered(link->owner->stop))
        link_wait(link, -1, 0, until - clock_seconds());
}

void *link_run(void *argument)
{
    mine_link *link = argument;
    const pool_settings *pool = link->pool;
    double pause = pool->retry_pause;
    while (!hr_cancel_triggered(link->owner->stop)) {
        hr_error err;
        if (link_check(link, &err) != HR_OK) {
            link_wait(link, -1, 0, longest_pause_seconds);
            continue;
        }
        const hr_status status = pool->daemon ? solo_serve(link, &err) : stratum_serve(link, &err);
        if (status == HR_CANCELLED) {
            part(link, false);
            continue;
        }
        hide_secrets(pool, err.message);
        SAY(link->owner, HR_LOG_WARNING, "%s: %.400s", link->name, err.message);
        if (part(link, true) > healthy_after_seconds)
            pause = pool->retry_pause;
        /* Unevenly, so that a farm does not come back all at once. */
        rest(link, pause * (1 + randombytes_uniform(256) / 1024.0));
        pause = fmin(2 * pause, fmax(longest_pause_seconds, pool->retry_pause));
    }
    return NULL;
}
