/* Starting a session's units: those that are named at once, and otherwise the CPU first and the
 * other devices when there is work enough for them. */
#include "base/error.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "engine/plan.h"
#include "engine/proof.h"
#include "engine/session.h"

#include <stdlib.h>
#include <string.h>

/* A fraction of what a driver takes to start, so that waiting this long costs a large job little.
 */
static const double backlog_seconds = 0.2;

typedef struct attempt {
    bool due;
    unit *member;
    hr_status status;
    hr_error why;
} attempt;

/* With no answer for its parameters and nobody to check it, a hasher can still show that it
 * computes the algorithm with other parameters. */
static hr_status prove_on_other_parameters(const unit_settings *settings, const hr_cancel *cancel,
                                           hr_error *err)
{
    algorithm other;
    hr_status status = algorithm_of_first_answer(
        settings->plugin, &algorithm_in(settings->wanted, settings->plugin)->declared, &other, err);
    unit_settings trial = *settings;
    trial.wanted = &other;
    trial.cores = 1;
    crew team;
    crew_open(&team, &settings->engine->log);
    unit *member = NULL;
    if (status == HR_OK)
        status = crew_add(&team, &trial, &member, err);
    if (status == HR_OK)
        status = crew_await_start(&team, member, cancel, err);
    crew_close(&team);
    algorithm_free(&other);
    return status;
}

static hr_status launch(hr_session *session, const candidate *option, uint32_t cores,
                        const hr_cancel *cancel, unit **out, hr_error *err)
{
    const unit_settings settings = {.engine = session->engine,
                                    .plugin = option->plugin,
                                    .target = option->target,
                                    .wanted = &session->wanted,
                                    .cores = cores,
                                    .trial = session->trial,
                                    .has_checker =
                                        checkers_cover(&session->judges, option->plugin)};
    if (!settings.has_checker && session->verify == HR_VERIFY_ALL)
        return FAIL(err, HR_BAD_INPUT,
                    "cannot verify all of %s's results: no other hasher on the CPU has %s",
                    option->plugin->table.name, session->wanted.declared->name);
    const hr_status status =
        settings.has_checker || proof_has_answer(&session->wanted, option->plugin)
            ? HR_OK
            : prove_on_other_parameters(&settings, cancel, err);
    return status == HR_OK ? crew_add(&session->team, &settings, out, err) : status;
}

static uint32_t cores_for_each(const hr_session *session, const hr_plan *plan)
{
    uint32_t sharers = 0;
    for (size_t i = 0; i < plan->count; i++)
        sharers += plan->candidates[i].shown.chosen && hasher_is_native(plan->candidates[i].plugin);
    return (uint32_t)max_u64(session->threads / max_u64(sharers, 1), 1);
}

static void call_up_next_in_line(const hr_plan *plan, size_t failed, attempt *attempts)
{
    for (size_t i = failed + 1; i < plan->count; i++) {
        const candidate *option = &plan->candidates[i];
        if (option->eligible && !option->shown.chosen &&
            strcmp(option->target->id, plan->candidates[failed].target->id) == 0) {
            attempts[i].due = true;
            return;
        }
    }
}

/* Starts all that are chosen side by side. Returns how many run. */
static size_t make_attempts(hr_session *session, const hr_plan *plan, const hr_cancel *cancel,
                            attempt *attempts)
{
    const uint32_t cores = cores_for_each(session, plan);
    size_t running = 0;
    for (uint32_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < plan->count; i++) {
            attempt *next = &attempts[i];
            next->due |= plan->candidates[i].shown.chosen;
            if (next->due && !next->member && next->status == HR_OK)
                next->status =
                    launch(session, &plan->candidates[i], cores, cancel, &next->member, &next->why);
            if (!pass || !next->due)
                continue;
            if (next->member)
                next->status = crew_await_start(&session->team, next->member, cancel, &next->why);
            if (next->status == HR_OK)
                running++;
            else if (next->status != HR_CANCELLED)
                call_up_next_in_line(plan, i, attempts);
        }
    }
    return running;
}

/* With `may_go_on`, having nothing to run is no failure. One failure among successes is a warning,
 * unless a setting of something that was named is at fault. */
static hr_status start_plan(hr_session *session, const hr_plan *plan, bool named, bool may_go_on,
                            const hr_cancel *cancel, hr_error *err)
{
    attempt *attempts = calloc(plan->count + 1, sizeof *attempts);
    if (!attempts)
        return FAIL_NO_MEMORY(err, "the list of devices");
    const bool survives = make_attempts(session, plan, cancel, attempts) || may_go_on;
    hr_status status = HR_OK;
    for (size_t i = 0; i < plan->count; i++) {
        const attempt *made = &attempts[i];
        const candidate *option = &plan->candidates[i];
        const bool fatal =
            !survives || made->status == HR_CANCELLED || (named && made->status == HR_BAD_INPUT);
        if (made->status != HR_OK && fatal && status == HR_OK) {
            status = made->status;
            *err = made->why;
        } else if (made->status != HR_OK && made->status != HR_CANCELLED) {
            log_write(&session->engine->log, HR_LOG_WARNING, "not using %s", made->why.message);
        } else if (!option->target && survives) {
            log_write(&session->engine->log, named ? HR_LOG_WARNING : HR_LOG_DEBUG,
                      "not using %s: %s", option->plugin->table.name, option->shown.reason);
        } else if (made->due && made->status == HR_OK) {
            log_write(&session->engine->log, HR_LOG_DEBUG, "using %s on %s (%s)",
                      option->plugin->table.name, option->target->id,
                      option->target->declared.name);
        }
    }
    free(attempts);
    return status == HR_OK && !survives ? plan_explain_nothing(plan, &session->wanted, err)
                                        : status;
}

