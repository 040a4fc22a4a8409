/* The host's side of one call to a plugin. */
#include "base/error.h"
#include "loader/hasher.h"

#include <string.h>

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
    if (!log->on_stage || !stage)
        return;
    char clean[HR_TEXT_SIZE];
    snprintf(clean, sizeof clean, "%s", stage);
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
    return status_is_known(status) || (status == HR_LOST && call->plugin->is_proxy) ? status
                                                                                    : HR_FAILED;
}
