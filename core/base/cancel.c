/* Cancellation flags, which can follow other flags. */
#include "base/cancel.h"

#include "base/thread.h"

#include <stdlib.h>

hr_cancel *hr_cancel_new(void)
{
    return calloc(1, sizeof(hr_cancel));
}

hr_cancel *hr_cancel_new_timed(const hr_cancel *parent, double seconds)
{
    hr_cancel *cancel = hr_cancel_new();
    if (cancel) {
        cancel->parents[0] = parent;
        cancel->deadline = clock_seconds() + seconds;
    }
    return cancel;
}

void hr_cancel_trigger(hr_cancel *cancel)
{
    atomic_store(&cancel->flag, true);
}

bool hr_cancel_triggered(const hr_cancel *cancel)
{
    return cancel && (atomic_load(&cancel->flag) || hr_cancel_triggered(cancel->parents[0]) ||
                      hr_cancel_triggered(cancel->parents[1]) ||
                      (cancel->deadline > 0 && clock_seconds() >= cancel->deadline));
}

void hr_cancel_free(hr_cancel *cancel)
{
    free(cancel);
}
