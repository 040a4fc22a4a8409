/* What cpu-ref needs of a family of algorithms. */
#ifndef HASHRACK_CPU_REF_FAMILY_H
#define HASHRACK_CPU_REF_FAMILY_H

#include "support.h"

typedef struct family {
    uint32_t algorithm_count;
    /* Optional. `index` counts within the family, and `state` is later passed to free(). */
    hr_status (*open)(const hr_call *call, uint32_t index, const hr_open_request *request,
                      hr_open_result *result, void **state);
    hr_status (*hash)(const hr_call *call, const void *state, hr_bytes input, hr_bytes key,
                      uint8_t *outputs);
} family;

extern const family argon2_family, sia_family;

#endif
