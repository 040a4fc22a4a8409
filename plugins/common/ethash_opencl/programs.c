/* A device's programs: the general one, and those that search. */
#include "ethash_opencl/programs.h"

#include "ethash_opencl/dataset.h"

#include <hashrack/opencl.h>

#include <stdlib.h>
#include <time.h>

enum {
    /* The present period and the next, on both sides of a change that a pool takes back. */
    SLOTS = 4,
    /* So that a short command does not end by waiting for a compiler. */
    AHEAD_SECONDS = 1,
    PAUSE_NS = 1000000,
    PREAMBLE_SIZE = 2048
};

typedef struct recipe {
    const ethash_variant *variant;
    uint64_t period;
    uint32_t parts;
} recipe;

typedef struct slot {
    const ethash_device *device;
    recipe wanted; /* with no variant if it is free */
    uint64_t last_used;
    background task;
    _Atomic bool is_compiling; /* meanwhile the task has the two below */
    hr_status status;
    cl_program program;
} slot;

struct programs {
    pthread_mutex_t lock;
    slot slots[SLOTS];
    uint64_t uses;
};

hr_status programs_build_general(const hr_call *call, ethash_device *device)
{
    return hr_ocl_program_build(call, &device->opened,
                                "-DSEARCHING=0 -DPARTS=1 -DGROUP_SIZE=%u -DTEAM=4 -DIN_FLIGHT=4",
                                device->group_size);
}

static void write_period(const progpow_rules *rules, uint64_t period, char text[PREAMBLE_SIZE])
{
    progpow_program program;
    progpow_generate(rules, period, &program);
    int used = snprintf(text, PREAMBLE_SIZE, "#define RULES {%u, %u, %u, %u, %u, %u, %u, {",
                        rules->period_blocks, rules->registers, rules->lookups, rules->maths,
                        rules->rounds, rules->math_shift, rules->ends);
    for (size_t i = 0; i < sizeof rules->letters; i++)
        used += snprintf(text + used, (size_t)(PREAMBLE_SIZE - used), "%u,", rules->letters[i]);
    used += snprintf(text + used, (size_t)(PREAMBLE_SIZE - used), "}}\n#define STEPS");
    for (uint32_t i = 0; i < program.count; i++) {
        const progpow_step *step = &program.steps[i];
        if (i == program.count - PROGPOW_LOADS)
            used += snprintf(text + used, (size_t)(PREAMBLE_SIZE - used), "\n#define LOAD_STEPS");
        used += snprintf(text + used, (size_t)(PREAMBLE_SIZE - used), " STEP(%u,%u,%u,%u,%u,%u)",
                         step->kind, step->a, step->b, step->target, step->merge, step->bits);
    }
    snprintf(text + used, (size_t)(PREAMBLE_SIZE - used), "\n");
}

static void compile(const hr_call *call, void *argument)
{
    slot *place = argument;
    const ethash_device *device = place->device;
    const bool has_periods = is_progpow(place->wanted.variant);
    char preamble[PREAMBLE_SIZE] = "\n";
    char options[HR_TEXT_SIZE];
    if (has_periods)
        write_period(&place->wanted.variant->progpow, place->wanted.period, preamble);
    /* Eight chains at once measure fastest with shuffles, and four with barriers. */
    const int chains = device->opened.uses_ptx ? 8 : 4;
    snprintf(options, sizeof options,
             "-DSEARCHING=1 -DPARTS=%u -DGROUP_SIZE=%u -DTEAM=8 -DIN_FLIGHT=%d",
             place->wanted.parts, device->group_size, has_periods ? 1 : chains);
    place->status =
        hr_ocl_program_generate(call, &device->opened, preamble, options, &place->program);
    place->is_compiling = false;
}

struct programs *programs_new(const ethash_device *device)
{
    struct programs *all = calloc(1, sizeof *all);
    if (all)
        pthread_mutex_init(&all->lock, NULL);
    for (size_t i = 0; all && i < SLOTS; i++)
        all->slots[i].device = device;
    return all;
}

static void clear(slot *place)
{
    background_stop(&place->task);
    if (place->program)
        clReleaseProgram(place->program);
    *place = (slot){.device = place->device};
}

void programs_free(struct programs *all)
{
    if (!all)
        return;
    for (size_t i = 0; i < SLOTS; i++)
        clear(&all->slots[i]);
    pthread_mutex_destroy(&all->lock);
    free(all);
}

/* Under the lock. Finds the recipe's slot, or starts its compiler in the one that has been idle
 * longest. NULL while all are busy. */
static slot *order(const hr_call *call, struct programs *all, recipe wanted, uint32_t delay_seconds)
{
    slot *idle = NULL;
    for (slot *place = all->slots; place < all->slots + SLOTS; place++) {
        if (place->wanted.variant == wanted.variant && place->wanted.period == wanted.period &&
            place->wanted.parts == wanted.parts) {
            place->last_used = ++all->uses;
            return place;
        }
        if (!place->is_compiling && (!idle || place->last_used < idle->last_used))
            idle = place;
    }
    if (!idle)
        return NULL;
    clear(idle);
    idle->wanted = wanted;
    idle->last_used = ++all->uses;
    idle->is_compiling = true;
    if (!background_start(call, &idle->task, delay_seconds, compile, idle)) {
        idle->status = HR_FAIL(&idle->task.call, HR_NO_MEMORY, "cannot start a thread to compile");
        idle->is_compiling = false;
    }
    return idle;
}

/* Leaves `out` NULL if the program is not ready. */
static hr_status try_to_get(const hr_call *call, struct programs *all, recipe wanted,
                            cl_program *out)
{
    hr_status status = HR_OK;
    pthread_mutex_lock(&all->lock);
    slot *place = order(call, all, wanted, 0);
    if (place && place->is_compiling) {
        background_hurry(&place->task);
    } else if (place && place->status != HR_OK) {
        status = HR_FAIL(call, place->status, "%s", place->task.message);
        clear(place);
    } else if (place) {
        clRetainProgram(*out = place->program);
        wanted.period++;
        /* Oclgrind corrupts its own tables when two threads call it. */
        if (is_progpow(wanted.variant) && !place->device->opened.device->is_simulator)
            order(call, all, wanted, AHEAD_SECONDS);
    }
    pthread_mutex_unlock(&all->lock);
    return status;
}

hr_status programs_get(const hr_call *call, const device_key *key, const hr_ocl_split *dataset,
                       uint64_t period, cl_program *out)
{
    const recipe wanted = {key->epoch.variant, period,
                           (uint32_t)divide_up(dataset_blocks(key), dataset->items_per_part)};
    *out = NULL;
    for (bool is_first = true;; is_first = false) {
        TRY(try_to_get(call, key->device->programs, wanted, out));
        if (*out)
            return HR_OK;
        if (is_first)
            call->progress(call, "building kernels", 0, 0);
        if (call->cancelled(call))
            return HR_CANCELLED;
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
}
