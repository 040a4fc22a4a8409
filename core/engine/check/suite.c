/* Taking each hasher, device and algorithm through the checks. */
#include "base/error.h"
#include "base/machine.h"
#include "base/sized.h"
#include "base/thread.h"
#include "engine/check/exam.h"
#include "engine/plan.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct suite {
    hr_engine *engine;
    hr_check_job job;
    hr_selection selection;
    bool stopped;
} suite;

/* A hasher that is isolated has guards behind its buffers in every call. */
static hr_status check_buffer_bounds(exam *test, hr_error *err)
{
    if (!test->settings.plugin->rules->host_program)
        return FAIL(err, CHECK_SKIPPED, "only a child process has guards");
    *err = test->overrun;
    return err->message[0] ? HR_WRONG : HR_OK;
}

static const struct check {
    const char *name;
    check_function *run;
} checks[] = {{"open", exam_open},
              {"description", check_description},
              {"known-answers", check_known_answers},
              {"reference", check_reference},
              {"batch-edges", check_batch_edges},
              {"search", check_search},
              {"range-edges", check_range_edges},
              {"full-hit-buffer", check_full_hit_buffer},
              {"key-changes", check_key_changes},
              {"concurrent-workers", check_concurrent_workers},
              {"cancellation", check_cancellation},
              {"buffer-bounds", check_buffer_bounds},
              {"close", exam_close}};

static void pronounce(suite *run, hr_verdict verdict, hr_status status, const hr_error *why)
{
    verdict.verdict = status == HR_OK           ? HR_VERDICT_PASSED
                      : status == CHECK_SKIPPED ? HR_VERDICT_SKIPPED
                                                : HR_VERDICT_FAILED;
    hr_error detail;
    error_set(&detail, "%s", status == HR_OK ? "" : why->message);
    verdict.detail = detail.message;
    if (verdict.verdict != HR_VERDICT_FAILED || !verdict.reproducer)
        verdict.reproducer = "";
    run->stopped |=
        hr_cancel_triggered(run->job.cancel) || !run->job.on_verdict(run->job.context, &verdict);
}

typedef struct step {
    exam *test;
    const struct check *next;
    hr_status status;
    hr_error why;
    /* The caller's thread and the exam's take turns. */
    sem_t given, done;
} step;

static hr_status take_step(exam *test, check_function *check, hr_error *err)
{
    test->reproducer = NULL;
    hr_status status = exam_open(test, err);
    if (status == HR_OK)
        status = check(test, err);
    if (status == HR_WRONG && !test->overrun.message[0] && strstr(err->message, OVERRUN_MESSAGE))
        test->overrun = *err;
    /* Its process may be gone, or in any state. */
    if (status != HR_OK && status != CHECK_SKIPPED && status != HR_WRONG)
        exam_close(test, &(hr_error){""});
    return status;
}

/* One thread for the whole exam, as a worker is promised. */
static void *take_steps(void *argument)
{
    step *turn = argument;
    while (sem_wait(&turn->given) == 0 && turn->next) {
        turn->status = take_step(turn->test, turn->next->run, &turn->why);
        sem_post(&turn->done);
    }
    exam_close(turn->test, &turn->why);
    return NULL;
}

static hr_status examine(suite *run, const candidate *option, const algorithm *wanted,
                         hr_error *err)
{
    const uint32_t threads = run->engine->own.threads;
    exam test = {
        .settings = {.engine = run->engine,
                     .plugin = option->plugin,
                     .target = option->target,
                     .wanted = wanted,
                     .cores = threads ? threads
                                      : (uint32_t)min_u64(max_u64(machine_read_limits("").cores, 2),
                                                          MAX_WORKERS),
                     .never_restarts = true},
        .cancel = run->job.cancel};
    const bool is_usual = strcmp(wanted->parameters, wanted->defaults) == 0;
    const char *name = arena_printf(&test.pool, "%s%s%.200s", wanted->declared->name,
                                    is_usual ? "" : ":", is_usual ? "" : wanted->parameters);
    step turn = {.test = &test};
    sem_init(&turn.given, 0, 0);
    sem_init(&turn.done, 0, 0);
    pthread_t thread;
    const hr_status status =
        name ? thread_start(&thread, take_steps, &turn, err) : FAIL_NO_MEMORY(err, "a name");
    for (size_t i = 0; status == HR_OK && !run->stopped && i < COUNT_OF(checks); i++) {
        turn.next = &checks[i];
        sem_post(&turn.given);
        (void)TEMP_FAILURE_RETRY(sem_wait(&turn.done));
        pronounce(run,
                  (hr_verdict){option->plugin->table.name, option->target->id, name, checks[i].name,
                               .reproducer = test.reproducer},
                  turn.status, &turn.why);
        if (!i && turn.status != HR_OK)
            break;
    }
    turn.next = NULL;
    sem_post(&turn.given);
    if (status == HR_OK)
        pthread_join(thread, NULL);
    arena_free(&test.pool);
    return status;
}

