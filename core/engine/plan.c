/* Deciding which hasher runs on which device. */
#include "engine/plan.h"

#include "base/error.h"
#include "base/sized.h"

#include <stdlib.h>
#include <strings.h>

typedef struct planner {
    hr_engine *engine;
    const hr_selection *selection;
    const algorithm *wanted;
    hr_plan *plan;
    hr_error *err;
} planner;

static bool is_named(const planner *state, const hasher *plugin)
{
    return word_index(word_of(plugin->table.name), state->selection->hashers) >= 0;
}

static hr_status check_names(const planner *state)
{
    FOR_EACH_WORD (name, state->selection->hashers) {
        hasher *plugin = NULL;
        if (catalog_require(&state->engine->plugins, name, &plugin, state->err) != HR_OK)
            return HR_BAD_INPUT;
        if (!state->wanted || algorithm_in(state->wanted, plugin))
            continue;
        error_set(state->err, "%s lacks %s; it has ", plugin->table.name,
                  state->wanted->declared->name);
        for (uint32_t i = 0; i < plugin->table.algorithms.count; i++)
            error_append(state->err, "%s%s", i ? ", " : "",
                         HR_AT(hr_algorithm, plugin->table.algorithms, i)->name);
        return HR_BAD_INPUT;
    }
    return HR_OK;
}

static bool has_real_device(const hasher *plugin)
{
    for (uint32_t i = 0; i < plugin->device_count; i++)
        if (plugin->devices[i].declared.type != HR_DEVICE_CPU)
            return true;
    return false;
}

static const char *disabling_option(const hasher *plugin, const hasher_settings *settings)
{
    for (uint32_t i = 0; i < plugin->table.options.count; i++) {
        const hr_option *option = HR_AT(hr_option, plugin->table.options, i);
        if ((option->flags & HR_OPTION_ZERO_DISABLES) && !settings->options.values[i].number)
            return option->name;
    }
    return NULL;
}

/* Why a hasher may not use a device, or "". */
static const char *objection(const planner *state, const hasher *plugin, const device *target,
                             const hasher_settings *settings, bool named)
{
    const char *asked = state->selection->devices;
    const char *filter = asked ? asked : settings->devices;
    if (filter && !device_matches_any(target, filter))
        return asked ? "not among the devices asked for" : "not among its configured devices";
    const char *option = disabling_option(plugin, settings);
    if (option)
        return arena_printf(&state->plan->pool, "its %s is 0", option);
    if (!settings->enabled)
        return "disabled in the configuration";
    if (hasher_is_native(plugin) || target->declared.type != HR_DEVICE_CPU)
        return "";
    if (!named)
        return "a CPU behind a driver is used only when its hasher is named";
    return filter || !has_real_device(plugin) ? ""
                                              : "beside a GPU, the CPU is used only when named";
}

static hr_status add(const planner *state, hasher *plugin, const device *target, int64_t priority,
                     const char *reason)
{
    hr_plan *plan = state->plan;
    candidate *grown = reason ? reallocarray(plan->candidates, plan->count + 1, sizeof *grown) : 0;
    if (!grown)
        return FAIL_NO_MEMORY(state->err, "the list of devices");
    plan->candidates = grown;
    const plugin_algorithm *own = state->wanted ? algorithm_in(state->wanted, plugin) : NULL;
    grown[plan->count++] = (candidate){.shown = {.hasher = &plugin->info,
                                                 .algorithm = own ? &own->declared : NULL,
                                                 .device = target ? &target->declared : NULL,
                                                 .device_id = target ? target->id : NULL,
                                                 .reason = reason},
                                       .plugin = plugin,
                                       .target = target,
                                       .priority = priority,
                                       .eligible = !reason[0]};
    return HR_OK;
}

static hr_status add_device(const planner *state, hasher *plugin, const device *target,
                            bool overruled)
{
    hasher_settings settings;
    hr_status status = settings_for(&state->engine->file, plugin, target, &settings, state->err);
    settings.enabled |= overruled;
    if (status == HR_OK)
        status = add(state, plugin, target, settings.priority,
                     objection(state, plugin, target, &settings, is_named(state, plugin)));
    const char *if_named =
        status == HR_OK ? objection(state, plugin, target, &settings, true) : NULL;
    if (if_named) {
        hr_candidate *shown = &state->plan->candidates[state->plan->count - 1].shown;
        shown->available = !if_named[0];
        shown->configured_options = settings.configured;
    }
    value_list_free(&settings.options);
    return status;
}

static hr_status add_hasher(const planner *state, hasher *plugin)
{
    hasher_settings general;
    hr_status status = settings_for(&state->engine->file, plugin, NULL, &general, state->err);
    value_list_free(&general.options);
    if (status != HR_OK)
        return status;
    /* Its driver may be the very reason that it is disabled. */
    if (!general.enabled && !is_named(state, plugin) &&
        !settings_enable_a_device(&state->engine->file, plugin))
        return add(state, plugin, NULL, 0, "disabled in the configuration");
    hr_error why;
    if (hasher_start(plugin, &why) != HR_OK)
        return add(state, plugin, NULL, 0, arena_printf(&state->plan->pool, "%s", why.message));
    if (!atomic_exchange(&plugin->sections_checked, true))
        settings_warn_of_absent_devices(&state->engine->file, plugin);
    const bool overruled = !general.enabled && is_named(state, plugin);
    for (uint32_t i = 0; status == HR_OK && i < plugin->device_count; i++)
        status = add_device(state, plugin, &plugin->devices[i], overruled);
    return status;
}

