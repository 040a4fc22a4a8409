/* Sia's BLAKE2b, by its designers' library. */
#include "algorithms/sia.h"
#include "family.h"

#include <blake2.h>

static hr_status hash_sia(const hr_call *call, const void *state, const family_input *in,
                          uint8_t *outputs)
{
    (void)state;
    return blake2b(outputs, in->input.data, NULL, SIA_DIGEST_SIZE, in->input.size, 0) == 0
               ? HR_OK
               : HR_FAIL(call, HR_FAILED, "libb2 refused an input");
}

const family sia_family = {1, NULL, NULL, hash_sia};
