/* An algorithm as a user names it, resolved against the hashers. */
#ifndef HASHRACK_ENGINE_ALGORITHM_H
#define HASHRACK_ENGINE_ALGORITHM_H

#include "loader/catalog.h"
#include "loader/declaration.h"
#include "loader/value.h"

typedef struct algorithm {
    hasher *describer; /* whose description prevails: the reference, if it has one */
    const hr_algorithm *declared;
    char *parameters; /* every one, as value_list_format writes them */
    char *defaults;   /* likewise */
} algorithm;

/* `named` is the selection's list of hashers, or NULL. Free the result even after a failure. */
hr_status algorithm_resolve(const catalog *plugins, const char *text, const char *named,
                            algorithm *out, hr_error *err);
void algorithm_free(algorithm *resolved);

/* A hasher's own declaration of it, or NULL. */
const plugin_algorithm *algorithm_in(const algorithm *resolved, const hasher *plugin);

/* The parameters in the order of a hasher's own declaration. Free them even after a failure. */
hr_status algorithm_values(const algorithm *resolved, const hr_algorithm *own, value_list *values,
                           hr_error *err);

/* Whether one of `own`'s known answers is for these parameters. */
bool algorithm_fits_answer(const algorithm *resolved, const hr_algorithm *own,
                           const hr_answer *answer);

/* The same algorithm with the parameters of `own`'s first known answer. */
hr_status algorithm_of_first_answer(hasher *plugin, const hr_algorithm *own, algorithm *out,
                                    hr_error *err);

#endif
