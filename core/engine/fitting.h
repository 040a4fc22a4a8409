/* Fitting a worker's ranges to searches that are soon halted, which loses the range under way.
 *
 * Half a range does not always take half the time: a device that is bound by latency takes nearly
 * as long over a few hashes as over many. So each size is timed, and the one that would finish most
 * hashes is taken. */
#ifndef HASHRACK_ENGINE_FITTING_H
#define HASHRACK_ENGINE_FITTING_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_HALVINGS 4

/* A halt lets a range finish if it is expected to take less than this. */
#define SHORT_RANGE_SECONDS 0.15

/* By the number of halvings. Start it zeroed. */
typedef struct fitting {
    double seconds[MAX_HALVINGS + 1];
    bool finished[MAX_HALVINGS + 1]; /* otherwise it takes at least that long */
} fitting;

/* How often to halve the next range. A `lifetime` of 0 is endless. */
uint32_t fitting_halvings(const fitting *fit, double lifetime);

void fitting_note(fitting *fit, uint32_t halvings, bool finished, double seconds);

#endif
