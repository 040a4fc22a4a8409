/* What the configuration's entries mean. */
#include "engine/settings.h"

#include "base/error.h"
#include "loader/declaration.h"

#include <strings.h>

enum {
    DEFAULT_KEYS_KEPT = 2,
    MAX_KEYS_KEPT = 64,
    DEFAULT_HANG_SECONDS = 10,
    MAX_HANG_SECONDS = 86400,
    DEFAULT_RESTARTS = 5,
    MAX_RESTARTS = 10000,
    MAX_PRIORITY = 1000000
};

static bool is_own(const config_entry *entry)
{
    return strcasecmp(entry->hasher, CONFIG_OWN_SECTION) == 0;
}

static hr_status read_count(word text, uint32_t min, uint32_t max, uint32_t *count, hr_error *err)
{
    uint64_t number = 0;
    const hr_status status = word_to_number(text, min, max, &number, err);
    *count = (uint32_t)number;
    return status;
}

static hr_status apply_own(const config_entry *entry, own_settings *own, hr_error *err)
{
    const word key = word_of(entry->key);
    const word value = word_of(entry->value);
    hr_status status = HR_OK;
    if (word_is(key, "plugin_dirs")) {
        own->plugin_dirs = entry;
    } else if (word_is(key, "reference")) {
        own->reference = entry->value;
    } else if (word_is(key, "threads")) {
        status = read_count(value, 0, MAX_WORKERS, &own->threads, err);
    } else if (word_is(key, "keys_kept")) {
        status = read_count(value, 1, MAX_KEYS_KEPT, &own->keys_kept, err);
    } else if (word_is(key, "hang_seconds")) {
        status = read_count(value, 0, MAX_HANG_SECONDS, &own->hang_seconds, err);
    } else if (word_is(key, "restarts_per_hour")) {
        status = read_count(value, 0, MAX_RESTARTS, &own->restarts_per_hour, err);
    } else if (word_is(key, "verify")) {
        status = word_to_verify(value, &own->verify, err);
    } else {
        return FAIL(err, HR_BAD_INPUT,
                    "unknown key '%s'; [hashrack] has plugin_dirs, reference, threads, verify, "
                    "keys_kept, hang_seconds, restarts_per_hour",
                    entry->key);
    }
    if (status != HR_OK)
        error_prefix(err, "%s", entry->key);
    return status;
}

hr_status settings_read_own(const config *file, own_settings *out, hr_error *err)
{
    *out = (own_settings){.reference = "cpu-ref",
                          .verify = HR_VERIFY_HITS,
                          .keys_kept = DEFAULT_KEYS_KEPT,
                          .hang_seconds = DEFAULT_HANG_SECONDS,
                          .restarts_per_hour = DEFAULT_RESTARTS};
    for (const config_entry *entry = file->entries; entry; entry = entry->next) {
        if (!is_own(entry))
            continue;
        if (entry->device)
            return FAIL(err, HR_BAD_INPUT, "%s: [hashrack] takes no device", entry->origin);
        if (entry->key && apply_own(entry, out, err) != HR_OK) {
            error_prefix(err, "%s", entry->origin);
            return HR_BAD_INPUT;
        }
    }
    return HR_OK;
}

static hr_status read_priority(word text, int64_t *priority, hr_error *err)
{
    const size_t sign = text.length && text.start[0] == '-';
    uint64_t magnitude = 0;
    if (word_to_number((word){text.start + sign, text.length - sign}, 0, MAX_PRIORITY, &magnitude,
                       err) != HR_OK)
        return FAIL(err, HR_BAD_INPUT, "priority: '%.*s' is not a whole number from -%d to %d",
                    WORD_ARGS(text), MAX_PRIORITY, MAX_PRIORITY);
    *priority = sign ? -(int64_t)magnitude : (int64_t)magnitude;
    return HR_OK;
}

static hr_status apply(const config_entry *entry, const hasher *plugin, hasher_settings *settings,
                       hr_error *err)
{
    const word key = word_of(entry->key);
    const word value = word_of(entry->value);
    const hr_array options = plugin->table.options;
    const int32_t index = option_find(options, key);
    if (index >= 0) {
        settings->configured |= 1U << index;
        return value_parse(HR_AT(hr_option, options, index), value,
                           &settings->options.values[index], err);
    }
    if (word_is(key, "priority"))
        return read_priority(value, &settings->priority, err);
    if (word_is(key, "enabled")) {
        const hr_status status = word_to_boolean(value, &settings->enabled, err);
        if (status != HR_OK)
            error_prefix(err, "enabled");
        return status;
    }
    if (word_is(key, "devices")) {
        settings->devices = value.length ? entry->value : NULL;
        return entry->device
                   ? FAIL(err, HR_BAD_INPUT, "'devices' belongs in [%s]", plugin->table.name)
                   : HR_OK;
    }
    error_set(err, "unknown key '%s'; %s has " HOST_OPTION_NAMES "%s", entry->key,
              plugin->table.name, options.count ? ", " : "");
    option_append_names(options, err);
    return HR_BAD_INPUT;
}

