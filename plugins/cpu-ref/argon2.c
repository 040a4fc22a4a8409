/* Argon2, by its designers' library. */
#include "algorithms/argon2.h"
#include "family.h"

#include <argon2.h>
#include <stdlib.h>
#include <string.h>

typedef struct argon2_state {
    argon2_config config;
    uint8_t bytes[]; /* the secret, then the associated data */
} argon2_state;

static hr_bytes keep(uint8_t *place, hr_bytes bytes)
{
    if (bytes.size)
        memcpy(place, bytes.data, bytes.size);
    return (hr_bytes){place, bytes.size};
}

static hr_status open_argon2(const hr_call *call, uint32_t index, const hr_open_request *request,
                             hr_open_result *result, void **out)
{
    argon2_config config;
    TRY(argon2_configure(call, index, request, result, &config));
    /* The digest is held by the library, the worker and the caller. */
    const uint64_t digest_bytes = 3 * (uint64_t)config.tag_size;
    const uint64_t available = request->host_memory_bytes;
    result->worker_host_bytes =
        (uint64_t)argon2_block_count(&config) * ARGON2_BLOCK_BYTES + digest_bytes;
    if (result->worker_host_bytes > available)
        return HR_FAIL(call, HR_BAD_INPUT,
                       "one hash needs %" PRIu64 " MiB of memory, but %" PRIu64
                       " MiB is available; the largest m that can fit is %" PRIu64,
                       divide_up(result->worker_host_bytes, MIB), available / MIB,
                       (available - min_u64(available, digest_bytes)) / ARGON2_BLOCK_BYTES);
    /* Half is left for another copy of this hasher, checking results, and for other programs. */
    result->workers =
        (uint32_t)max_u64(1, min_u64(request->cores, available / 2 / result->worker_host_bytes));

    argon2_state *state = malloc(sizeof *state + config.secret.size + config.associated.size);
    if (!state)
        return FAIL_NO_MEMORY(call, "the parameters");
    config.secret = keep(state->bytes, config.secret);
    config.associated = keep(state->bytes + config.secret.size, config.associated);
    state->config = config;
    *out = state;
    return HR_OK;
}

static hr_status hash_argon2(const hr_call *call, const void *state, const family_input *in,
                             uint8_t *outputs)
{
    const argon2_config *config = &((const argon2_state *)state)->config;
    const hr_bytes salt =
        config->salt_from_input ? (hr_bytes){in->input.data, ARGON2_PRESET_SALT_SIZE} : in->key;
    /* The library gives no sign of life, and fills about a gibibyte a second. */
    if ((uint64_t)config->memory_kib * config->passes > MIB / 4)
        call->progress(call, NULL, 0, 0);
    /* The library writes to its inputs only when a flag asks it to wipe them. */
    argon2_context context = {.out = outputs,
                              .outlen = config->tag_size,
                              .pwd = (uint8_t *)in->input.data,
                              .pwdlen = (uint32_t)in->input.size,
                              .salt = (uint8_t *)salt.data,
                              .saltlen = (uint32_t)salt.size,
                              .secret = (uint8_t *)config->secret.data,
                              .secretlen = (uint32_t)config->secret.size,
                              .ad = (uint8_t *)config->associated.data,
                              .adlen = (uint32_t)config->associated.size,
                              .t_cost = config->passes,
                              .m_cost = config->memory_kib,
                              .lanes = config->lanes,
                              .threads = 1,
                              .version = config->version};
    const int code = argon2_ctx(&context, (argon2_type)config->type);
    if (code == ARGON2_OK)
        return HR_OK;
    return HR_FAIL(call, code == ARGON2_MEMORY_ALLOCATION_ERROR ? HR_NO_MEMORY : HR_FAILED,
                   "libargon2, with m=%u: %s", config->memory_kib, argon2_error_message(code));
}

const family argon2_family = {ARGON2_ALGORITHM_COUNT, open_argon2, NULL, hash_argon2};
