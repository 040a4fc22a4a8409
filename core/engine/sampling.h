/* When a session can afford to have one more result recomputed. Nothing here locks. */
#ifndef HASHRACK_ENGINE_SAMPLING_H
#define HASHRACK_ENGINE_SAMPLING_H

#include <stdbool.h>
#include <stdint.h>

/* Start it zeroed, but for the first two. */
typedef struct sampling {
    uint32_t cores;
    double opened_at;
    double first_answered_at; /* 0 until then */
    double last_seconds;      /* what the latest sample took; 0 until that is known */
    double spent_seconds;
    uint32_t under_way;
} sampling;

/* Whether a sample is to be taken now. If so, follow it with sampling_end. */
bool sampling_begin(sampling *budget, double now, bool regardless);
void sampling_end(sampling *budget, double began_at, double now, bool answered);

bool sampling_is_quick(const sampling *budget);

#endif
