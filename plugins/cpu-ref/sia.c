/* Sia's BLAKE2b, by its designers' library. */
#include "algorithms/sia.h"
#include "family.h"

#include <blake2.h>

static hr_status hash_sia(const hr_call *call, const void *state, hr_bytes input, hr_bytes key,
                          uint8_t *outputs)
{
    (void)state;
    (void)key;
    return blake2b(outputs, input.data, NULL, SIA_DIGEST_SIZE, input.size, 0) == 0
               ? HR_OK
               : HR_FAIL(call, HR_FAILED, "libb2 refused an input");
}

const family sia_family = {1, NULL, hash_sia};
