/* Cancellation flags, which can follow other flags. */
#ifndef HASHRACK_BASE_CANCEL_H
#define HASHRACK_BASE_CANCEL_H

#include <hashrack/hashrack.h>

#include <stdatomic.h>

/* Triggered when its own flag or either parent is, or its time has come. Zeroed, it is ready for
 * use. */
struct hr_cancel {
    atomic_bool flag;
    const hr_cancel *parents[2];
    double deadline; /* by clock_seconds; 0 for none */
};

#endif
