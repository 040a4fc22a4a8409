/* Searching a range of nonces, and releasing its hits. */
#include "base/error.h"
#include "base/sized.h"
#include "base/thread.h"
#include "engine/audit.h"
#include "engine/session.h"
#include "loader/shape.h"

#include <inttypes.h>
#include <sodium/randombytes.h>
#include <stdlib.h>

typedef struct searching {
    hr_session *session;
    hr_search_job asked;
    hr_search_request request;
    job work;
    hr_search_summary summary;
    bool stopped;   /* by a callback */
    bool has_doubt; /* `doubt` says whose released work may have missed hits */
    hr_error doubt;
    hr_error *err;
} searching;

static hr_status make_request(searching *run)
{
    const hr_shape *shape = &run->session->shape;
    const hr_search_job *asked = &run->asked;
    const char *name = run->session->wanted.declared->name;
    const bool own = !asked->nonce_width;
    hr_search_request *request = &run->request;
    *request = (hr_search_request){.key = asked->key,
                                   .blob = asked->blob,
                                   .nonce_offset = own ? shape->nonce_offset : asked->nonce_offset,
                                   .nonce_width = own ? shape->nonce_width : asked->nonce_width,
                                   .nonce_order = own ? shape->nonce_order : asked->nonce_order,
                                   .digest_order = shape->digest_order,
                                   .first_nonce = asked->first_nonce,
                                   .last_nonce = asked->last_nonce,
                                   .stride = max_u64(asked->stride, 1)};
    memcpy(request->target, asked->target, HR_TARGET_SIZE);

    if (shape->output_sizes[0] != HR_TARGET_SIZE)
        return FAIL(run->err, HR_BAD_INPUT, "a search needs a digest of %d bytes, not %u",
                    HR_TARGET_SIZE, shape->output_sizes[0]);
    if (!request->nonce_width)
        return FAIL(run->err, HR_BAD_INPUT, "%s has no nonce of its own; say where it lies", name);
    if (request->nonce_width > sizeof(uint64_t) || request->nonce_order > HR_BIG_ENDIAN)
        return FAIL(run->err, HR_BAD_INPUT, "a nonce has 1 to 8 bytes, in one of two orders");
    if ((uint64_t)request->nonce_offset + request->nonce_width > request->blob.size)
        return FAIL(run->err, HR_BAD_INPUT,
                    "the blob has %" PRIu64 " bytes, too short for a nonce of %u at offset %u",
                    request->blob.size, request->nonce_width, request->nonce_offset);
    if (request->first_nonce > request->last_nonce)
        return FAIL(run->err, HR_BAD_INPUT, "the range of nonces ends before it begins");
    if (request->last_nonce > nonce_limit(request->nonce_width))
        return FAIL(run->err, HR_BAD_INPUT,
                    "the range ends at %" PRIu64 ", past the nonce field's last value %" PRIu64,
                    request->last_nonce, nonce_limit(request->nonce_width));
    return shape_check_input(shape, request->blob, request->key, run->err);
}

static uint8_t *outputs_of(const searching *run, const range *part, uint32_t hit)
{
    return part->found.outputs + hit * hr_outputs_size(&run->session->shape);
}

static bool is_real_hit(const searching *run, const range *part, uint32_t hit)
{
    return hr_meets_target(outputs_of(run, part, hit), run->request.digest_order,
                           run->request.target);
}

/* Tasks that reproduce some hits, in one allocation. */
static hash_task *tasks_for(const searching *run, const range *part, const uint32_t *hits,
                            uint32_t count)
{
    const hr_search_request *request = &run->request;
    hash_task *tasks = calloc(count, sizeof *tasks + request->blob.size);
    for (uint32_t i = 0; tasks && i < count; i++) {
        uint8_t *input = (uint8_t *)(tasks + count) + i * request->blob.size;
        memcpy(input, request->blob.data, request->blob.size);
        hr_nonce_write(input + request->nonce_offset, request->nonce_width, request->nonce_order,
                       part->found.nonces[hits[i]]);
        tasks[i] =
            (hash_task){{input, request->blob.size}, request->key, outputs_of(run, part, hits[i])};
    }
    return tasks;
}

