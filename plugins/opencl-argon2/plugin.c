/* opencl-argon2: the whole of Argon2 on an OpenCL device. */
#include "device.h"
#include "opencl/program.h"

#include <stdlib.h>
#include <string.h>

enum {
    OPTION_WINDOW = OCL_OPTION_COUNT
};

static const hr_option options[] = {
    OCL_OPTIONS("50"),
    {.size = sizeof(hr_option),
     .type = HR_TYPE_INTEGER,
     .flags = HR_OPTION_TUNABLE,
     .name = "window",
     .summary = "recent blocks of each hash kept on the chip, 1 KiB each",
     .default_value = "4",
     .min = 1,
     .max = 30}};

static const hr_algorithm algorithms[] = {ARGON2_ALGORITHMS(50)};

static hr_status set_parameters(const hr_call *call, const argon2_config *config,
                                argon2_device *device)
{
    device->blocks = argon2_block_count(config);
    device->layout =
        (argon2_layout){.type = config->type,
                        .version = config->version,
                        .memory_kib = config->memory_kib,
                        .passes = config->passes,
                        .lanes = config->lanes,
                        .segment_blocks = device->blocks / config->lanes / ARGON2_SLICES,
                        .tag_size = config->tag_size,
                        .salt_prefix = config->salt_from_input ? ARGON2_PRESET_SALT_SIZE : 0,
                        .secret_size = (uint32_t)config->secret.size,
                        .associated_size = (uint32_t)config->associated.size};
    device->extras = malloc(config->secret.size + config->associated.size + 1);
    if (!device->extras)
        return FAIL_NO_MEMORY(call, "the parameters");
    if (config->secret.size)
        memcpy(device->extras, config->secret.data, config->secret.size);
    if (config->associated.size)
        memcpy(device->extras + config->secret.size, config->associated.data,
               config->associated.size);
    return HR_OK;
}

static hr_status set_up(const hr_call *call, const hr_open_request *request, hr_open_result *result,
                        argon2_device *device)
{
    argon2_config config;
    TRY(argon2_configure(call, request->algorithm_index, request, result, &config));
    TRY(set_parameters(call, &config, device));
    TRY(ocl_context_open(call, request, &device->opened));
    TRY(argon2_plan_memory(call, device, result));

    const uint64_t window = option_number(request, OPTION_WINDOW);
    const uint64_t local_blocks = device->opened.device->local_bytes / ARGON2_BLOCK_BYTES;
    if (window >= local_blocks)
        return HR_FAIL(call, HR_BAD_INPUT,
                       "window = %" PRIu64 " cannot fit; the largest that can is %" PRIu64, window,
                       local_blocks - 1);
    char defines[HR_TEXT_SIZE];
    snprintf(defines, sizeof defines, "-DWINDOW=%" PRIu64 " -DHASH_SPANS_BUFFERS=%d", window,
             device->hash_spans_buffers);
    return ocl_program_build(call, &device->opened, hr_kernel_source, defines, &device->program);
}

static void close_device(const hr_call *call, void *handle)
{
    (void)call;
    argon2_device *device = handle;
    if (device->program)
        clReleaseProgram(device->program);
    ocl_context_close(&device->opened);
    free(device->extras);
    free(device);
}

static hr_status open_device(const hr_call *call, const hr_open_request *request,
                             hr_open_result *result)
{
    argon2_device *device = calloc(1, sizeof *device);
    if (!device)
        return FAIL_NO_MEMORY(call, "a device");
    const hr_status status = set_up(call, request, result, device);
    if (status == HR_OK)
        result->device = device;
    else
        close_device(call, device);
    return status;
}

static void close_worker(const hr_call *call, void *handle)
{
    (void)call;
    argon2_worker *worker = handle;
    ocl_pipeline_close(&worker->line);
    ocl_split_free(&worker->memory);
    ocl_buffer_free(&worker->extras);
    ocl_buffer_free(&worker->seeds);
    ocl_buffer_free(&worker->table);
    free(worker);
}

static hr_status open_worker(const hr_call *call, const hr_worker_request *request,
                             hr_worker_result *result)
{
    const argon2_device *device = request->device;
    argon2_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return FAIL_NO_MEMORY(call, "a worker");
    worker->device = device;
    worker->line = (ocl_pipeline){.run_round = argon2_run_round,
                                  .round_size = device->round_size,
                                  .outputs_size = device->layout.tag_size};
    hr_status status = ocl_queue_open(call, &device->opened, device->program, &worker->line.queue);
    if (status == HR_OK)
        status = argon2_allocate(call, worker);
    if (status == HR_OK)
        result->worker = worker;
    else
        close_worker(call, worker);
    return status;
}

REGISTER_HASHER(.name = "opencl-argon2", .version = HASHRACK_VERSION,
                .summary = "Argon2 on OpenCL devices", .algorithms = HR_ARRAY(algorithms),
                .options = HR_ARRAY(options), .init = ocl_init, .shutdown = ocl_shutdown,
                .list_devices = ocl_list_devices, .open = open_device, .close = close_device,
                .worker_open = open_worker, .worker_close = close_worker, .hash = ocl_hash,
                .search = ocl_search);
