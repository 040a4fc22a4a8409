/* A loaded hasher, and the way to call it. */
#include "loader/hasher.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/thread.h"
#include "loader/declaration.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_DEVICES = 64
};

static const plugin_call *host_side(const hr_call *abi)
{
    return (const plugin_call *)abi;
}

static void on_log(const hr_call *abi, uint32_t level, const char *text)
{
    const hasher *plugin = host_side(abi)->plugin;
    log_write(plugin->log, level < HR_LOG_DEBUG ? level : HR_LOG_DEBUG, "%s: %s",
              plugin->table.name, text ? text : "");
}

static void on_progress(const hr_call *abi, const char *stage, uint64_t done, uint64_t total)
{
    const logger *log = host_side(abi)->plugin->log;
    if (!log->on_stage)
        return;
    char clean[HR_TEXT_SIZE];
    snprintf(clean, sizeof clean, "%s", stage ? stage : "");
    text_clean_line(clean);
    log->on_stage(log->context, clean, done, total);
}

static uint32_t on_cancelled(const hr_call *abi)
{
    return hr_cancel_triggered(host_side(abi)->cancel);
}

static const void *on_extension(const hr_call *abi, const char *name)
{
    (void)abi;
    (void)name;
    return NULL;
}

const hr_call *call_begin(plugin_call *call, const hasher *plugin, const hr_cancel *cancel)
{
    call->abi = (hr_call){.size = sizeof call->abi,
                          .message_size = sizeof call->message,
                          .message = call->message,
                          .instance = plugin->instance,
                          .plugin_dir = plugin->directory,
                          .cache_dir = plugin->cache_dir,
                          .log = on_log,
                          .progress = on_progress,
                          .cancelled = on_cancelled,
                          .extension = on_extension};
    call->plugin = plugin;
    call->cancel = cancel;
    call->message[0] = '\0';
    return &call->abi;
}

hr_status call_end(plugin_call *call, hr_status status, hr_error *err)
{
    if (status == HR_OK)
        return HR_OK;
    if (status == HR_CANCELLED)
        return hr_cancel_triggered(call->cancel)
                   ? FAIL(err, HR_CANCELLED, "cancelled")
                   : FAIL(err, HR_FAILED, "it stopped as cancelled without being asked to");
    call->message[sizeof call->message - 1] = '\0';
    memcpy(err->message, call->message, strlen(call->message) + 1);
    text_clean_lines(err->message);
    if (!err->message[0])
        error_set(err, "it failed with status %d and no message", status);
    return status < HR_OK || status > HR_WRONG ? HR_FAILED : status;
}

hr_status hasher_load(const char *path, const char *cache_root, const logger *log, hasher **out,
                      hr_error *err)
{
    hasher *plugin = calloc(1, sizeof *plugin);
    if (!plugin)
        return FAIL_NO_MEMORY(err, "a plugin");
    pthread_mutex_init(&plugin->start_lock, NULL);
    plugin->log = log;

    image object;
    hr_status status = image_open(path, &object, err);
    if (status == HR_OK)
        status = declaration_read(&object, &plugin->pool, &plugin->table, err);
    if (status == HR_OK) {
        char *shown_path = arena_printf(&plugin->pool, "%s", path);
        char *directory = arena_printf(&plugin->pool, "%s", path);
        if (shown_path && directory) {
            text_clean_line(shown_path);
            plugin->info = (hr_hasher_info){.declared = &plugin->table, .path = shown_path};
            plugin->directory = dirname(directory);
        } else {
            status = FAIL_NO_MEMORY(err, "a plugin");
        }
    }
    if (status != HR_OK) {
        hasher_unload(plugin);
        return status;
    }
    if (cache_root)
        plugin->cache_dir = arena_printf(&plugin->pool, "%s/%s", cache_root, plugin->table.name);
    *out = plugin;
    return HR_OK;
}

void hasher_unload(hasher *plugin)
{
    plugin_call call;
    if (plugin->initialised && plugin->table.shutdown)
        plugin->table.shutdown(call_begin(&call, plugin, NULL));
    pthread_mutex_destroy(&plugin->start_lock);
    arena_free(&plugin->pool);
    free(plugin);
}

static bool make_directories(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

static hr_status initialise(hasher *plugin, hr_error *err)
{
    if (plugin->cache_dir && !make_directories(plugin->cache_dir)) {
        log_write(plugin->log, HR_LOG_DEBUG, "no cache in %s: %s", plugin->cache_dir,
                  strerror(errno));
        plugin->cache_dir = NULL;
    }
    if (plugin->table.init) {
        plugin_call call;
        const hr_init_request request = {sizeof request, HR_ABI_MAJOR, HR_ABI_MINOR};
        hr_init_result result = {.size = sizeof result};
        const hr_status status = call_end(
            &call, plugin->table.init(call_begin(&call, plugin, NULL), &request, &result), err);
        if (status != HR_OK)
            return status;
        plugin->instance = result.instance;
    }
    plugin->initialised = true;
    return HR_OK;
}

static hr_status list_devices(hasher *plugin, hr_error *err)
{
    const bool native = hasher_is_native(plugin);
    const hr_list_request request = {sizeof request, native ? 1 : MAX_DEVICES, sizeof(device)};
    plugin->devices = arena_alloc(&plugin->pool, request.capacity, sizeof(device));
    if (!plugin->devices)
        return FAIL_NO_MEMORY(err, "a list of devices");
    for (uint32_t i = 0; i < request.capacity; i++)
        plugin->devices[i].declared.size = sizeof(hr_device);

    hr_list_result result = {.size = sizeof result, .devices = &plugin->devices->declared};
    hr_status status = HR_OK;
    if (native) {
        result.count = 1;
        result.devices->type = HR_DEVICE_CPU;
        result.devices->memory_bytes = machine_read_limits("").memory_bytes;
        machine_cpu_name(result.devices->name, sizeof result.devices->name);
    } else {
        plugin_call call;
        status = call_end(
            &call, plugin->table.list_devices(call_begin(&call, plugin, NULL), &request, &result),
            err);
    }
    if (status == HR_OK && !result.count)
        return FAIL(err, HR_UNAVAILABLE, "it found no device");
    if (status == HR_OK && result.count > request.capacity)
        return FAIL(err, HR_FAILED, "it listed %u devices in room for %u", result.count,
                    request.capacity);
    for (uint32_t i = 0; status == HR_OK && i < result.count; i++)
        status = device_identify(plugin->devices, i, err);
    plugin->device_count = status == HR_OK ? result.count : 0;
    return status;
}

static void *start(void *argument)
{
    hasher *plugin = argument;
    plugin->start_status = initialise(plugin, &plugin->start_error);
    if (plugin->start_status == HR_OK)
        plugin->start_status = list_devices(plugin, &plugin->start_error);
    return NULL;
}

hr_status hasher_start(hasher *plugin, hr_error *err)
{
    pthread_mutex_lock(&plugin->start_lock);
    if (!plugin->started) {
        /* On a thread of ours, so that a driver neither changes the caller's floating-point state
         * nor starts threads that would take the caller's signals. */
        pthread_t thread;
        const hr_status status = thread_start(&thread, start, plugin, &plugin->start_error);
        if (status == HR_OK)
            pthread_join(thread, NULL);
        else
            plugin->start_status = status;
        plugin->started = true;
    }
    pthread_mutex_unlock(&plugin->start_lock);
    if (plugin->start_status != HR_OK)
        *err = plugin->start_error;
    return plugin->start_status;
}
