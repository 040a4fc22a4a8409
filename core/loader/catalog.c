/* The plugins found in a series of directories, and the files refused there. */
#include "loader/catalog.h"

#include "base/error.h"
#include "base/thread.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* Each probe starts a process, and one that hangs is waited for. */
enum {
    PROBES_AT_ONCE = 16
};

/* One file, while a thread loads it. */
typedef struct probe {
    const hasher_rules *rules;
    char path[PATH_MAX + NAME_MAX + 1];
    pthread_t thread;
    bool has_thread;
    hasher *plugin;
    hr_error refusal;
} probe;

struct scanned_directory {
    struct scanned_directory *next;
    char path[PATH_MAX];
};

static hasher *find_hasher(const catalog *plugins, word name)
{
    for (size_t i = 0; i < plugins->hasher_count; i++)
        if (word_is(name, plugins->hashers[i]->table.name))
            return plugins->hashers[i];
    return NULL;
}

static hr_status refuse(catalog *plugins, const char *path, const hr_error *reason, hr_error *err)
{
    hr_refusal *grown = reallocarray(plugins->refusals, plugins->refusal_count + 1, sizeof *grown);
    if (grown)
        plugins->refusals = grown;
    char *shown_path = arena_printf(&plugins->pool, "%s", path);
    const char *shown_reason = arena_printf(&plugins->pool, "%s", reason->message);
    if (!grown || !shown_path || !shown_reason)
        return FAIL_NO_MEMORY(err, "the list of plugins");
    text_clean_line(shown_path);
    grown[plugins->refusal_count++] = (hr_refusal){shown_path, shown_reason};
    log_write(plugins->rules.log, HR_LOG_DEBUG, "refused %s: %s", shown_path, shown_reason);
    return HR_OK;
}

static bool is_bundled(const catalog *plugins, const hasher *plugin)
{
    return plugins->bundled_dir && strcmp(plugin->directory, plugins->bundled_dir) == 0;
}

/* Takes ownership of `plugin`. */
static hr_status admit(catalog *plugins, hasher *plugin, hr_error *err)
{
    const char *name = plugin->table.name;
    plugin->info.is_reference = strcasecmp(name, plugins->reference_name) == 0;
    size_t place = 0;
    while (place < plugins->hasher_count &&
           strcasecmp(plugins->hashers[place]->table.name, name) < 0)
        place++;
    hasher **slot = &plugins->hashers[place];

    hr_error reason;
    if (find_hasher(plugins, word_of(name))) {
        if (plugin->info.is_reference && is_bundled(plugins, plugin) &&
            !is_bundled(plugins, *slot)) {
            hasher *impostor = *slot;
            *slot = plugin;
            plugin = impostor;
        }
        error_set(&reason, "hidden by %s, which %s %s", (*slot)->info.path,
                  plugin->info.is_reference ? "is the reference hasher" : "is also called", name);
    } else if (plugins->hasher_count == MAX_HASHERS) {
        error_set(&reason, "there are already %d hashers", MAX_HASHERS);
    } else {
        memmove(slot + 1, slot, (plugins->hasher_count++ - place) * sizeof(hasher *));
        *slot = plugin;
        return HR_OK;
    }
    const hr_status status = refuse(plugins, plugin->info.path, &reason, err);
    hasher_unload(plugin);
    return status;
}

/* `plugin` is NULL if the file did not load, and `refusal` then says why. */
static hr_status record(catalog *plugins, const char *path, hasher *plugin, const hr_error *refusal,
                        hr_error *err)
{
    return plugin ? admit(plugins, plugin, err) : refuse(plugins, path, refusal, err);
}

hr_status catalog_add(catalog *plugins, const char *path, hr_error *err)
{
    hr_error refusal;
    hasher *plugin = NULL;
    hasher_load(path, &plugins->rules, &plugin, &refusal);
    return record(plugins, path, plugin, &refusal, err);
}

static void *load(void *argument)
{
    probe *file = argument;
    hasher_load(file->path, file->rules, &file->plugin, &file->refusal);
    return NULL;
}