static bool has_running_unit(const crew *team)
{
    for (const unit *member = team->units; member; member = member->next)
        if (member->report.state == HR_STATE_RUNNING)
            return true;
    return false;
}

static bool has_backlog(crew *team)
{
    for (job *work = team->jobs; work; work = work->next)
        if (crew_has_work(team, work))
            return true;
    return false;
}

static void *hold_reserve(void *argument)
{
    hr_session *session = argument;
    crew *team = &session->team;
    pthread_mutex_lock(&team->lock);
    for (double waited = 0; waited < backlog_seconds && has_running_unit(team) &&
                            !hr_cancel_triggered(&team->closing);) {
        const double start = clock_seconds();
        if (!team->jobs) {
            pthread_cond_wait(&team->for_callers, &team->lock);
            continue;
        }
        cond_wait_briefly(&team->for_callers, &team->lock);
        waited += has_backlog(team) ? clock_seconds() - start : 0;
    }
    const bool needed = session->starting_reserve = !hr_cancel_triggered(&team->closing);
    pthread_mutex_unlock(&team->lock);

    const hr_selection everything = {0};
    hr_plan *plan = NULL;
    hr_error err;
    hr_status status = HR_CANCELLED;
    if (needed)
        status =
            plan_build(session->engine, &everything, &session->wanted, PLAN_LISTED, &plan, &err);
    if (status == HR_OK)
        status = start_plan(session, plan, false, true, &team->closing, &err);
    if (status != HR_OK && status != HR_CANCELLED)
        log_write(team->log, HR_LOG_WARNING, "%s", err.message);
    hr_plan_close(plan);

    pthread_mutex_lock(&team->lock);
    session->starting_reserve = team->has_reserve = false;
    crew_notify(team);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

static bool any_chosen(const hr_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        if (plan->candidates[i].shown.chosen)
            return true;
    return false;
}

static bool any_listed_hasher(const hr_session *session)
{
    const catalog *plugins = &session->engine->plugins;
    for (size_t i = 0; i < plugins->hasher_count; i++)
        if (!hasher_is_native(plugins->hashers[i]) &&
            algorithm_in(&session->wanted, plugins->hashers[i]))
            return true;
    return false;
}

static hr_status start_scope(hr_session *session, const hr_selection *selection, uint32_t scope,
                             const hr_cancel *cancel, hr_error *err)
{
    hr_plan *plan = NULL;
    hr_status status = plan_build(session->engine, selection, &session->wanted, scope, &plan, err);
    if (status == HR_OK)
        status = start_plan(session, plan, selection->hashers != NULL, false, cancel, err);
    hr_plan_close(plan);
    return status;
}

static hr_status start_with_reserve(hr_session *session, const hr_selection *selection,
                                    const hr_cancel *cancel, hr_error *err)
{
    hr_status status = start_scope(session, selection, PLAN_NATIVE, cancel, err);
    if (status == HR_OK) {
        pthread_mutex_lock(&session->team.lock);
        status = thread_start(&session->reserve, hold_reserve, session, err);
        session->has_reserve_thread = session->team.has_reserve = status == HR_OK;
        pthread_mutex_unlock(&session->team.lock);
        return status;
    }
    hr_error unused;
    if (status == HR_CANCELLED ||
        start_scope(session, selection, PLAN_LISTED, cancel, &unused) != HR_OK)
        return status;
    log_write(&session->engine->log, status == HR_BAD_INPUT ? HR_LOG_INFO : HR_LOG_WARNING,
              "not using the CPU: %s", err->message);
    return HR_OK;
}

hr_status session_muster(hr_session *session, const hr_selection *selection,
                         const hr_cancel *cancel, hr_error *err)
{
    if (selection->hashers)
        return start_scope(session, selection, PLAN_ALL, cancel, err);

    const hr_selection everything = {0};
    hr_plan *native = NULL;
    const hr_status status =
        plan_build(session->engine, &everything, &session->wanted, PLAN_NATIVE, &native, err);
    const bool has_cpu = status == HR_OK && any_chosen(native);
    hr_plan_close(native);
    if (has_cpu && !selection->devices && any_listed_hasher(session))
        return start_with_reserve(session, selection, cancel, err);
    const bool cpu_only =
        has_cpu && word_is(word_trim(word_of(selection->devices)), HR_CPU_DEVICE_ID);
    return start_scope(session, selection, cpu_only ? PLAN_NATIVE : PLAN_ALL, cancel, err);
}