static hr_status check_hits(searching *run, const range *part, const uint32_t *hits, uint32_t count,
                            bool *verified)
{
    hash_task *tasks = tasks_for(run, part, hits, count);
    const hr_status status = tasks ? session_check(run->session, part->producer, tasks, count,
                                                   run->asked.cancel, verified, run->err)
                                   : FAIL_NO_MEMORY(run->err, "checking hits");
    free(tasks);
    return status;
}

/* Hits at the eased target count for the audit, so they must not be made up either. */
static hr_status sample_range(searching *run, const range *part)
{
    if (!part->found.count)
        return HR_OK;
    const uint32_t hit = randombytes_uniform(part->found.count);
    uint64_t picked = 0;
    hash_task *task = tasks_for(run, part, &hit, 1);
    const hr_status status = task ? session_sample(run->session, part->producer, task, 1,
                                                   run->asked.cancel, &picked, run->err)
                                  : FAIL_NO_MEMORY(run->err, "checking hits");
    free(task);
    return status;
}

static hr_status audit_range(searching *run, const range *part)
{
    crew *team = &run->session->team;
    unit *producer = part->producer;
    pthread_mutex_lock(&team->lock);
    hr_status status = producer->report.state == HR_STATE_WRONG ? HR_WRONG : HR_OK;
    if (status == HR_OK && audit_weigh(producer, &part->found, run->err) != HR_OK) {
        crew_retire(team, producer, status = HR_WRONG, run->err);
        if (producer->report.hashes) {
            run->has_doubt = true;
            error_set(&run->doubt, "hits may be missing: %s", producer->why.message);
        }
    }
    pthread_mutex_unlock(&team->lock);
    return status == HR_OK ? sample_range(run, part) : status;
}

/* Notes that every nonce up to and including `nonce` has been dealt with. */
static void advance(searching *run, uint64_t nonce)
{
    run->summary.complete = run->request.last_nonce - nonce < run->request.stride;
    run->summary.next_nonce = max_u64(nonce, nonce + 1);
}

/* With the lock held. Out of order, that is all that the summary can say. */
static void advance_past_all_tried(searching *run)
{
    const job *work = &run->work;
    if (!work->any_order || (!work->cursor && !work->exhausted))
        return;
    advance(run, run->request.first_nonce + (work->cursor - 1) * run->request.stride);
    run->summary.complete &= !work->ranges;
}

static void report_hits(searching *run, range *part, const uint32_t *hits, uint32_t count,
                        bool verified)
{
    hr_device_report *report = &part->producer->report;
    uint32_t reported = 0;
    while (reported < count && !run->stopped) {
        const uint32_t index = hits[reported++];
        const hr_hit hit = {part->found.nonces[index], outputs_of(run, part, index), report->hasher,
                            report->device_id, verified};
        advance(run, hit.nonce);
        part->reported_below = max_u64(hit.nonce, hit.nonce + 1);
        run->stopped = run->asked.on_hit && !run->asked.on_hit(run->asked.context, &hit);
    }
    run->summary.hits += reported;
    run->summary.verified_hits += verified ? reported : 0;
    pthread_mutex_lock(&run->session->team.lock);
    report->hits += reported;
    report->verified_hits += verified ? reported : 0;
    pthread_mutex_unlock(&run->session->team.lock);
}

