/* The algorithms that can be mined. */
#include "mine/menu.h"

#include "base/error.h"

#include <stdlib.h>

static const hr_algorithm **place_of(const menu *choices, word name)
{
    const hr_algorithm **place = choices->algorithms;
    while (place < choices->algorithms + choices->count && !word_is(name, (*place)->name) &&
           word_index(name, (*place)->aliases) < 0)
        place++;
    return place;
}

static void add_hasher(menu *choices, const hr_hasher *hasher, bool adds_names, bool prevails)
{
    for (uint32_t i = 0; i < hasher->algorithms.count; i++) {
        const hr_algorithm *algorithm = HR_AT(hr_algorithm, hasher->algorithms, i);
        const hr_algorithm **place = place_of(choices, word_of(algorithm->name));
        const bool is_new = place == choices->algorithms + choices->count;
        if (is_new ? adds_names : prevails)
            *place = algorithm;
        choices->count += is_new && adds_names;
    }
}

hr_status menu_make(const hr_engine *engine, const char *hashers, menu *out, hr_error *err)
{
    const hr_hasher_info *next = NULL;
    size_t most = 1;
    for (size_t i = 0; (next = hr_engine_hasher(engine, i)); i++)
        most += next->declared->algorithms.count;
    *out = (menu){calloc(most, sizeof(void *)), 0};
    if (!out->algorithms)
        return FAIL_NO_MEMORY(err, "the list of algorithms");
    for (size_t i = 0; (next = hr_engine_hasher(engine, i)); i++)
        if (!hashers || word_index(word_of(next->declared->name), hashers) >= 0)
            add_hasher(out, next->declared, true, false);
    for (size_t i = 0; (next = hr_engine_hasher(engine, i)); i++)
        if (next->is_reference)
            add_hasher(out, next->declared, false, true);
    return out->count ? HR_OK
                      : FAIL(err, HR_BAD_INPUT, "no such hasher is installed; see hashrack list");
}

bool menu_can_mine(const hr_algorithm *algorithm)
{
    const hr_shape *shape = algorithm->shape;
    return !(algorithm->flags & HR_ALGORITHM_NOT_CRYPTONOTE) &&
           shape->nonce_offset == CRYPTONOTE_NONCE_OFFSET &&
           shape->nonce_width == CRYPTONOTE_NONCE_WIDTH && shape->nonce_order == HR_LITTLE_ENDIAN &&
           shape->digest_order == HR_LITTLE_ENDIAN && shape->output_sizes[0] == HR_TARGET_SIZE &&
           (!shape->output_sizes[1] || shape->output_sizes[1] == HR_TARGET_SIZE) &&
           !shape->output_sizes[2];
}

hr_status menu_find(const menu *choices, const char *name, const hr_algorithm **out, hr_error *err)
{
    const hr_algorithm **place = place_of(choices, word_trim(word_of(name)));
    const bool exists = place < choices->algorithms + choices->count;
    if (exists && menu_can_mine(*place)) {
        *out = *place;
        return HR_OK;
    }
    if (exists)
        error_set(err, "%s cannot be mined: its protocol is not CryptoNote's", (*place)->name);
    else
        error_set(err, "unknown algorithm '%.*s'", WORD_ARGS(word_of(name)));
    const char *separator = "; mining has ";
    for (size_t i = 0; i < choices->count; i++) {
        if (menu_can_mine(choices->algorithms[i])) {
            error_append(err, "%s%s", separator, choices->algorithms[i]->name);
            separator = ", ";
        }
    }
    return HR_BAD_INPUT;
}
