/* A crew, as its callers see it. */
#include "engine/crew.h"

#include "base/error.h"
#include "base/thread.h"
#include "engine/worker.h"

#include <stdlib.h>

enum {
    /* Finished ranges that may wait for the caller, or behind one that hangs: some 15 s of them. */
    QUEUED_RANGES = 256,
    QUEUED_RANGES_PER_WORKER = 150
};

void crew_open(crew *team, const logger *log)
{
    *team = (crew){.log = log};
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->for_workers, NULL);
    pthread_cond_init(&team->for_callers, NULL);
}

void crew_notify(crew *team)
{
    pthread_cond_broadcast(&team->for_workers);
    pthread_cond_broadcast(&team->for_callers);
}

void crew_close(crew *team)
{
    pthread_mutex_lock(&team->lock);
    hr_cancel_trigger(&team->closing);
    crew_notify(team);
    pthread_mutex_unlock(&team->lock);
    for (const unit *member = team->units; member; member = member->next)
        pthread_join(member->leader, NULL);
    while (team->units) {
        unit *next = team->units->next;
        free(team->units);
        team->units = next;
    }
    pthread_cond_destroy(&team->for_callers);
    pthread_cond_destroy(&team->for_workers);
    pthread_mutex_destroy(&team->lock);
}

hr_status crew_add(crew *team, const unit_settings *settings, unit **out, hr_error *err)
{
    unit *member = calloc(1, sizeof *member);
    if (!member)
        return FAIL_NO_MEMORY(err, "a device");
    member->settings = *settings;
    member->team = team;
    member->stop.parents[0] = &team->closing;
    member->report = (hr_device_report){.state = HR_STATE_STARTING,
                                        .hasher = settings->plugin->table.name,
                                        .device_id = settings->target->id,
                                        .device_name = settings->target->declared.name};
    pthread_mutex_lock(&team->lock);
    const hr_status status = thread_start(&member->leader, unit_lead, member, err);
    if (status == HR_OK) {
        unit **link = &team->units;
        while (*link)
            link = &(*link)->next;
        *link = *out = member;
    } else {
        free(member);
    }
    pthread_mutex_unlock(&team->lock);
    return status;
}

hr_status crew_await_start(crew *team, const unit *member, const hr_cancel *cancel, hr_error *err)
{
    pthread_mutex_lock(&team->lock);
    while (member->report.state == HR_STATE_STARTING && !hr_cancel_triggered(cancel))
        cond_wait_briefly(&team->for_callers, &team->lock);
    hr_status status = member->failure;
    if (member->report.state == HR_STATE_STARTING)
        status = FAIL(err, HR_CANCELLED, "cancelled");
    else if (status != HR_OK)
        *err = member->why;
    pthread_mutex_unlock(&team->lock);
    return status;
}

static bool anyone_left(const crew *team, const job *work)
{
    for (const unit *member = team->units; member; member = member->next)
        if (member->report.state == HR_STATE_STARTING ||
            (member->report.state == HR_STATE_RUNNING && (!work || unit_accepts(member, work))))
            return true;
    return team->has_reserve;
}

void crew_retire(crew *team, unit *member, hr_status status, const hr_error *why)
{
    const uint32_t state = member->report.state;
    if (state == HR_STATE_WRONG || (state == HR_STATE_FAILED && status != HR_WRONG))
        return;
    member->report.state = status == HR_WRONG ? HR_STATE_WRONG : HR_STATE_FAILED;
    member->failure = status;
    member->why = *why;
    error_prefix(&member->why, "%s on %s", member->report.hasher, member->report.device_id);
    hr_cancel_trigger(&member->stop);
    /* Otherwise the caller gets it as an error. */
    if (state != HR_STATE_STARTING && status != HR_CANCELLED && anyone_left(team, NULL))
        log_write(team->log, HR_LOG_WARNING, "retired %s", member->why.message);
    crew_notify(team);
}

bool unit_accepts(const unit *member, const job *work)
{
    const hr_shape *shape = &member->shape;
    return work->demands.input_min >= shape->input_min &&
           work->demands.input_max <= shape->input_max && work->demands.key_min >= shape->key_min &&
           work->demands.key_max <= shape->key_max;
}

bool crew_has_work(crew *team, job *work)
{
    uint32_t workers = 0;
    for (const unit *member = team->units; member; member = member->next)
        workers += member->report.workers;
    return job_has_work(work, QUEUED_RANGES + QUEUED_RANGES_PER_WORKER * workers);
}

void crew_submit(crew *team, job *work)
{
    pthread_mutex_lock(&team->lock);
    job **link = &team->jobs;
    while (*link)
        link = &(*link)->next;
    *link = work;
    crew_notify(team);
    pthread_mutex_unlock(&team->lock);
}

void crew_withdraw(crew *team, job *work)
{
    hr_cancel_trigger(&work->cancel);
    pthread_mutex_lock(&team->lock);
    while (work->running_count)
        pthread_cond_wait(&team->for_callers, &team->lock);
    job **link = &team->jobs;
    while (*link != work)
        link = &(*link)->next;
    *link = work->next;
    pthread_mutex_unlock(&team->lock);
    while (work->ranges)
        job_drop(work, work->ranges);
}

static hr_status explain_desertion(const crew *team, hr_error *err)
{
    if (anyone_left(team, NULL))
        return FAIL(err, HR_BAD_INPUT, "no running hasher takes inputs and keys of these lengths");
    hr_status status = HR_FAILED;
    error_set(err, "no device is left");
    for (const unit *member = team->units; member; member = member->next) {
        error_append(err, "; %s", member->why.message);
        status = member->failure == HR_WRONG ? HR_WRONG : status;
    }
    return status;
}

hr_status crew_await(crew *team, job *work, bool first_only, hr_error *err)
{
    for (;;) {
        if (hr_cancel_triggered(&work->cancel))
            return FAIL(err, HR_CANCELLED, "cancelled");
        if (job_is_over(work) || (first_only && job_finished_range(work)))
            return HR_OK;
        if (!work->running_count && !anyone_left(team, work))
            return explain_desertion(team, err);
        cond_wait_briefly(&team->for_callers, &team->lock);
    }
}

hr_status crew_hash(crew *team, const hash_task *tasks, uint64_t count, const hr_cancel *cancel,
                    hr_error *err)
{
    job work = {.cancel.parents = {cancel}};
    job_set_tasks(&work, tasks, count);
    crew_submit(team, &work);
    pthread_mutex_lock(&team->lock);
    const hr_status status = crew_await(team, &work, false, err);
    pthread_mutex_unlock(&team->lock);
    crew_withdraw(team, &work);
    return status;
}
