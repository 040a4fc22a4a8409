/* Hashing a batch. */
#include "base/error.h"
#include "base/sized.h"
#include "engine/session.h"

#include <stdlib.h>

typedef struct hashing {
    hr_session *session;
    hr_batch batch;
    hr_error *err;
} hashing;

static hr_input *input_at(const hr_batch *batch, size_t index)
{
    return (void *)((char *)batch->inputs + index * batch->stride);
}

static hr_input *input_of(const hashing *run, const hash_task *task)
{
    const size_t offset = (size_t)(task->outputs - run->batch.outputs);
    return input_at(&run->batch, offset / hr_outputs_size(&run->session->shape));
}

static hr_status examine(const hashing *run, const job *work, range *part)
{
    const hash_task *tasks = work->tasks + part->first;
    if (run->session->verify == HR_VERIFY_ALL) {
        bool verified = false;
        part->verified_count = part->count;
        return session_check(run->session, part->producer, tasks, part->count, run->batch.cancel,
                             &verified, run->err);
    }
    const hr_status status = session_sample(run->session, part->producer, tasks, part->count,
                                            run->batch.cancel, &part->first_verified, run->err);
    part->verified_count = part->first_verified < part->count;
    return status;
}

/* No worker touches the ranges of a job that is over. */
static hr_status examine_all(const hashing *run, const job *work)
{
    for (range *part = work->ranges; part; part = part->next) {
        const hr_status status = part->examined ? HR_OK : examine(run, work, part);
        part->examined = status == HR_OK;
        if (status != HR_OK)
            return status == HR_WRONG ? HR_OK : status;
    }
    return HR_OK;
}

/* With the lock held. Returns whether every range may be released. */
static bool redo_doubtful(job *work)
{
    bool sound = true;
    for (range *part = work->ranges; part; part = part->next) {
        const uint32_t state = part->producer->report.state;
        sound &= part->examined && state != HR_STATE_WRONG;
        if (state == HR_STATE_WRONG || (state != HR_STATE_RUNNING && !part->examined))
            job_redo(work, part);
    }
    return sound;
}

/* With the lock held. */
static void release(const hashing *run, const job *work, const range *part)
{
    hr_device_report *report = &part->producer->report;
    report->hashes += part->count;
    for (uint64_t i = 0; i < part->count; i++) {
        hr_input *input = input_of(run, &work->tasks[part->first + i]);
        input->verified = i - part->first_verified < part->verified_count;
        if (input->verified)
            continue;
        const bool is_first = !report->unverified_digests++;
        if (is_first || input->tag < report->first_unverified_tag)
            report->first_unverified_tag = input->tag;
        if (is_first || input->tag > report->last_unverified_tag)
            report->last_unverified_tag = input->tag;
    }
}

static hr_status hash_tasks(const hashing *run, const hash_task *tasks, size_t count)
{
    crew *team = &run->session->team;
    job work = {.cancel.parents = {run->batch.cancel}};
    job_set_tasks(&work, tasks, count);
    crew_submit(team, &work);
    hr_status status = HR_OK;
    for (bool sound = false; status == HR_OK && !sound;) {
        pthread_mutex_lock(&team->lock);
        status = crew_await(team, &work, false, run->err);
        pthread_mutex_unlock(&team->lock);
        if (status == HR_OK)
            status = examine_all(run, &work);

        pthread_mutex_lock(&team->lock);
        sound = status == HR_OK && redo_doubtful(&work);
        for (const range *part = work.ranges; sound && part; part = part->next)
            release(run, &work, part);
        if (!sound)
            crew_notify(team);
        pthread_mutex_unlock(&team->lock);
    }
    crew_withdraw(team, &work);
    return status;
}

static int by_key(const void *left, const void *right)
{
    const hr_bytes a = ((const hash_task *)left)->key;
    const hr_bytes b = ((const hash_task *)right)->key;
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    return memcmp(a.data, b.data, a.size);
}

/* So that each costly key is prepared once, however the batch mixes them. */
static hr_status hash_key_by_key(const hashing *run, hash_task *tasks, size_t count)
{
    qsort(tasks, count, sizeof *tasks, by_key);
    hr_status status = HR_OK;
    for (size_t first = 0, end = 0; status == HR_OK && first < count; first = end) {
        while (end < count && bytes_equal(tasks[end].key, tasks[first].key))
            end++;
        status = hash_tasks(run, tasks + first, end - first);
    }
    return status;
}

hr_status hr_hash(hr_session *session, const hr_batch *given, hr_error *err)
{
    hashing run = {.session = session, .err = err};
    SIZED_READ(&run.batch, given);
    const hr_batch *batch = &run.batch;
    if (batch->count && batch->stride < sizeof(hr_input))
        return FAIL(err, HR_BAD_INPUT, "the batch's stride is less than sizeof(hr_input)");
    hash_task *tasks = calloc(batch->count + 1, sizeof *tasks);
    if (!tasks)
        return FAIL_NO_MEMORY(err, "a batch");

    const uint64_t outputs_size = hr_outputs_size(&session->shape);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        hr_input *input = input_at(batch, i);
        input->verified = false;
        input->status = hr_input_check(session, input, err);
        if (input->status == HR_OK)
            tasks[count++] =
                (hash_task){input->input, input->key, batch->outputs + i * outputs_size};
    }
    hr_status status = HR_OK;
    if (count)
        status = session->shape.key_kind == HR_KEY_PREPARED ? hash_key_by_key(&run, tasks, count)
                                                            : hash_tasks(&run, tasks, count);
    free(tasks);
    return status;
}
