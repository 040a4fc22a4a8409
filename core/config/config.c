/* hashers.ini and --set, as a list of entries. */
#include "config/config.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <ini.h>
#include <libgen.h>
#include <string.h>
#include <strings.h>

enum {
    /* inih would split a longer line and parse its tail as another. */
    MAX_LINE_LENGTH = 197,
    MAX_LINES = 10000
};

typedef struct parser {
    config *settings;
    FILE *file;
    const char *path;
    int32_t line;
    const config_entry *section;
    hr_status status;
    hr_error *err;
} parser;

static const char *copy_word(config *settings, word text)
{
    return arena_printf(&settings->pool, "%.*s", (int)text.length, text.start);
}

static hr_status add_entry(config *settings, config_entry entry, hr_error *err)
{
    config_entry *copy = arena_alloc(&settings->pool, 1, sizeof entry);
    if (!copy || !entry.hasher || !entry.origin || !entry.value)
        return FAIL_NO_MEMORY(err, "the configuration");
    *copy = entry;
    *(settings->last ? &settings->last->next : &settings->entries) = copy;
    settings->last = copy;
    return HR_OK;
}

static const char *current_origin(const parser *state)
{
    return arena_printf(&state->settings->pool, "%s:%d", state->path, state->line);
}

/* inih cuts long section names, keeps their blanks and never reports an empty section. */
static hr_status begin_section(parser *state, const char *line)
{
    word name;
    word rest;
    if (!word_split(word_of(line + 1), ']', &name, &rest))
        return FAIL(state->err, HR_BAD_INPUT, "the section's name lacks its ']'");
    if (!name.length)
        return FAIL(state->err, HR_BAD_INPUT, "the section has no name");
    if (rest.length && !strchr(";#", rest.start[0]))
        return FAIL(state->err, HR_BAD_INPUT, "'%.*s' follows the section's name; give it a line",
                    WORD_ARGS(rest));
    const word hasher = {name.start, strcspn(name.start, " \t]")};
    const word device = word_trim((word){name.start + hasher.length, name.length - hasher.length});
    const config_entry header = {.hasher = copy_word(state->settings, hasher),
                                 .device =
                                     device.length ? copy_word(state->settings, device) : NULL,
                                 .value = "",
                                 .origin = current_origin(state)};
    if (device.length && !header.device)
        return FAIL_NO_MEMORY(state->err, "the configuration");
    const hr_status status = add_entry(state->settings, header, state->err);
    state->section = state->settings->last;
    return status;
}

/* Drops the indentation, which inih would take for a continued value. */
static hr_status read_line(parser *state, char *line)
{
    size_t length = 0;
    for (int c, taken = 0; (c = getc(state->file)) != EOF && c != '\n';) {
        if (c == '\r') {
            if ((c = getc(state->file)) != '\n')
                ungetc(c, state->file);
            break;
        }
        if (c == '\0')
            return FAIL(state->err, HR_BAD_INPUT, "a zero byte; save the file as UTF-8 text");
        if (++taken > MAX_LINE_LENGTH)
            return FAIL(state->err, HR_BAD_INPUT, "the line is longer than %d bytes",
                        MAX_LINE_LENGTH);
        if (length || (c != ' ' && c != '\t'))
            line[length++] = (char)c;
        if (length == 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0)
            length = 0;
    }
    line[length] = '\0';
    if (ferror(state->file))
        return FAIL(state->err, HR_BAD_INPUT, "cannot read: %s", strerror(errno));
    if (state->line > MAX_LINES)
        return FAIL(state->err, HR_BAD_INPUT, "the file has more than %d lines", MAX_LINES);
    return line[0] == '[' ? begin_section(state, line) : HR_OK;
}

static char *next_line(char *line, int size, void *context)
{
    parser *state = context;
    if (state->status != HR_OK || feof(state->file) || size <= MAX_LINE_LENGTH)
        return NULL;
    state->line++;
    state->status = read_line(state, line);
    return state->status == HR_OK ? line : NULL;
}

