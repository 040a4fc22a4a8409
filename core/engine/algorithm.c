/* An algorithm as a user names it, resolved against the hashers. */
#include "engine/algorithm.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static hr_status normalise(const hr_algorithm *declared, word assignments, char **text,
                           hr_error *err)
{
    value_list values;
    hr_status status = value_list_parse(declared->parameters, assignments, &values, err);
    *text = status == HR_OK ? value_list_format(declared->parameters, &values) : NULL;
    if (status == HR_OK && !*text)
        status = FAIL_NO_MEMORY(err, "parameters");
    value_list_free(&values);
    return status;
}

static hr_status set_parameters(algorithm *resolved, word assignments, hr_error *err)
{
    hr_status status = normalise(resolved->declared, assignments, &resolved->parameters, err);
    if (status == HR_OK)
        status = normalise(resolved->declared, word_of(NULL), &resolved->defaults, err);
    if (status != HR_OK)
        error_prefix(err, "%s", resolved->declared->name);
    return status;
}

static bool any_has(const catalog *plugins, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (declaration_find_algorithm(&plugins->hashers[i]->table, word_of(name)))
            return true;
    return false;
}

static hr_status refuse_name(const catalog *plugins, word name, hr_error *err)
{
    error_set(err, "unknown algorithm '%.*s'; there are %s", WORD_ARGS(name),
              plugins->hasher_count ? "" : "none, as no plugin was found");
    const char *separator = "";
    for (size_t i = 0; i < plugins->hasher_count; i++) {
        const hr_array algorithms = plugins->hashers[i]->table.algorithms;
        for (uint32_t j = 0; j < algorithms.count; j++) {
            const char *known = HR_AT(hr_algorithm, algorithms, j)->name;
            if (!any_has(plugins, i, known))
                error_append(err, "%s%s", separator, known);
            separator = ", ";
        }
    }
    if (plugins->refusal_count)
        error_append(err, "; `hashrack list` says why %zu plugin%s could not be used",
                     plugins->refusal_count, plural(plugins->refusal_count));
    return HR_BAD_INPUT;
}

static void choose_describer(const catalog *plugins, word name, const char *named, algorithm *out)
{
    int64_t best = INT64_MIN;
    for (size_t i = 0; i < plugins->hasher_count; i++) {
        hasher *plugin = plugins->hashers[i];
        const plugin_algorithm *own = declaration_find_algorithm(&plugin->table, name);
        if (!own)
            continue;
        const int64_t standing =
            plugin->info.is_reference ? 2 : word_index(word_of(plugin->table.name), named) >= 0;
        const int64_t authority = (standing << 33) + own->declared.rank;
        if (authority > best) {
            best = authority;
            out->describer = plugin;
            out->declared = &own->declared;
        }
    }
}

hr_status algorithm_resolve(const catalog *plugins, const char *text, const char *named,
                            algorithm *out, hr_error *err)
{
    *out = (algorithm){0};
    word name;
    word assignments;
    word_split(word_of(text), ':', &name, &assignments);
    choose_describer(plugins, name, named, out);
    if (!out->declared)
        return refuse_name(plugins, name, err);
    /* An alias that only a vendor knows must not get around the reference. */
    choose_describer(plugins, word_of(out->declared->name), named, out);
    return set_parameters(out, assignments, err);
}

hr_status algorithm_of_first_answer(hasher *plugin, const hr_algorithm *own, algorithm *out,
                                    hr_error *err)
{
    *out = (algorithm){.describer = plugin, .declared = own};
    return set_parameters(out, word_of(HR_AT(hr_answer, own->answers, 0)->parameters), err);
}

void algorithm_free(algorithm *resolved)
{
    free(resolved->parameters);
    free(resolved->defaults);
}

const plugin_algorithm *algorithm_in(const algorithm *resolved, const hasher *plugin)
{
    const plugin_algorithm *own =
        declaration_find_algorithm(&plugin->table, word_of(resolved->declared->name));
    FOR_EACH_WORD (alias, resolved->declared->aliases)
        own = own ? own : declaration_find_algorithm(&plugin->table, alias);
    return own;
}

hr_status algorithm_values(const algorithm *resolved, const hr_algorithm *own, value_list *values,
                           hr_error *err)
{
    hr_status status = value_list_parse(own->parameters, word_of(NULL), values, err);
    FOR_EACH_WORD (assignment, resolved->parameters) {
        word name;
        word text;
        word_split(assignment, '=', &name, &text);
        const int32_t index = option_find(own->parameters, name);
        if (status == HR_OK && index >= 0)
            status = value_parse(HR_AT(hr_option, own->parameters, index), text,
                                 &values->values[index], err);
        else if (status == HR_OK && word_index(assignment, resolved->defaults) < 0)
            status = FAIL(err, HR_BAD_INPUT, "it lacks the parameter %.*s", WORD_ARGS(name));
    }
    return status;
}

bool algorithm_fits_answer(const algorithm *resolved, const hr_algorithm *own,
                           const hr_answer *answer)
{
    hr_error unused;
    value_list wanted;
    value_list given = {0};
    bool fits =
        algorithm_values(resolved, own, &wanted, &unused) == HR_OK &&
        value_list_parse(own->parameters, word_of(answer->parameters), &given, &unused) == HR_OK;
    for (uint32_t i = 0; fits && i < wanted.count; i++)
        fits = wanted.values[i].number == given.values[i].number &&
               bytes_equal(wanted.values[i].bytes, given.values[i].bytes);
    value_list_free(&wanted);
    value_list_free(&given);
    return fits;
}