/* Returns false for what is passed over in silence. */
static bool begin_probe(const catalog *plugins, const char *directory, const char *name,
                        probe *file)
{
    *file = (probe){.rules = &plugins->rules};
    snprintf(file->path, sizeof file->path, "%s/%s", directory, name);
    struct stat about;
    if (name[0] == '.' || (stat(file->path, &about) == 0 && S_ISDIR(about.st_mode)))
        return false;
    const char *extension = strrchr(name, '.');
    if (extension && strcmp(extension, ".so") == 0)
        file->has_thread = thread_start(&file->thread, load, file, &file->refusal) == HR_OK;
    else
        error_set(&file->refusal, "not a plugin: its name does not end in .so");
    return true;
}

/* `status` is that of the files before it. */
static hr_status end_probe(catalog *plugins, const probe *file, hr_status status, hr_error *err)
{
    if (file->has_thread)
        pthread_join(file->thread, NULL);
    if (status == HR_OK)
        return record(plugins, file->path, file->plugin, &file->refusal, err);
    if (file->plugin)
        hasher_unload(file->plugin);
    return status;
}

/* They are admitted in order, whichever loads first. */
static hr_status probe_all(catalog *plugins, const char *directory, struct dirent *const *entries,
                           size_t count, hr_error *err)
{
    probe *files = calloc(PROBES_AT_ONCE, sizeof *files);
    hr_status status = files ? HR_OK : FAIL_NO_MEMORY(err, "the list of plugins");
    for (size_t next = 0; status == HR_OK && next < count;) {
        size_t begun = 0;
        while (begun < PROBES_AT_ONCE && next < count)
            begun += begin_probe(plugins, directory, entries[next++]->d_name, &files[begun]);
        for (size_t i = 0; i < begun; i++)
            status = end_probe(plugins, &files[i], status, err);
    }
    free(files);
    return status;
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static hr_status scan_files(catalog *plugins, const char *directory, hr_error *err)
{
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, NULL, by_bytes);
    if (count < 0)
        return FAIL(err, HR_BAD_INPUT, "cannot read the plugin directory %s: %s", directory,
                    strerror(errno));
    const hr_status status = probe_all(plugins, directory, entries, (size_t)count, err);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return status;
}

hr_status catalog_scan(catalog *plugins, const char *directory, hr_error *err)
{
    struct scanned_directory *current = arena_alloc(&plugins->pool, 1, sizeof *current);
    if (!current)
        return FAIL_NO_MEMORY(err, "the list of plugins");
    if (!realpath(directory, current->path))
        return FAIL(err, HR_BAD_INPUT, "cannot read the plugin directory %s: %s", directory,
                    strerror(errno));
    for (const struct scanned_directory *other = plugins->scanned; other; other = other->next)
        if (strcmp(other->path, current->path) == 0)
            return HR_OK;
    current->next = plugins->scanned;
    plugins->scanned = current;
    return scan_files(plugins, current->path, err);
}

hr_status catalog_require(const catalog *plugins, word name, hasher **out, hr_error *err)
{
    *out = find_hasher(plugins, name);
    if (*out)
        return HR_OK;
    error_set(err, "unknown hasher '%.*s'; there are %s", WORD_ARGS(name),
              plugins->hasher_count ? "" : "none");
    for (size_t i = 0; i < plugins->hasher_count; i++)
        error_append(err, "%s%s", i ? ", " : "", plugins->hashers[i]->table.name);
    for (size_t i = 0; i < plugins->refusal_count; i++)
        if (word_within(name, strrchr(plugins->refusals[i].path, '/')))
            error_append(err, "; %s was refused: %s", plugins->refusals[i].path,
                         plugins->refusals[i].reason);
    return HR_BAD_INPUT;
}

void catalog_free(catalog *plugins)
{
    for (size_t i = 0; i < plugins->hasher_count; i++)
        hasher_unload(plugins->hashers[i]);
    free(plugins->refusals);
    arena_free(&plugins->pool);
}