static hr_status check_devices(const planner *state)
{
    const hr_plan *plan = state->plan;
    FOR_EACH_WORD (term, state->selection->devices) {
        bool found = false;
        for (size_t i = 0; i < plan->count; i++)
            found |= plan->candidates[i].target && device_matches(plan->candidates[i].target, term);
        if (found)
            continue;
        error_set(state->err, "no device matches '%.*s'", WORD_ARGS(term));
        for (size_t i = 0; i < plan->count; i++) {
            const candidate *option = &plan->candidates[i];
            error_append(state->err, "; %s", option->plugin->table.name);
            if (option->target)
                error_append(state->err, " has %s (%s)", option->target->id,
                             option->target->declared.name);
            else
                error_append(state->err, ": %s", option->shown.reason);
        }
        return HR_BAD_INPUT;
    }
    return HR_OK;
}

static int32_t rank_of(const candidate *option)
{
    return option->shown.algorithm ? option->shown.algorithm->rank : 0;
}

static int by_preference(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b) ? -1 : 1;
    if (a->plugin != b->plugin)
        return strcasecmp(a->plugin->table.name, b->plugin->table.name);
    return a->target < b->target ? -1 : a->target > b->target;
}

static const char *explain_choice(const planner *state, const candidate *option, bool *chosen)
{
    *chosen = true;
    if (state->selection->hashers)
        return "named";
    if (!state->wanted)
        return "available";
    for (const candidate *rival = state->plan->candidates; rival < option; rival++) {
        if (!rival->shown.chosen || strcmp(rival->target->id, option->target->id) != 0)
            continue;
        *chosen = false;
        return arena_printf(&state->plan->pool, "%s comes first by %s", rival->plugin->table.name,
                            rival->priority != option->priority ? "priority"
                            : rank_of(rival) != rank_of(option) ? "rank"
                                                                : "name");
    }
    return "first on this device by priority, rank and name";
}

static hr_status choose(const planner *state)
{
    hr_plan *plan = state->plan;
    if (plan->count)
        qsort(plan->candidates, plan->count, sizeof *plan->candidates, by_preference);
    for (size_t i = 0; i < plan->count; i++) {
        candidate *option = &plan->candidates[i];
        if (option->eligible)
            option->shown.reason = explain_choice(state, option, &option->shown.chosen);
        if (!option->shown.reason)
            return FAIL_NO_MEMORY(state->err, "the list of devices");
    }
    return HR_OK;
}

hr_status plan_build(hr_engine *engine, const hr_selection *selection, const algorithm *wanted,
                     uint32_t scope, hr_plan **out, hr_error *err)
{
    const planner state = {engine, selection, wanted, calloc(1, sizeof(hr_plan)), err};
    if (!state.plan)
        return FAIL_NO_MEMORY(err, "the list of devices");
    hr_status status = check_names(&state);
    for (size_t i = 0; status == HR_OK && i < engine->plugins.hasher_count; i++) {
        hasher *plugin = engine->plugins.hashers[i];
        if ((scope & (hasher_is_native(plugin) ? PLAN_NATIVE : PLAN_LISTED)) &&
            (!selection->hashers || is_named(&state, plugin)) &&
            (!wanted || algorithm_in(wanted, plugin)))
            status = add_hasher(&state, plugin);
    }
    if (status == HR_OK)
        status = check_devices(&state);
    if (status == HR_OK)
        status = choose(&state);
    if (status != HR_OK) {
        hr_plan_close(state.plan);
        return status;
    }
    *out = state.plan;
    return HR_OK;
}

hr_status plan_explain_nothing(const hr_plan *plan, const algorithm *wanted, hr_error *err)
{
    hr_status status = HR_BAD_INPUT;
    error_set(err, "no device can run %s", wanted->declared->name);
    for (size_t i = 0; i < plan->count; i++) {
        const candidate *option = &plan->candidates[i];
        error_append(err, "; %s%s%s: %s", option->plugin->table.name, option->target ? " on " : "",
                     option->target ? option->target->id : "", option->shown.reason);
        if (!option->target && option->plugin->start_status != HR_OK)
            status = HR_UNAVAILABLE;
    }
    return status;
}

static bool is_empty_list(const char *list)
{
    word rest = word_of(list);
    word entry;
    return list && !word_next(&rest, &entry);
}

hr_status selection_read(const hr_selection *given, hr_selection *out, hr_error *err)
{
    *out = (hr_selection){0};
    if (given)
        SIZED_READ(out, given);
    if (is_empty_list(out->hashers) || is_empty_list(out->devices))
        return FAIL(err, HR_BAD_INPUT, "the list of %s is empty",
                    is_empty_list(out->hashers) ? "hashers" : "devices");
    return HR_OK;
}

hr_status hr_plan_open(hr_engine *engine, const hr_selection *given, hr_plan **out, hr_error *err)
{
    hr_selection selection;
    algorithm wanted = {0};
    hr_status status = selection_read(given, &selection, err);
    if (status == HR_OK && selection.algorithm)
        status = algorithm_resolve(&engine->plugins, selection.algorithm, selection.hashers,
                                   &wanted, err);
    if (status == HR_OK)
        status =
            plan_build(engine, &selection, wanted.declared ? &wanted : NULL, PLAN_ALL, out, err);
    algorithm_free(&wanted);
    return status;
}

const hr_candidate *hr_plan_candidate(const hr_plan *plan, size_t index)
{
    return index < plan->count ? &plan->candidates[index].shown : NULL;
}

void hr_plan_close(hr_plan *plan)
{
    if (!plan)
        return;
    free(plan->candidates);
    arena_free(&plan->pool);
    free(plan);
}