/* inih keeps quotes, and knows only ';' as the start of a comment after a value. */
static word bare_value(const char *text)
{
    word value = word_trim(word_of(text));
    text = value.start;
    for (size_t i = 0; i < value.length; i++)
        if (strchr("#;", text[i]) && (i == 0 || text[i - 1] == ' ' || text[i - 1] == '\t'))
            value = word_trim((word){text, i});
    if (value.length >= 2 && strchr("\"'", text[0]) &&
        memchr(text + 1, text[0], value.length - 1) == text + value.length - 1)
        return (word){text + 1, value.length - 2};
    return value;
}

static bool same_setting(const config_entry *a, const config_entry *b)
{
    return a->key && strcasecmp(a->key, b->key) == 0 && strcasecmp(a->hasher, b->hasher) == 0 &&
           word_is(word_of(a->device), b->device);
}

static hr_status add_setting(parser *state, const char *key, const char *value)
{
    if (!state->section)
        return FAIL(state->err, HR_BAD_INPUT, "'%s' comes before any [section]", key);
    const config_entry entry = {.hasher = state->section->hasher,
                                .device = state->section->device,
                                .key = copy_word(state->settings, word_trim(word_of(key))),
                                .value = copy_word(state->settings, bare_value(value)),
                                .origin = current_origin(state)};
    if (!entry.key || !entry.value)
        return FAIL_NO_MEMORY(state->err, "the configuration");
    for (const config_entry *other = state->settings->entries; other; other = other->next)
        if (same_setting(other, &entry) && strcmp(other->value, entry.value) != 0)
            return FAIL(state->err, HR_BAD_INPUT, "'%s' already has another value, at %s", key,
                        other->origin);
    return add_entry(state->settings, entry, state->err);
}

static int on_setting(void *context, const char *section, const char *key, const char *value)
{
    (void)section;
    parser *state = context;
    state->status = add_setting(state, key, value);
    return 1;
}

hr_status config_read(config *settings, const char *path, hr_error *err)
{
    char *path_copy = arena_printf(&settings->pool, "%s", path);
    if (!path_copy)
        return FAIL_NO_MEMORY(err, "the configuration");
    settings->directory = dirname(path_copy);

    parser state = {.settings = settings, .file = fopen(path, "re"), .path = path, .err = err};
    if (!state.file)
        return FAIL(err, HR_BAD_INPUT, "cannot open %s: %s", path, strerror(errno));
    const int faulty_line = ini_parse_stream(next_line, &state, on_setting, &state);
    fclose(state.file);
    if (faulty_line)
        return FAIL(err, HR_BAD_INPUT, "%s:%d: expected KEY = VALUE, a [section] or a comment",
                    path, faulty_line);
    if (state.status != HR_OK)
        error_prefix(err, "%s:%d", path, state.line);
    return state.status;
}

hr_status config_override(config *settings, const char *assignment, hr_error *err)
{
    word name;
    word value;
    word hasher;
    word key;
    if (!word_split(word_of(assignment), '=', &name, &value) ||
        !word_split(name, '.', &hasher, &key))
        return FAIL(err, HR_BAD_INPUT, "--set %s: expected HASHER.OPTION=VALUE", assignment);
    const config_entry entry = {.hasher = copy_word(settings, hasher),
                                .key = copy_word(settings, key),
                                .value = copy_word(settings, value),
                                .origin =
                                    arena_printf(&settings->pool, "--set %.*s", WORD_ARGS(name)),
                                .is_override = true};
    return entry.key ? add_entry(settings, entry, err) : FAIL_NO_MEMORY(err, "the configuration");
}

config_entry *config_set_aside(config *settings, const char *sections)
{
    config_entry *aside = NULL;
    config_entry **ends[] = {&settings->entries, &aside};
    settings->last = NULL;
    for (config_entry *entry = settings->entries; entry; entry = entry->next) {
        const bool moves = word_index(word_of(entry->hasher), sections) >= 0;
        *ends[moves] = entry;
        ends[moves] = &entry->next;
        settings->last = moves ? settings->last : entry;
    }
    *ends[0] = *ends[1] = NULL;
    return aside;
}

void config_free(config *settings)
{
    arena_free(&settings->pool);
}