/* In small groups, so that the first hit of many is prompt. */
static hr_status release_hits(searching *run, range *part)
{
    enum {
        MAX_GROUP = 256
    };
    hr_session *session = run->session;
    const bool checked = session->verify != HR_VERIFY_OFF && part->producer->settings.has_checker;
    const uint64_t for_each_thread = checkers_are_quick(&session->judges) ? 4 : 1;
    const uint64_t group_size = min_u64(min_u64(for_each_thread * session->threads, MAX_GROUP),
                                        max_u64(MAX_BATCH_BYTES / run->request.blob.size, 1));
    hr_status status = HR_OK;
    for (uint32_t next = 0; status == HR_OK && !run->stopped && next < part->found.count;) {
        uint32_t hits[MAX_GROUP];
        uint32_t count = 0;
        for (; next < part->found.count && count < group_size; next++)
            if (part->found.nonces[next] >= part->reported_below && is_real_hit(run, part, next))
                hits[count++] = next;
        bool verified = false;
        if (hr_cancel_triggered(run->asked.cancel))
            status = FAIL(run->err, HR_CANCELLED, "cancelled");
        else if (count && checked)
            status = check_hits(run, part, hits, count, &verified);
        if (status == HR_OK)
            report_hits(run, part, hits, count, verified);
    }
    return status;
}

static hr_status release_next_range(searching *run)
{
    crew *team = &run->session->team;
    pthread_mutex_lock(&team->lock);
    hr_status status = crew_await(team, &run->work, true, run->err);
    range *part = job_finished_range(&run->work);
    pthread_mutex_unlock(&team->lock);
    if (status != HR_OK || !part) {
        run->stopped = true;
        return status;
    }
    status = audit_range(run, part);
    if (status == HR_OK)
        status = release_hits(run, part);

    pthread_mutex_lock(&team->lock);
    if (status == HR_OK) {
        if (!run->stopped)
            advance(run, run->request.first_nonce +
                             (part->first + part->count - 1) * run->request.stride);
        part->producer->report.hashes += part->found.hashes;
        run->summary.hashes += part->found.hashes;
        run->summary.skipped += part->found.skipped;
        job_drop(&run->work, part);
    } else if (status == HR_WRONG) {
        job_redo(&run->work, part);
        status = HR_OK;
    }
    advance_past_all_tried(run);
    pthread_cond_broadcast(&team->for_workers);
    pthread_mutex_unlock(&team->lock);
    if (status == HR_OK && !run->stopped && run->asked.on_progress)
        run->stopped = !run->asked.on_progress(run->asked.context, &run->summary);
    return status;
}

static hr_status search(searching *run)
{
    hr_search_request *request = &run->request;
    const uint64_t to_multiple =
        (request->stride - request->first_nonce % request->stride) % request->stride;
    if (to_multiple > request->last_nonce - request->first_nonce) {
        advance(run, request->last_nonce);
        return HR_OK;
    }
    request->first_nonce += to_multiple;

    job *work = &run->work;
    job_set_search(work, request);
    work->cancel.parents[0] = run->asked.cancel;
    work->halt.parents[0] = run->asked.halt;
    work->any_order = run->asked.any_order;
    work->lifetime = run->asked.lifetime;
    if (run->asked.expected_hashes)
        work->expected_hashes = min_u64(work->expected_hashes, run->asked.expected_hashes);
    work->audited = run->session->verify != HR_VERIFY_OFF;
    work->deadline = run->asked.seconds > 0 ? clock_seconds() + run->asked.seconds : 0;
    crew_submit(&run->session->team, work);
    hr_status status = HR_OK;
    while (status == HR_OK && !run->stopped)
        status = release_next_range(run);
    pthread_mutex_lock(&run->session->team.lock);
    hr_cancel_trigger(&work->cancel);
    advance_past_all_tried(run);
    pthread_mutex_unlock(&run->session->team.lock);
    crew_withdraw(&run->session->team, work);
    if (status == HR_OK && run->has_doubt) {
        *run->err = run->doubt;
        status = HR_WRONG;
    }
    return status;
}

hr_status hr_search(hr_session *session, const hr_search_job *given, hr_search_summary *summary,
                    hr_error *err)
{
    searching run = {.session = session, .err = err};
    SIZED_READ(&run.asked, given);
    run.summary =
        (hr_search_summary){.size = sizeof run.summary, .next_nonce = run.asked.first_nonce};
    hr_status status = make_request(&run);
    if (status == HR_OK)
        status = search(&run);
    if (summary)
        SIZED_WRITE(summary, &run.summary);
    return status;
}