static hr_status set_defaults(const hasher *plugin, hasher_settings *settings, hr_error *err)
{
    *settings = (hasher_settings){.enabled = true};
    return value_list_parse(plugin->table.options, word_of(NULL), &settings->options, err);
}

static hr_status check_entry(const config_entry *entry, const catalog *plugins, hr_error *err)
{
    hasher *plugin = NULL;
    if (is_own(entry)) {
        const bool names_hasher = word_is(word_of(entry->key), "reference");
        const hr_status status =
            names_hasher ? catalog_require(plugins, word_of(entry->value), &plugin, err) : HR_OK;
        if (plugin && !hasher_is_native(plugin))
            return FAIL(err, HR_BAD_INPUT, "the reference must run on the CPU, and %s does not",
                        plugin->table.name);
        return status;
    }
    if (catalog_require(plugins, word_of(entry->hasher), &plugin, err) != HR_OK) {
        if (!entry->key)
            log_write(plugins->rules.log, HR_LOG_WARNING, "%s: section ignored: %s", entry->origin,
                      err->message);
        return entry->is_override ? HR_BAD_INPUT : HR_OK;
    }
    hasher_settings trial;
    hr_status status = set_defaults(plugin, &trial, err);
    if (status == HR_OK && entry->key)
        status = apply(entry, plugin, &trial, err);
    value_list_free(&trial.options);
    return status;
}

hr_status settings_check(const config *file, const catalog *plugins, hr_error *err)
{
    for (const config_entry *entry = file->entries; entry; entry = entry->next) {
        const hr_status status = check_entry(entry, plugins, err);
        if (status != HR_OK) {
            error_prefix(err, "%s", entry->origin);
            return status;
        }
    }
    return HR_OK;
}

enum {
    FROM_GENERAL_SECTION,
    FROM_NAME_SECTION,
    FROM_ID_SECTION,
    FROM_OVERRIDE,
    FROM_ELSEWHERE
};

/* The more particular a source, the later it is applied. */
static uint32_t source_of(const config_entry *entry, const hasher *plugin, const device *target)
{
    if (!entry->key || strcasecmp(entry->hasher, plugin->table.name) != 0)
        return FROM_ELSEWHERE;
    if (!entry->device)
        return entry->is_override ? FROM_OVERRIDE : FROM_GENERAL_SECTION;
    if (!target || !device_matches_any(target, entry->device))
        return FROM_ELSEWHERE;
    return device_has_id(target, word_of(entry->device)) ? FROM_ID_SECTION : FROM_NAME_SECTION;
}

hr_status settings_for(const config *file, const hasher *plugin, const device *target,
                       hasher_settings *out, hr_error *err)
{
    hr_status status = set_defaults(plugin, out, err);
    for (uint32_t source = FROM_GENERAL_SECTION; source < FROM_ELSEWHERE; source++)
        for (const config_entry *entry = file->entries; entry; entry = entry->next)
            if (status == HR_OK && source_of(entry, plugin, target) == source)
                status = apply(entry, plugin, out, err);
    return status;
}

bool settings_enable_a_device(const config *file, const hasher *plugin)
{
    for (const config_entry *entry = file->entries; entry; entry = entry->next)
        if (entry->device && word_is(word_of(entry->key), "enabled") &&
            strcasecmp(entry->hasher, plugin->table.name) == 0)
            return true;
    return false;
}

static bool has_any_of(const hasher *plugin, const char *terms)
{
    for (uint32_t i = 0; i < plugin->device_count; i++)
        if (device_matches_any(&plugin->devices[i], terms))
            return true;
    return false;
}

void settings_warn_of_absent_devices(const config *file, const hasher *plugin)
{
    for (const config_entry *entry = file->entries; entry; entry = entry->next) {
        const bool is_filter = word_is(word_of(entry->key), "devices") && entry->value[0];
        const char *terms = is_filter ? entry->value : entry->key ? NULL : entry->device;
        if (terms && strcasecmp(entry->hasher, plugin->table.name) == 0 &&
            !has_any_of(plugin, terms))
            log_write(plugin->log, HR_LOG_WARNING, "%s: %s%s has no device '%s'", entry->origin,
                      is_filter ? "" : "section ignored: ", plugin->table.name, terms);
    }
}
