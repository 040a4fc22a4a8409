/* Timing real searches on one selection. */
#include "cli/timing.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/target.h"
#include "base/thread.h"
#include "cli/console.h"

#include <inttypes.h>
#include <math.h>

/* Enough to tell work from none, and few enough that checking them costs little. */
static const double wanted_hits = 48;
static const double implausible_chance = 1e-9;
static const double longest_warm_up_seconds = 1;

typedef struct stint {
    double began_at;
    double seconds;
    uint64_t hashes; /* of its finished searches */
} stint;

static bool on_progress(void *context, const hr_search_summary *so_far)
{
    const stint *part = context;
    console_progress(part->hashes + so_far->hashes,
                     fmin((clock_seconds() - part->began_at) / part->seconds, 1));
    return true;
}

/* Goes round the nonce field as often as it takes, and sets `seconds` to the time that it took. */
static hr_status search_for(hr_session *session, hr_search_job *job, stint *part, hr_error *err)
{
    console_begin_progress("hashes");
    part->began_at = clock_seconds();
    job->context = part;
    job->seconds = part->seconds;
    hr_status status = HR_OK;
    while (status == HR_OK && job->seconds > 0) {
        hr_search_summary summary = {.size = sizeof summary};
        status = hr_search(session, job, &summary, err);
        part->hashes += summary.hashes;
        job->first_nonce = summary.complete ? 0 : summary.next_nonce;
        job->seconds = part->began_at + part->seconds - clock_seconds();
    }
    part->seconds = clock_seconds() - part->began_at;
    job->context = NULL;
    console_end_progress();
    return status;
}

static hr_status make_job(const app *self, hr_search_job *job, hr_error *err)
{
    const hr_algorithm *algorithm = hr_session_algorithm(self->session);
    const hr_shape *shape = hr_session_shape(self->session);
    hr_status status = word_to_new_bytes(word_of(algorithm->sample_input), &job->blob, err);
    if (status == HR_OK && algorithm->sample_key)
        status = word_to_new_bytes(word_of(algorithm->sample_key), &job->key, err);
    if (!shape->nonce_width) {
        job->nonce_width = (uint32_t)max_u64(min_u64(job->blob.size, 4), 1);
        job->nonce_offset = (uint32_t)(max_u64(job->blob.size, 1) - job->nonce_width);
    }
    job->last_nonce = nonce_limit(shape->nonce_width ? shape->nonce_width : job->nonce_width);
    return status;
}

/* The chance of so few, for a Poisson count. */
static double chance_of_at_most(uint64_t hits, double expected)
{
    if ((double)hits >= expected)
        return 1;
    double chance = 0;
    for (uint64_t count = 0; count <= hits; count++)
        chance += exp((double)count * log(expected) - expected - lgamma((double)count + 1));
    return chance;
}

static hr_status judge(const hr_device_report *report, uint64_t difficulty, hr_error *err)
{
    if (report->state != HR_STATE_RUNNING)
        return FAIL(err, HR_FAILED, "%s on %s was retired, so it has no rate", report->hasher,
                    report->device_id);
    const double expected = (double)report->hashes / (double)difficulty;
    if (chance_of_at_most(report->hits, expected) < implausible_chance)
        return FAIL(err, HR_WRONG,
                    "%s on %s claims %" PRIu64 " hashes, but has %" PRIu64
                    " hits where %.0f are expected",
                    report->hasher, report->device_id, report->hashes, report->hits, expected);
    return HR_OK;
}

static void read_reports(hr_session *session, timing *out)
{
    for (out->device_count = 0; out->device_count < MAX_TIMED_DEVICES; out->device_count++) {
        hr_device_report *kept = &out->devices[out->device_count];
        hr_device_report now = {.size = sizeof now};
        if (!hr_session_report(session, out->device_count, &now))
            return;
        now.hashes -= kept->hashes;
        now.hits -= kept->hits;
        now.verified_hits -= kept->verified_hits;
        *kept = now;
    }
}

static hr_status measure(hr_session *session, hr_search_job *job, double seconds, timing *out,
                         hr_error *err)
{
    stint warm_up = {.seconds = fmin(seconds / 4, longest_warm_up_seconds)};
    hr_status status = search_for(session, job, &warm_up, err);
    if (status != HR_OK)
        return status;
    /* One batch may take longer than was asked for. */
    const double expected = (double)warm_up.hashes * fmax(seconds / warm_up.seconds, 1);
    out->difficulty = clamp_to_u64(expected / wanted_hits, 1, INT64_MAX);
    target_from_number(out->difficulty, job->target);
    read_reports(session, out);
    stint timed = {.seconds = seconds};
    status = search_for(session, job, &timed, err);
    out->seconds = timed.seconds;
    read_reports(session, out);
    for (size_t i = 0; status == HR_OK && i < out->device_count; i++)
        status = judge(&out->devices[i], out->difficulty, err);
    return status;
}

/* Before anything is timed, a batch a second is all there is to go on. */
static uint64_t guess_hashes(hr_session *session, double seconds)
{
    return clamp_to_u64((double)hr_session_batch_size(session) * seconds, 1, UINT64_MAX);
}

hr_status time_selection(app *self, const hr_selection *selection, double seconds, timing *out,
                         hr_error *err)
{
    *out = (timing){0};
    hr_search_job job = {.size = sizeof job, .cancel = self->cancel, .on_progress = on_progress};
    hr_key *key = NULL;
    const double start = clock_seconds();
    hr_status status = app_open_session(self, selection, err);
    if (status == HR_OK)
        status = make_job(self, &job, err);
    if (status == HR_OK)
        status =
            hr_key_prepare(self->session, job.key, guess_hashes(self->session, seconds), &key, err);
    if (status == HR_OK)
        status = hr_key_wait(key, err);
    out->setup_seconds = clock_seconds() - start;
    if (status == HR_OK)
        status = measure(self->session, &job, seconds, out, err);
    hr_key_release(key);
    bytes_free(job.blob);
    bytes_free(job.key);
    hr_session_close(self->session);
    self->session = NULL;
    return status;
}
