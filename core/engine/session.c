/* Opening, describing and closing a session. */
#include "engine/session.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/sized.h"
#include "engine/plan.h"
#include "loader/shape.h"

#include <math.h>
#include <stdlib.h>

/* Where the describer is not on the CPU, the first unit to open supplies the shape. */
static hr_status resolve_shape(hr_session *session, hr_error *err)
{
    const algorithm *wanted = &session->wanted;
    hasher *describer = wanted->describer;
    if (!wanted->declared->parameters.count) {
        session->team.shape = *wanted->declared->shape;
        return HR_OK;
    }
    if (!hasher_is_native(describer) || hasher_start(describer, err) != HR_OK)
        return HR_OK;
    const unit_settings settings = {.engine = session->engine,
                                    .plugin = describer,
                                    .target = &describer->devices[0],
                                    .wanted = wanted,
                                    .cores = session->threads,
                                    .trial = ""};
    if (unit_describe(&settings, &session->team.shape, err) != HR_BAD_INPUT)
        return HR_OK;
    error_prefix(err, "%s", wanted->declared->name);
    return HR_BAD_INPUT;
}

static void narrow_shape(hr_session *session)
{
    hr_shape taken = {.input_min = UINT32_MAX, .key_min = UINT32_MAX};
    pthread_mutex_lock(&session->team.lock);
    for (const unit *member = session->team.units; member; member = member->next) {
        if (member->report.state != HR_STATE_RUNNING)
            continue;
        taken.input_min = (uint32_t)min_u64(taken.input_min, member->shape.input_min);
        taken.input_max = (uint32_t)max_u64(taken.input_max, member->shape.input_max);
        taken.key_min = (uint32_t)min_u64(taken.key_min, member->shape.key_min);
        taken.key_max = (uint32_t)max_u64(taken.key_max, member->shape.key_max);
    }
    hr_shape *shape = &session->shape;
    *shape = session->team.shape;
    pthread_mutex_unlock(&session->team.lock);
    shape->input_min = (uint32_t)max_u64(shape->input_min, taken.input_min);
    shape->input_max = (uint32_t)min_u64(shape->input_max, taken.input_max);
    shape->key_min = (uint32_t)max_u64(shape->key_min, taken.key_min);
    shape->key_max = (uint32_t)min_u64(shape->key_max, taken.key_max);
}

static hr_status begin(hr_session *session, const hr_session_settings *settings, hr_error *err)
{
    hr_engine *engine = session->engine;
    if (settings->threads > MAX_WORKERS || settings->verify > HR_VERIFY_ALL)
        return FAIL(err, HR_BAD_INPUT, "more than %d threads, or an unknown kind of verification",
                    MAX_WORKERS);
    session->verify = settings->verify ? settings->verify : engine->own.verify;
    session->threads = settings->threads ? settings->threads : engine->own.threads;
    if (!session->threads)
        session->threads = (uint32_t)min_u64(machine_read_limits("").cores, MAX_WORKERS);

    if (settings->trial && !(session->trial = strdup(settings->trial)))
        return FAIL_NO_MEMORY(err, "a session");
    hr_selection selection;
    hr_status status = selection_read(settings->selection, &selection, err);
    if (status == HR_OK)
        status = algorithm_resolve(&engine->plugins, selection.algorithm, selection.hashers,
                                   &session->wanted, err);
    if (status == HR_OK)
        status = checkers_open(&session->judges, engine, &session->wanted, &session->shape,
                               session->threads, err);
    if (status == HR_OK)
        status = resolve_shape(session, err);
    if (status == HR_OK)
        status = session_muster(session, &selection, settings->cancel, err);
    if (status == HR_OK)
        narrow_shape(session);
    return status;
}

hr_status hr_session_open(hr_engine *engine, const hr_session_settings *given, hr_session **out,
                          hr_error *err)
{
    hr_session_settings settings;
    SIZED_READ(&settings, given);
    hr_session *session = calloc(1, sizeof *session);
    if (!session)
        return FAIL_NO_MEMORY(err, "a session");
    session->engine = engine;
    crew_open(&session->team, &engine->log);
    const hr_status status = begin(session, &settings, err);
    if (status != HR_OK) {
        hr_session_close(session);
        return status;
    }
    *out = session;
    return HR_OK;
}

void hr_session_close(hr_session *session)
{
    if (!session)
        return;
    if (session->has_reserve_thread) {
        pthread_mutex_lock(&session->team.lock);
        hr_cancel_trigger(&session->team.closing);
        crew_notify(&session->team);
        pthread_mutex_unlock(&session->team.lock);
        pthread_join(session->reserve, NULL);
    }
    crew_close(&session->team);
    if (session->judges.shape)
        checkers_close(&session->judges);
    algorithm_free(&session->wanted);
    free(session->trial);
    free(session);
}

const hr_algorithm *hr_session_algorithm(const hr_session *session)
{
    return session->wanted.declared;
}

const hr_shape *hr_session_shape(const hr_session *session)
{
    return &session->shape;
}

hr_status hr_input_check(const hr_session *session, const hr_input *input, hr_error *err)
{
    return shape_check_input(&session->shape, input->input, input->key, err);
}

uint64_t hr_session_batch_size(hr_session *session)
{
    const double moment_seconds = 0.03;
    double total = 0;
    pthread_mutex_lock(&session->team.lock);
    for (const unit *member = session->team.units; member; member = member->next)
        for (uint32_t i = 0; member->report.state == HR_STATE_RUNNING && i < member->report.workers;
             i++)
            total += fmax(member->opened.batch_size, member->workers[i].rates[0] * moment_seconds);
    pthread_mutex_unlock(&session->team.lock);
    return clamp_to_u64(total, 1, UINT32_MAX);
}

bool hr_session_starting(hr_session *session)
{
    pthread_mutex_lock(&session->team.lock);
    const bool starting = session->starting_reserve;
    pthread_mutex_unlock(&session->team.lock);
    return starting;
}

bool hr_session_report(hr_session *session, size_t index, hr_device_report *report)
{
    const double checking_seconds = checkers_seconds_for_one(&session->judges);
    pthread_mutex_lock(&session->team.lock);
    const unit *member = session->team.units;
    while (member && index--)
        member = member->next;
    if (member) {
        hr_device_report copy = member->report;
        copy.checked = member->settings.has_checker && !member->has_lost_checker &&
                       session->verify != HR_VERIFY_OFF;
        copy.checking_seconds = checking_seconds;
        SIZED_WRITE(report, &copy);
    }
    pthread_mutex_unlock(&session->team.lock);
    return member != NULL;
}
