/* Opening and closing a unit and its workers. */
#include "engine/unit.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "engine/tuned.h"
#include "loader/proxy.h"
#include "loader/shape.h"

#include <stdlib.h>

static hr_status call_open(unit *member, const value_list *parameters, const value_list *options,
                           hr_error *err)
{
    const unit_settings *settings = &member->settings;
    const hasher *plugin = member->callee;
    member->shape = *member->own->declared.shape;
    member->opened = (hr_open_result){.size = sizeof member->opened, .shape = &member->shape};
    if (!plugin->table.open)
        return HR_OK;
    const hr_open_request request = {.size = sizeof request,
                                     .device_index = settings->target->index,
                                     .algorithm_index = member->own->index,
                                     .cores = settings->cores,
                                     .host_memory_bytes = member->host_memory_bytes,
                                     .keys_kept = settings->engine->own.keys_kept,
                                     .parameters = value_list_array(parameters),
                                     .options = value_list_array(options)};
    plugin_call call;
    return call_end(
        &call,
        plugin->table.open(call_begin(&call, plugin, &member->stop), &request, &member->opened),
        err);
}

static hr_status accept_opened(unit *member, hr_error *err)
{
    hr_open_result *opened = &member->opened;
    const uint32_t cores = member->settings.cores;
    if (shape_validate(&member->shape, err) != HR_OK)
        return HR_FAILED;
    if (member->shape.key_kind != member->own->declared.shape->key_kind)
        return FAIL(err, HR_FAILED, "opening it changed the kind of key");
    if (opened->worker_kind > HR_WORKERS_WAIT)
        return FAIL(err, HR_FAILED, "unknown kind of worker %u", opened->worker_kind);
    if (!opened->workers || (opened->worker_kind == HR_WORKERS_COMPUTE && opened->workers > cores))
        opened->workers = cores;
    if (opened->workers > MAX_WORKERS)
        return FAIL(err, HR_FAILED, "it asks for %u workers; the most is %d", opened->workers,
                    MAX_WORKERS);
    opened->granularity = (uint32_t)max_u64(opened->granularity, 1);
    opened->batch_size = (uint32_t)max_u64(opened->batch_size, opened->granularity);
    if (!opened->batch_limit)
        opened->batch_limit = UINT32_MAX;
    member->workers = calloc(opened->workers, sizeof *member->workers);
    return member->workers ? HR_OK : FAIL_NO_MEMORY(err, "workers");
}

static hr_status open_with(unit *member, const char *tuned, hr_error *err)
{
    const unit_settings *settings = &member->settings;
    value_list parameters;
    hasher_settings configured = {0};
    hr_status status = algorithm_values(settings->wanted, &member->own->declared, &parameters, err);
    if (status == HR_OK)
        status = settings_for(&settings->engine->file, settings->plugin, settings->target,
                              &configured, err);
    if (status == HR_OK)
        status = tuned_apply(settings->plugin, tuned, &configured, err);
    if (status == HR_OK)
        status = call_open(member, &parameters, &configured.options, err);
    value_list_free(&parameters);
    value_list_free(&configured.options);
    return status;
}

static hr_status open_as_configured(unit *member, hr_error *err)
{
    const unit_settings *settings = &member->settings;
    char tuned[TUNED_SIZE];
    if (settings->trial || !tuned_read(settings->plugin, settings->target, settings->wanted, tuned))
        return open_with(member, settings->trial, err);
    const hasher *plugin = settings->plugin;
    const hr_status status = open_with(member, tuned, err);
    /* The configuration or the free memory may have changed since. */
    if (status == HR_BAD_INPUT || status == HR_NO_MEMORY) {
        log_write(plugin->log, HR_LOG_WARNING, "%s on %s: not using the tuned %s: %s",
                  plugin->table.name, settings->target->id, tuned, err->message);
        return open_with(member, NULL, err);
    }
    if (status == HR_OK)
        log_write(plugin->log, HR_LOG_INFO,
                  "%s on %s: using the tuned %s, unless configured otherwise", plugin->table.name,
                  settings->target->id, tuned);
    return status;
}

