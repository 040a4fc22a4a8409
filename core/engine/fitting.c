/* Fitting a worker's ranges to searches that are soon halted. */
#include "engine/fitting.h"

#include <math.h>

/* A range that is shorter than this share of a lifetime loses too little to be worth halving. */
static const double harmless_share = 0.25;

/* Old timings grow more hopeful with each range, so that one bad one is not held for ever. */
static const double fading = 0.99;

/* In proportion to the hashes finished in a search, if a halt is as likely at any moment. */
static double yield_of(const fitting *fit, uint32_t halvings, double lifetime)
{
    return fit->finished[halvings] ? 1 / expm1(fit->seconds[halvings] / lifetime) / (1U << halvings)
                                   : 0;
}

uint32_t fitting_halvings(const fitting *fit, double lifetime)
{
    const double harmless = fmax(lifetime * harmless_share, SHORT_RANGE_SECONDS);
    uint32_t best = 0;
    for (uint32_t next = 1;
         lifetime > 0 && next <= MAX_HALVINGS && fit->seconds[next - 1] > harmless; next++) {
        const bool is_untried = !fit->finished[next] && fit->seconds[next] <= harmless;
        if (is_untried)
            return best == next - 1 ? next : best;
        if (yield_of(fit, next, lifetime) >= yield_of(fit, best, lifetime))
            best = next;
    }
    return best;
}

void fitting_note(fitting *fit, uint32_t halvings, bool finished, double seconds)
{
    for (uint32_t i = 0; i <= MAX_HALVINGS; i++)
        fit->seconds[i] *= fading;
    if (finished || seconds > 1.5 * fit->seconds[halvings]) {
        fit->seconds[halvings] = seconds;
        fit->finished[halvings] = finished;
    }
}
