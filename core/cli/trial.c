/* Judging a setting by its runs. */
#include "cli/trial.h"

#include <math.h>

void trial_add_run(trial *tried, double rate)
{
    tried->slowest = tried->runs ? fmin(tried->slowest, rate) : rate;
    tried->fastest = fmax(tried->fastest, rate);
    tried->rate = (tried->rate * tried->runs + rate) / (tried->runs + 1);
    tried->runs++;
}

static double spread_of(const trial *tried)
{
    return tried->rate > 0 ? (tried->fastest - tried->slowest) / tried->rate : 0;
}

/* Both ran on one machine, so the scatter of either shows what chance can do to the other. */
double trial_noise(const trial *leader, const trial *defaults)
{
    return fmax(LEAST_NOISE, fmax(spread_of(leader), spread_of(defaults)));
}

/* A single run has no scatter to show that it was disturbed. */
bool trial_wins(const trial *leader, const trial *defaults)
{
    return !leader->discarded && leader->runs > 1 && defaults->runs > 1 &&
           leader->slowest > defaults->rate * (1 + trial_noise(leader, defaults));
}
