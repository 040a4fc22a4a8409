/* Loading a hasher, and starting it. */
#include "loader/hasher.h"

#include "base/cancel.h"
#include "base/error.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/thread.h"
#include "loader/declaration.h"
#include "loader/remote.h"
#include "loader/wire.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 64
};

static hr_status load(hasher *plugin, const char *path, hr_error *err)
{
    char *shown_path = arena_printf(&plugin->pool, "%s", path);
    char *directory = arena_printf(&plugin->pool, "%s", path);
    plugin->path = arena_printf(&plugin->pool, "%s", path);
    if (!shown_path || !directory || !plugin->path)
        return FAIL_NO_MEMORY(err, "a plugin");
    text_clean_line(shown_path);
    plugin->info = (hr_hasher_info){.declared = &plugin->table, .path = shown_path};
    plugin->table.name = shown_path;
    plugin->directory = dirname(directory);
    if (stat(path, &plugin->file) != 0)
        return FAIL(err, HR_BAD_INPUT, "cannot open it: %s", strerror(errno));

    image object;
    plugin_call call;
    PASS_ON(
        plugin->rules->host_program
            ? call_end(&call, remote_probe(call_begin(&call, plugin, NULL), plugin, &object), err)
            : image_open(path, &object, err));
    PASS_ON(declaration_read(&object, &plugin->pool, &plugin->table, err));
    if (plugin->rules->cache_root)
        plugin->cache_dir =
            arena_printf(&plugin->pool, "%s/%s", plugin->rules->cache_root, plugin->table.name);
    return HR_OK;
}

hr_status hasher_load(const char *path, const hasher_rules *rules, hasher **out, hr_error *err)
{
    hasher *plugin = calloc(1, sizeof *plugin);
    if (!plugin)
        return FAIL_NO_MEMORY(err, "a plugin");
    pthread_mutex_init(&plugin->start_lock, NULL);
    plugin->rules = rules;
    plugin->log = rules->log;
    const hr_status status = load(plugin, path, err);
    if (status == HR_OK)
        *out = plugin;
    else
        hasher_unload(plugin);
    return status;
}

void hasher_unload(hasher *plugin)
{
    plugin_call call;
    const hr_cancel soon = {.flag = true};
    if (plugin->spare)
        remote_call(call_begin(&call, plugin, NULL), plugin->spare, &soon, WIRE_SHUTDOWN, NULL);
    child_release(plugin->spare);
    if (plugin->initialised && plugin->table.shutdown)
        plugin->table.shutdown(call_begin(&call, plugin, NULL));
    pthread_mutex_destroy(&plugin->start_lock);
    arena_free(&plugin->pool);
    free(plugin);
}

bool hasher_file_is_unchanged(const hasher *plugin)
{
    struct stat now;
    return stat(plugin->path, &now) == 0 && now.st_ino == plugin->file.st_ino &&
           now.st_size == plugin->file.st_size &&
           now.st_mtim.tv_sec == plugin->file.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == plugin->file.st_mtim.tv_nsec;
}

static hr_status start_here(hasher *plugin, const hr_list_request *listing, hr_list_result *listed,
                            hr_error *err)
{
    plugin_call call;
    const hr_init_request request = {sizeof request};
    hr_init_result result = {.size = sizeof result};
    if (plugin->table.init)
        PASS_ON(call_end(
            &call, plugin->table.init(call_begin(&call, plugin, NULL), &request, &result), err));
    plugin->instance = result.instance;
    plugin->initialised = true;
    return hasher_is_native(plugin)
               ? HR_OK
               : call_end(
                     &call,
                     plugin->table.list_devices(call_begin(&call, plugin, NULL), listing, listed),
                     err);
}

/* `devices` has room for MAX_DEVICES. An isolated hasher is left running in `process`. */
static hr_status start_and_list(hasher *plugin, const hr_cancel *stop, device *devices,
                                uint32_t *count, child **process, hr_error *err)
{
    const hr_list_request request = {sizeof request, MAX_DEVICES, sizeof(device)};
    for (uint32_t i = 0; i < MAX_DEVICES; i++)
        devices[i].declared.size = sizeof(hr_device_info);
    hr_list_result result = {.size = sizeof result, .devices = &devices->declared};
    plugin_call call;
    PASS_ON(plugin->rules->host_program
                ? call_end(&call,
                           remote_start(call_begin(&call, plugin, stop), plugin, stop, &request,
                                        &result, process),
                           err)
                : start_here(plugin, &request, &result, err));
    if (hasher_is_native(plugin)) {
        result.count = 1;
        devices->declared.type = HR_DEVICE_CPU;
        devices->declared.memory_bytes = machine_read_limits("").memory_bytes;
        machine_cpu_name(devices->declared.name, sizeof devices->declared.name);
    }
    if (!result.count)
        return FAIL(err, HR_UNAVAILABLE, "it found no device");
    if (result.count > MAX_DEVICES)
        return FAIL(err, HR_FAILED, "it listed %u devices in room for %d", result.count,
                    MAX_DEVICES);
    for (uint32_t i = 0; i < result.count; i++)
        PASS_ON(device_identify(devices, i, err));
    *count = result.count;
    return HR_OK;
}

static void *start(void *argument)
{
    hasher *plugin = argument;
    if (plugin->cache_dir && !make_directories(plugin->cache_dir)) {
        log_write(plugin->log, HR_LOG_DEBUG, "no cache in %s: %s", plugin->cache_dir,
                  strerror(errno));
        plugin->cache_dir = NULL;
    }
    plugin->devices = arena_alloc(&plugin->pool, MAX_DEVICES, sizeof(device));
    plugin->start_status =
        plugin->devices ? start_and_list(plugin, NULL, plugin->devices, &plugin->device_count,
                                         &plugin->spare, &plugin->start_error)
                        : FAIL_NO_MEMORY(&plugin->start_error, "a list of devices");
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

hr_status hasher_start_child(const hr_call *call, hasher *plugin, const device *target,
                             const hr_cancel *stop, child **out)
{
    pthread_mutex_lock(&plugin->start_lock);
    *out = plugin->spare;
    plugin->spare = NULL;
    pthread_mutex_unlock(&plugin->start_lock);
    if (*out && !child_has_ended(*out))
        return HR_OK;
    child_release(*out);
    *out = NULL;

    hr_error err;
    uint32_t count = 0;
    device *devices = calloc(MAX_DEVICES, sizeof *devices);
    hr_status status = devices ? start_and_list(plugin, stop, devices, &count, out, &err)
                               : FAIL_NO_MEMORY(&err, "a list of devices");
    if (status == HR_OK &&
        (target->index >= count || strcmp(devices[target->index].id, target->id) != 0))
        status = FAIL(&err, HR_FAILED, "it no longer lists the device where it did");
    free(devices);
    if (status == HR_OK)
        return HR_OK;
    child_release(*out);
    return HR_FAIL(call, status, "%s", err.message);
}
