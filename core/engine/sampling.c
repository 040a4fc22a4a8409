/* When a session can afford to have one more result recomputed. */
#include "engine/sampling.h"

static const double share_of_cpu = 0.005;
static const double long_seconds = 0.05;

/* A batch waits for its sample, so behind a long one every core falls idle. */
static double cost_of_last(const sampling *budget)
{
    const double seconds = budget->last_seconds;
    return seconds > long_seconds ? seconds * budget->cores : seconds;
}

bool sampling_begin(sampling *budget, double now, bool regardless)
{
    const double allowed = (now - budget->opened_at) * budget->cores * share_of_cpu;
    /* One at a time, or each of several would pay for the same wait, as for a new key. */
    const bool affordable =
        !budget->under_way && budget->spent_seconds + cost_of_last(budget) <= allowed;
    budget->under_way += regardless || affordable;
    return regardless || affordable;
}

void sampling_end(sampling *budget, double began_at, double now, bool answered)
{
    budget->under_way--;
    if (!answered)
        return;
    if (budget->first_answered_at == 0)
        budget->first_answered_at = now;
    /* It waited for a checker to start, and says nothing of what the others will cost. */
    if (began_at < budget->first_answered_at)
        return;
    budget->last_seconds = now - began_at;
    budget->spent_seconds += cost_of_last(budget);
}

bool sampling_is_quick(const sampling *budget)
{
    return budget->last_seconds > 0 && budget->last_seconds <= long_seconds;
}
