/* Opening and closing the engine. */
#include "engine/engine.h"

#include "base/error.h"
#include "base/sized.h"
#include "base/target.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <sodium/core.h>
#include <stdlib.h>
#include <unistd.h>

static const char version[] = HASHRACK_VERSION;

const char *hr_version(void)
{
    return version;
}

hr_status hr_target_from_difficulty(const char *difficulty, uint8_t target[HR_TARGET_SIZE],
                                    hr_error *err)
{
    return target_from_text(word_trim(word_of(difficulty)), target, err);
}

/* Relative to the library, so that an unpacked tarball works anywhere. NULL if it is not there. */
static const char *find_own_file(arena *pool, const char *name)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(version, &library) || !realpath(library.dli_fname, path))
        return NULL;
    const char *file = arena_printf(pool, "%s/hashrack/%s", dirname(path), name);
    return file && realpath(file, path) ? arena_printf(pool, "%s", path) : NULL;
}

static hr_status scan_configured(hr_engine *engine, hr_error *err)
{
    const config_entry *entry = engine->own.plugin_dirs;
    FOR_EACH_WORD (name, entry ? entry->value : NULL) {
        const bool from_file = name.start[0] != '/' && !entry->is_override;
        const char *path =
            arena_printf(&engine->pool, "%s%s%.*s", from_file ? engine->file.directory : "",
                         from_file ? "/" : "", (int)name.length, name.start);
        if (!path)
            return FAIL_NO_MEMORY(err, "a path");
        /* A file copied to another place should still work with the plugins that are there. */
        if (access(path, F_OK) != 0) {
            log_write(&engine->log, HR_LOG_WARNING, "%s: there is no plugin directory %s",
                      entry->origin, path);
            continue;
        }
        const hr_status status = catalog_scan(&engine->plugins, path, err);
        if (status != HR_OK) {
            error_prefix(err, "%s", entry->origin);
            return status;
        }
    }
    return HR_OK;
}

static hr_status load_plugins(hr_engine *engine, const hr_engine_settings *settings, hr_error *err)
{
    catalog *plugins = &engine->plugins;
    plugins->rules = (hasher_rules){.log = &engine->log, .hang_seconds = engine->own.hang_seconds};
    plugins->reference_name = engine->own.reference;
    if (settings->cache_dir)
        plugins->rules.cache_root = arena_printf(&engine->pool, "%s", settings->cache_dir);
    if (settings->bundled_plugins)
        plugins->bundled_dir = find_own_file(&engine->pool, "plugins");
    if (!settings->in_process &&
        !(plugins->rules.host_program = find_own_file(&engine->pool, "hashrack-host")))
        return FAIL(err, HR_UNAVAILABLE,
                    "hashrack/hashrack-host, which runs the plugins, is not beside libhashrack");

    hr_status status =
        settings->plugin_file ? catalog_add(plugins, settings->plugin_file, err) : HR_OK;
    for (const char *const *path = settings->plugin_dirs; status == HR_OK && path && *path; path++)
        status = catalog_scan(plugins, *path, err);
    if (status == HR_OK)
        status = scan_configured(engine, err);
    if (status == HR_OK && plugins->bundled_dir)
        status = catalog_scan(plugins, plugins->bundled_dir, err);
    return status;
}

hr_status hr_engine_open(const hr_engine_settings *given, hr_engine **out, hr_error *err)
{
    hr_engine_settings settings;
    SIZED_READ(&settings, given);
    if (sodium_init() < 0)
        return FAIL(err, HR_FAILED, "libsodium cannot start");
    hr_engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return FAIL_NO_MEMORY(err, "the engine");
    engine->log = (logger){settings.on_log, settings.on_stage, settings.context};

    hr_status status = HR_OK;
    if (settings.config_path)
        status = config_read(&engine->file, settings.config_path, err);
    for (const char *const *text = settings.overrides; status == HR_OK && text && *text; text++)
        status = config_override(&engine->file, *text, err);
    if (status == HR_OK)
        status = config_set_aside(&engine->file, settings.own_sections, err);
    if (status == HR_OK)
        status = settings_read_own(&engine->file, &engine->own, err);
    if (status == HR_OK)
        status = load_plugins(engine, &settings, err);
    if (status == HR_OK)
        status = settings_check(&engine->file, &engine->plugins, err);
    if (status != HR_OK) {
        hr_engine_close(engine);
        return status;
    }
    *out = engine;
    return HR_OK;
}

void hr_engine_close(hr_engine *engine)
{
    if (!engine)
        return;
    catalog_free(&engine->plugins);
    config_free(&engine->file);
    arena_free(&engine->pool);
    free(engine);
}

const hr_hasher_info *hr_engine_hasher(const hr_engine *engine, size_t index)
{
    return index < engine->plugins.hasher_count ? &engine->plugins.hashers[index]->info : NULL;
}

bool hr_engine_setting(const hr_engine *engine, size_t index, hr_setting *setting)
{
    if (index >= engine->file.aside_count)
        return false;
    const config_entry *entry = &engine->file.aside[index];
    hr_setting found = {sizeof found, entry->hasher, entry->device ? entry->device : "",
                        entry->key,   entry->value,  entry->origin};
    SIZED_WRITE(setting, &found);
    return true;
}

const hr_refusal *hr_engine_refusal(const hr_engine *engine, size_t index)
{
    return index < engine->plugins.refusal_count ? &engine->plugins.refusals[index] : NULL;
}
