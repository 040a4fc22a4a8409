/* opencl-astrobwt: every stage of AstroBWT on an OpenCL device. */
#include "device.h"
#include "opencl/lifecycle.h"

enum {
    OPTION_WORKSIZE = OCL_OPTION_COUNT,
    OPTION_MAX_STAGE2
};

static const hr_option options[] = {
    OCL_OPTIONS("50"),
    TUNABLE_OPTION("worksize", "0", 0, 1024, "256, 288, 320, 512",
                   "work-items that sort together, a multiple of 32; 0 suits the device"),
    {.size = sizeof(hr_option),
     .type = HR_TYPE_INTEGER,
     .name = "max_stage2",
     .summary = "a v1 search abandons nonces whose second text is longer; 0 abandons none",
     .default_value = "0",
     .max = V1_MAX_SIZE}};

static const hr_algorithm algorithms[] = {ASTROBWT_ALGORITHMS(50)};

static hr_status set_up_device(const hr_call *call, const hr_open_request *request,
                               hr_open_result *result, void *handle)
{
    astro_device *device = handle;
    device->version = request->algorithm_index;
    const uint64_t max_stage2 = option_number(request, OPTION_MAX_STAGE2);
    if (max_stage2 && max_stage2 < V1_FIRST_SIZE)
        return HR_FAIL(call, HR_BAD_INPUT,
                       "max_stage2 = %" PRIu64
                       " would abandon every nonce; it must be 0, or %u to %u",
                       max_stage2, V1_FIRST_SIZE, V1_MAX_SIZE);
    device->max_stage2 =
        max_stage2 && device->version == ASTRO_V1 ? (uint32_t)max_stage2 : V1_MAX_SIZE;
    /* v3's sweep has a work-item for each row, and v2 measures fastest at that size too. */
    const uint32_t usual = device->version == ASTRO_V1 ? 512 : 320;
    TRY(ocl_choose_worksize(call, &device->opened, option_number(request, OPTION_WORKSIZE), usual,
                            &device->group_size));
    TRY(astro_plan_memory(call, device, result));
    return astro_build(call, device);
}

const ocl_lifecycle plugin_lifecycle = {sizeof(astro_device), sizeof(astro_worker),
                                        set_up_device,        NULL,
                                        astro_set_up_worker,  astro_tear_down_worker};

REGISTER_HASHER(.name = "opencl-astrobwt", .summary = "AstroBWT on OpenCL devices",
                .algorithms = HR_ARRAY(algorithms), .options = HR_ARRAY(options), OCL_LIFECYCLE,
                .hash = ocl_hash, .search = ocl_search);
