/* What follows for a unit when its results are recomputed. */
#include "engine/session.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/thread.h"

#include <sodium/randombytes.h>

static bool has_proof(hr_session *session, const unit *producer)
{
    pthread_mutex_lock(&session->team.lock);
    const bool proven = producer->proven || !producer->settings.has_checker;
    pthread_mutex_unlock(&session->team.lock);
    return proven;
}

/* For a unit that passed over its known answers, counting on a checker that is now gone. */
static bool prove_without_checker(hr_session *session, unit *producer, const hr_cancel *cancel)
{
    crew *team = &session->team;
    pthread_mutex_lock(&team->lock);
    const bool is_news = !atomic_exchange(&producer->has_lost_checker, true);
    if (is_news && !producer->proven && producer->report.state == HR_STATE_RUNNING) {
        producer->workers[0].must_prove = true;
        crew_notify(team);
    }
    while (producer->report.state == HR_STATE_RUNNING && producer->workers[0].must_prove &&
           !hr_cancel_triggered(cancel))
        cond_wait_briefly(&team->for_callers, &team->lock);
    const bool proven = producer->proven;
    pthread_mutex_unlock(&team->lock);
    return proven;
}

hr_status session_check(hr_session *session, unit *producer, const hash_task *tasks, uint64_t count,
                        const hr_cancel *cancel, bool *verified, hr_error *err)
{
    const hasher *plugin = producer->settings.plugin;
    hr_status status = checkers_check(&session->judges, plugin, tasks, count, cancel, err);
    *verified = status == HR_OK;
    /* The reference is what "right" means, so it needs no witness. */
    if (status == HR_UNAVAILABLE && session->verify != HR_VERIFY_ALL &&
        (plugin->info.is_reference || !producer->settings.has_checker ||
         prove_without_checker(session, producer, cancel)))
        return HR_OK;
    if (status == HR_UNAVAILABLE && hr_cancel_triggered(cancel))
        return FAIL(err, HR_CANCELLED, "cancelled");

    pthread_mutex_lock(&session->team.lock);
    if (status == HR_OK) {
        producer->proven = true;
    } else if (status != HR_CANCELLED) {
        crew_retire(&session->team, producer, status, err);
        status = HR_WRONG;
    }
    pthread_mutex_unlock(&session->team.lock);
    return status;
}

hr_status session_sample(hr_session *session, unit *producer, const hash_task *tasks,
                         uint64_t count, const hr_cancel *cancel, uint64_t *picked, hr_error *err)
{
    const bool proven = has_proof(session, producer);
    const double now = clock_seconds();
    *picked = count;
    if (!producer->settings.has_checker || (proven && session->verify == HR_VERIFY_OFF) ||
        !checkers_begin_sample(&session->judges, now, !proven))
        return HR_OK;
    const uint32_t index = randombytes_uniform((uint32_t)min_u64(count, UINT32_MAX));
    bool verified = false;
    const hr_status status =
        session_check(session, producer, &tasks[index], 1, cancel, &verified, err);
    checkers_end_sample(&session->judges, now, status != HR_CANCELLED);
    if (verified)
        *picked = index;
    return status;
}
