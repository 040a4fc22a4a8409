/* Having one hasher's results recomputed by another, on the CPU. */
#include "engine/checkers.h"

#include "base/error.h"
#include "base/thread.h"
#include "engine/plan.h"

#include <stdlib.h>
#include <string.h>

typedef struct checker {
    hasher *plugin;
    crew team;
    unit *member; /* NULL until it is needed */
    bool dismissed;
} checker;

static void add(checkers *judges, hasher *plugin)
{
    for (size_t i = 0; i < judges->count; i++)
        if (judges->list[i].plugin == plugin)
            return;
    checker *judge = &judges->list[judges->count++];
    judge->plugin = plugin;
    crew_open(&judge->team, &judges->common.engine->log);
}

hr_status checkers_open(checkers *judges, hr_engine *engine, const algorithm *wanted,
                        const hr_shape *shape, uint32_t cores, hr_error *err)
{
    *judges = (checkers){.common = {.engine = engine, .wanted = wanted, .cores = cores},
                         .shape = shape,
                         .budget = {.cores = cores, .opened_at = clock_seconds()}};
    pthread_mutex_init(&judges->lock, NULL);
    const hr_selection everything = {0};
    hr_plan *plan = NULL;
    const hr_status status = plan_build(engine, &everything, wanted, PLAN_NATIVE, &plan, err);
    if (status != HR_OK)
        return status;
    judges->list = calloc(plan->count + 1, sizeof *judges->list);
    for (size_t i = 0; judges->list && i < plan->count; i++)
        if (plan->candidates[i].eligible)
            add(judges, plan->candidates[i].plugin);
    hr_plan_close(plan);
    if (!judges->list)
        return FAIL_NO_MEMORY(err, "the list of hashers");
    /* Disabling the reference keeps it from ordinary work, not from this. */
    if (wanted->describer->info.is_reference && hasher_is_native(wanted->describer) &&
        hasher_start(wanted->describer, err) == HR_OK)
        add(judges, wanted->describer);
    return HR_OK;
}

void checkers_close(checkers *judges)
{
    for (size_t i = 0; i < judges->count; i++)
        crew_close(&judges->list[i].team);
    free(judges->list);
    pthread_mutex_destroy(&judges->lock);
}

bool checkers_cover(const checkers *judges, const hasher *producer)
{
    return judges->count > 1 || (judges->count == 1 && judges->list[0].plugin != producer);
}

static void dismiss(checkers *judges, checker *judge, const char *why)
{
    pthread_mutex_lock(&judges->lock);
    if (!judge->dismissed)
        log_write(judge->team.log, HR_LOG_WARNING, "%s no longer checks results: %s",
                  judge->plugin->table.name, why);
    judge->dismissed = true;
    pthread_mutex_unlock(&judges->lock);
}

static hr_status summon(checkers *judges, checker *judge, hr_error *err)
{
    hr_status status = HR_OK;
    pthread_mutex_lock(&judges->lock);
    if (judge->dismissed) {
        status = FAIL(err, HR_UNAVAILABLE, "it is dismissed");
    } else if (!judge->member) {
        unit_settings settings = judges->common;
        settings.plugin = judge->plugin;
        settings.target = &judge->plugin->devices[0];
        /* What it checks vouches for it in turn. */
        settings.has_checker = true;
        judge->team.shape = *judges->shape;
        status = crew_add(&judge->team, &settings, &judge->member, err);
    }
    pthread_mutex_unlock(&judges->lock);
    return status;
}

/* Finds the first task on which `judge` disagrees, or `count` if there is none. */
static hr_status compare(checkers *judges, checker *judge, const hash_task *tasks, uint64_t count,
                         const hr_cancel *cancel, uint64_t *disputed, hr_error *err)
{
    const uint64_t size = hr_outputs_size(judges->shape);
    hash_task *again = calloc(count, sizeof *again + size);
    if (!again)
        return FAIL_NO_MEMORY(err, "checking results");
    for (uint64_t i = 0; i < count; i++)
        again[i] = (hash_task){tasks[i].input, tasks[i].key, (uint8_t *)(again + count) + i * size};
    hr_status status = summon(judges, judge, err);
    if (status == HR_OK)
        status = crew_hash(&judge->team, again, count, cancel, err);
    *disputed = 0;
    while (status == HR_OK && *disputed < count &&
           memcmp(again[*disputed].outputs, tasks[*disputed].outputs, size) == 0)
        ++*disputed;
    free(again);
    if (status != HR_OK && status != HR_CANCELLED && status != HR_BAD_INPUT)
        dismiss(judges, judge, err->message);
    return status;
}

/* Whether the reference takes the producer's side over one task. */
static bool upheld(checkers *judges, const hasher *producer, const checker *accuser,
                   const hash_task *task, const hr_cancel *cancel)
{
    for (checker *judge = judges->list; judge < judges->list + judges->count; judge++) {
        uint64_t disputed = 0;
        hr_error unused;
        if (judge->plugin->info.is_reference && judge != accuser)
            return judge->plugin == producer ||
                   (compare(judges, judge, task, 1, cancel, &disputed, &unused) == HR_OK &&
                    disputed == 1);
    }
    return false;
}

hr_status checkers_check(checkers *judges, const hasher *producer, const hash_task *tasks,
                         uint64_t count, const hr_cancel *cancel, hr_error *err)
{
    for (checker *judge = judges->list; judge < judges->list + judges->count; judge++) {
        if (judge->plugin == producer)
            continue;
        uint64_t disputed = 0;
        const hr_status status = compare(judges, judge, tasks, count, cancel, &disputed, err);
        if (status == HR_OK && disputed == count)
            return HR_OK;
        if (status == HR_OK && upheld(judges, producer, judge, &tasks[disputed], cancel))
            dismiss(judges, judge, "the reference shows that it is wrong");
        else if (hr_cancel_triggered(cancel))
            return FAIL(err, HR_CANCELLED, "cancelled");
        else if (status == HR_OK)
            return FAIL(err, HR_WRONG, "%s computes another digest", judge->plugin->table.name);
    }
    return FAIL(err, HR_UNAVAILABLE, "no other hasher on the CPU can recompute %s's results",
                producer->table.name);
}

double checkers_seconds_for_one(checkers *judges)
{
    pthread_mutex_lock(&judges->lock);
    const double seconds = judges->budget.last_seconds;
    pthread_mutex_unlock(&judges->lock);
    return seconds;
}

bool checkers_are_quick(checkers *judges)
{
    pthread_mutex_lock(&judges->lock);
    const bool quick = sampling_is_quick(&judges->budget);
    pthread_mutex_unlock(&judges->lock);
    return quick;
}

bool checkers_begin_sample(checkers *judges, double now, bool regardless)
{
    pthread_mutex_lock(&judges->lock);
    const bool begun = sampling_begin(&judges->budget, now, regardless);
    pthread_mutex_unlock(&judges->lock);
    return begun;
}

void checkers_end_sample(checkers *judges, double began_at, bool answered)
{
    pthread_mutex_lock(&judges->lock);
    sampling_end(&judges->budget, began_at, clock_seconds(), answered);
    pthread_mutex_unlock(&judges->lock);
}
