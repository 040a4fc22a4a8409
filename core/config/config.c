/* hashers.ini and --set, as a list of entries. */
#include "config/config.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <ini.h>
#include <libgen.h>
#include <search.h>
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
    char text[MAX_LINE_LENGTH + 1]; /* of that line, before inih cuts it up */
    const config_entry *section;
    void *seen; /* a tree of the settings so far */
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
    state->status = read_line(state, state->text);
    return state->status == HR_OK ? memcpy(line, state->text, sizeof state->text) : NULL;
}

static bool is_comment_mark(char c)
{
    return c == ';' || c == '#';
}

/* Between quotes that only a comment follows. */
static bool find_quoted(word text, word *inside)
{
    if (!text.length || !strchr("\"'", text.start[0]))
        return false;
    const char *end = memchr(text.start + 1, text.start[0], text.length - 1);
    *inside = (word){text.start + 1, end ? (size_t)(end - text.start - 1) : 0};
    const word after = word_trim(word_of(end ? end + 1 : NULL));
    return end && (!after.length || is_comment_mark(after.start[0]));
}

/* inih keeps quotes, ends a value at a ';' even within them, and never at a '#'. */
static hr_status read_value(const char *line, word *value, hr_error *err)
{
    const char *text = line + strcspn(line, "=:") + 1;
    if (find_quoted(word_trim(word_of(text)), value))
        return HR_OK;
    size_t length = 0;
    while (text[length] &&
           !(length && is_comment_mark(text[length]) && strchr(" \t", text[length - 1])))
        length++;
    *value = word_trim((word){text, length});
    /* A password may start with one, and taking it for empty could leave a server open. */
    if (!value->length && text[length] && !strchr(" \t", text[length + 1]))
        return FAIL(err, HR_BAD_INPUT,
                    "is this a value or a comment? Put it in quotes, or put a blank after the '%c'",
                    text[length]);
    return HR_OK;
}

static int by_name(const void *left, const void *right)
{
    const config_entry *a = left;
    const config_entry *b = right;
    const int keys = strcasecmp(a->key, b->key);
    const int hashers = strcasecmp(a->hasher, b->hasher);
    return keys      ? keys
           : hashers ? hashers
                     : strcasecmp(word_of(a->device).start, word_of(b->device).start);
}

static void leave_in_pool(void *entry)
{
    (void)entry;
}

static hr_status add_setting(parser *state, const char *key)
{
    if (!state->section)
        return FAIL(state->err, HR_BAD_INPUT, "'%s' comes before any [section]", key);
    word value;
    PASS_ON(read_value(state->text, &value, state->err));
    const config_entry entry = {.hasher = state->section->hasher,
                                .device = state->section->device,
                                .key = copy_word(state->settings, word_trim(word_of(key))),
                                .value = copy_word(state->settings, value),
                                .origin = current_origin(state)};
    if (!entry.key || !entry.value)
        return FAIL_NO_MEMORY(state->err, "the configuration");
    PASS_ON(add_entry(state->settings, entry, state->err));
    const config_entry *const *first = tsearch(state->settings->last, &state->seen, by_name);
    if (!first)
        return FAIL_NO_MEMORY(state->err, "the configuration");
    if (strcmp((*first)->value, entry.value) != 0)
        return FAIL(state->err, HR_BAD_INPUT, "'%s' already has another value, at %s", key,
                    (*first)->origin);
    return HR_OK;
}

static int on_setting(void *context, const char *section, const char *key, const char *value)
{
    (void)section, (void)value;
    parser *state = context;
    state->status = add_setting(state, key);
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
    tdestroy(state.seen, leave_in_pool);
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

hr_status config_set_aside(config *settings, const char *sections, hr_error *err)
{
    size_t total = 0;
    for (const config_entry *entry = settings->entries; entry; entry = entry->next)
        total++;
    if (!(settings->aside = arena_alloc(&settings->pool, total, sizeof *settings->aside)))
        return FAIL_NO_MEMORY(err, "the configuration");
    settings->last = NULL;
    for (config_entry **link = &settings->entries; *link;) {
        config_entry *entry = *link;
        if (word_index(word_of(entry->hasher), sections) >= 0) {
            settings->aside[settings->aside_count++] = *entry;
            *link = entry->next;
        } else {
            settings->last = entry;
            link = &entry->next;
        }
    }
    return HR_OK;
}

void config_free(config *settings)
{
    arena_free(&settings->pool);
}