static hr_status examine_named(suite *run, const candidate *option, const char *name,
                               const char *parameters, hr_error *err)
{
    char *text = NULL;
    if (asprintf(&text, "%s%s%s", name, parameters ? ":" : "", parameters ? parameters : "") < 0)
        return FAIL_NO_MEMORY(err, "a name");
    algorithm wanted;
    hr_status status =
        algorithm_resolve(&run->engine->plugins, text, option->plugin->table.name, &wanted, err);
    if (status == HR_OK && algorithm_in(&wanted, option->plugin))
        status = examine(run, option, &wanted, err);
    algorithm_free(&wanted);
    free(text);
    return status;
}

static bool is_first_with_parameters(hr_array answers, uint32_t index)
{
    const word own = word_of(HR_AT(hr_answer, answers, index)->parameters);
    for (uint32_t i = 0; i < index; i++)
        if (word_is(own, word_of(HR_AT(hr_answer, answers, i)->parameters).start))
            return false;
    return true;
}

/* Each algorithm with every set of parameters that it has a known answer for. */
static hr_status examine_device(suite *run, const candidate *option, hr_error *err)
{
    if (run->selection.algorithm)
        return examine_named(run, option, run->selection.algorithm, NULL, err);
    const hr_array algorithms = option->plugin->table.algorithms;
    for (uint32_t i = 0; i < algorithms.count; i++) {
        const hr_algorithm *own = HR_AT(hr_algorithm, algorithms, i);
        for (uint32_t j = 0; !run->stopped && j < own->answers.count; j++)
            if (is_first_with_parameters(own->answers, j))
                PASS_ON(examine_named(run, option, own->name,
                                      HR_AT(hr_answer, own->answers, j)->parameters, err));
    }
    return HR_OK;
}

static bool is_due(const suite *run, const candidate *option)
{
    return run->selection.hashers ? option->shown.chosen : option->shown.available;
}

static hr_status examine_hasher(suite *run, const hr_plan *plan, const hasher *plugin,
                                hr_error *err)
{
    const candidate *end = plan->candidates + plan->count;
    const candidate *shown = NULL;
    for (const candidate *option = plan->candidates; option < end; option++)
        if (option->plugin == plugin && (!shown || is_due(run, option)))
            shown = option;
    if (!shown)
        return HR_OK;
    hr_verdict whole = {plugin->table.name, "", "", "load", .reproducer = ""};
    pronounce(run, whole, HR_OK, err);
    /* A hasher that was asked for and has nothing to run on has not been shown to be right. */
    const bool is_absent = plugin->start_status == HR_OK || plugin->start_status == HR_UNAVAILABLE;
    whole.check = "devices";
    error_set(err, "%s", shown->shown.reason);
    pronounce(run, whole,
              is_due(run, shown)                     ? HR_OK
              : is_absent && !run->selection.hashers ? CHECK_SKIPPED
                                                     : HR_FAILED,
              err);
    for (const candidate *option = plan->candidates; !run->stopped && option < end; option++)
        if (option->plugin == plugin && is_due(run, option))
            PASS_ON(examine_device(run, option, err));
    return HR_OK;
}

hr_status hr_check(hr_engine *engine, const hr_check_job *given, hr_error *err)
{
    suite run = {.engine = engine};
    SIZED_READ(&run.job, given);
    PASS_ON(selection_read(run.job.selection, &run.selection, err));
    hr_plan *plan = NULL;
    PASS_ON(hr_plan_open(engine, run.job.selection, &plan, err));
    hr_status status = HR_OK;
    for (size_t i = 0; status == HR_OK && !run.stopped && i < engine->plugins.hasher_count; i++)
        status = examine_hasher(&run, plan, engine->plugins.hashers[i], err);
    hr_plan_close(plan);
    return hr_cancel_triggered(run.job.cancel) ? FAIL(err, HR_CANCELLED, "cancelled") : status;
}
