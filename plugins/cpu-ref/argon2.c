/* Argon2, by its designers' library. */
#include "algorithms/argon2.h"
#include "family.h"

#include <argon2.h>

static hr_status open_argon2(const hr_call *call, uint32_t index, const hr_open_request *request,
                             hr_open_result *result, void **out)
{
    argon2_config config;
    TRY(argon2_configure(call, index, request, result, &config));
    const uint64_t available = request->host_memory_bytes;
    TRY(argon2_fit_host(call, &config, available));
    result->worker_host_bytes = argon2_host_bytes(&config);
    /* Half is left for another copy of this hasher, checking results, and for other programs. */
    result->workers =
        (uint32_t)max_u64(1, min_u64(request->cores, available / 2 / result->worker_host_bytes));
    *out = argon2_config_copy(&config);
    return *out ? HR_OK : FAIL_NO_MEMORY(call, "the parameters");
}

static hr_status hash_argon2(const hr_call *call, const void *state, const family_input *in,
                             uint8_t *outputs)
{
    const argon2_config *config = state;
    const hr_bytes salt = argon2_salt(config, in->input, in->key);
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
