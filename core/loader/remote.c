/* Loading and starting a plugin in a child process. */
#include "loader/remote.h"

#include "base/error.h"
#include "base/numbers.h"
#include "loader/channel.h"

#include <string.h>

#define MAX_DECLARATION_SIZE (64 * MIB)

static hr_status load(const hr_call *call, const hasher *plugin, const hr_cancel *stop,
                      channel *line, uint64_t *declaration_size)
{
    child *process = NULL;
    hr_error err;
    if (child_spawn(plugin, &process, &err) != HR_OK)
        return HR_FAIL(call, HR_FAILED, "%s", err.message);
    const hr_status status = channel_open(call, process, stop, line);
    child_release(process);
    return status == HR_OK
               ? channel_call(call, line, (wire_order){.op = WIRE_LOAD}, declaration_size)
               : status;
}

static hr_status describe(const hr_call *call, hasher *plugin, channel *line, image *out)
{
    uint64_t size = 0;
    PASS_ON(load(call, plugin, NULL, line, &size));
    if (size > MAX_DECLARATION_SIZE)
        return HR_FAIL(call, HR_BAD_INPUT, "it declares more than 64 MiB");
    void *copy = arena_alloc(&plugin->pool, size, 1);
    if (!copy)
        return HR_FAIL(call, HR_NO_MEMORY, "out of memory for its declaration");
    PASS_ON(channel_begin(call, line, size));
    const wire_buffer flat = channel_add(line, NULL, size);
    PASS_ON(
        channel_call(call, line, (wire_order){WIRE_DESCRIBE, (uintptr_t)copy, flat.theirs}, NULL));
    *out = (image){.entry = memcpy(copy, flat.ours, size), .flat_size = size};
    return HR_OK;
}

hr_status remote_probe(const hr_call *call, hasher *plugin, image *out)
{
    channel line = {0};
    const hr_status status = describe(call, plugin, &line, out);
    channel_close(&line);
    return status == HR_LOST ? HR_FAILED : status;
}

static hr_status list(const hr_call *call, channel *line, const hr_list_request *request,
                      hr_list_result *result)
{
    const size_t size = (size_t)request->capacity * request->stride;
    PASS_ON(channel_begin(call, line, size));
    const wire_buffer devices = channel_add(line, result->devices, size);
    line->frame->list.request = *request;
    line->frame->list.result = (hr_list_result){.size = sizeof *result, .devices = devices.theirs};
    PASS_ON(channel_call(call, line, (wire_order){.op = WIRE_LIST}, NULL));
    result->count = line->frame->list.result.count;
    memcpy(result->devices, devices.ours, size);
    return HR_OK;
}

static hr_status initialise(const hr_call *call, const hasher *plugin, const hr_cancel *stop,
                            channel *line)
{
    if (!hasher_file_is_unchanged(plugin))
        return HR_FAIL(call, HR_FAILED, "%s has changed since it was loaded; start hashrack again",
                       plugin->info.path);
    PASS_ON(load(call, plugin, stop, line, NULL));
    const char *directory = plugin->cache_dir;
    const size_t size = directory ? strlen(directory) + 1 : 0;
    PASS_ON(channel_begin(call, line, size));
    return channel_call(
        call, line,
        (wire_order){WIRE_INIT, 0, directory ? channel_add(line, directory, size).theirs : NULL},
        NULL);
}

hr_status remote_start(const hr_call *call, const hasher *plugin, const hr_cancel *stop,
                       const hr_list_request *request, hr_list_result *result, child **out)
{
    channel line = {0};
    hr_status status = initialise(call, plugin, stop, &line);
    if (status == HR_OK && !hasher_is_native(plugin))
        status = list(call, &line, request, result);
    if (status == HR_OK)
        *out = child_retain(line.process);
    channel_close(&line);
    return status == HR_LOST ? HR_FAILED : status;
}

hr_status remote_call(const hr_call *call, child *process, const hr_cancel *stop, uint32_t op,
                      void *handle)
{
    channel line;
    hr_status status = channel_open(call, process, stop, &line);
    if (status == HR_OK)
        status = channel_call(call, &line, (wire_order){op, 0, handle}, NULL);
    channel_close(&line);
    return status;
}