static hr_status release_callee(unit *member, hr_error *err)
{
    return member->callee->is_proxy ? proxy_free(member->callee, err) : HR_OK;
}

hr_status unit_open(unit *member, hr_error *err)
{
    const unit_settings *settings = &member->settings;
    const own_settings *own = &settings->engine->own;
    member->own = algorithm_in(settings->wanted, settings->plugin);
    member->callee =
        settings->plugin->rules->host_program
            ? proxy_new(settings->plugin, settings->target,
                        settings->never_restarts ? 0 : own->restarts_per_hour, &member->stop)
            : settings->plugin;
    if (!member->callee)
        return FAIL_NO_MEMORY(err, "a device");
    member->host_memory_bytes = machine_read_limits("").memory_bytes;
    hr_error unused;
    hr_status status = open_as_configured(member, err);
    if (status != HR_OK) {
        release_callee(member, &unused);
        return status;
    }
    const uint64_t keys_that_fit =
        member->host_memory_bytes / max_u64(member->opened.key_host_bytes, 1);
    key_cache_open(&member->keys, member->callee, member->opened.device,
                   (uint32_t)max_u64(min_u64(own->keys_kept, keys_that_fit), 1));
    status = accept_opened(member, err);
    if (status != HR_OK)
        unit_close(member, &unused);
    return status;
}

hr_status unit_close(unit *member, hr_error *err)
{
    const hasher *plugin = member->callee;
    key_cache_close(&member->keys);
    plugin_call call;
    if (plugin->table.close)
        plugin->table.close(call_begin(&call, plugin, NULL), member->opened.device);
    free(member->workers);
    member->workers = NULL;
    return release_callee(member, err);
}

static void *open_and_close(void *argument)
{
    unit *member = argument;
    member->failure = unit_open(member, &member->why);
    if (member->failure == HR_OK)
        unit_close(member, &member->why);
    return NULL;
}

hr_status unit_describe(const unit_settings *settings, hr_shape *shape, hr_error *err)
{
    unit member = {.settings = *settings};
    const hr_status status = thread_start(&member.leader, open_and_close, &member, err);
    if (status != HR_OK)
        return status;
    pthread_join(member.leader, NULL);
    if (member.failure == HR_OK)
        *shape = member.shape;
    else
        *err = member.why;
    return member.failure;
}

hr_status worker_open(worker *hand, hr_error *err)
{
    const unit *member = hand->owner;
    const hasher *plugin = member->callee;
    if (!plugin->table.worker_open)
        return HR_OK;
    const hr_worker_request request = {sizeof request, hand->index, member->opened.device};
    hr_worker_result result = {.size = sizeof result};
    plugin_call call;
    const hr_status status =
        plugin->table.worker_open(call_begin(&call, plugin, &member->stop), &request, &result);
    hand->handle = result.worker;
    return call_end(&call, status, err);
}

void worker_close(worker *hand)
{
    const hasher *plugin = hand->owner->callee;
    worker_drop_key(hand);
    plugin_call call;
    if (plugin->table.worker_close)
        plugin->table.worker_close(call_begin(&call, plugin, NULL), hand->handle);
    free(hand->scratch);
}

bool worker_holds_key(const worker *hand, hr_bytes key)
{
    return hand->owner->shape.key_kind != HR_KEY_PREPARED ||
           (hand->key && bytes_equal(hand->key->bytes, key));
}

hr_status worker_hold_key(worker *hand, hr_bytes key, uint64_t expected_hashes, hr_error *err)
{
    if (worker_holds_key(hand, key))
        return HR_OK;
    worker_drop_key(hand);
    unit *member = hand->owner;
    return key_cache_pin(&member->keys, key, expected_hashes, &member->stop, &hand->key, err);
}

void worker_drop_key(worker *hand)
{
    if (hand->key)
        key_cache_unpin(&hand->owner->keys, hand->key);
    hand->key = NULL;
}
