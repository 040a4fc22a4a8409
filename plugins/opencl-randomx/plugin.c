/* opencl-randomx: everything after the key's cache, on an OpenCL device. */
#include "device.h"
#include "opencl/program.h"

#include <stdlib.h>

enum {
    OPTION_MODE = OCL_OPTION_COUNT,
    OPTION_BFACTOR,
    OPTION_WORKSIZE,
    OPTION_INTEGER_STEPS,
    OPTION_FLOAT_STEPS
};

#define TUNABLE(name_, default_, min_, max_, summary_) \
    { \
        .size = sizeof(hr_option), .type = HR_TYPE_INTEGER, .flags = HR_OPTION_TUNABLE, \
        .name = (name_), .summary = (summary_), .default_value = (default_), .min = (min_), \
        .max = (max_) \
    }

static const hr_option options[] = {
    OCL_OPTIONS("85"),
    {.size = sizeof(hr_option),
     .type = HR_TYPE_CHOICE,
     .name = "mode",
     .summary = "fast builds a dataset, light does not, and auto weighs the memory and the work",
     .default_value = "auto",
     .choices = "auto, fast, light"},
    TUNABLE("bfactor", "3", 0, 10, "a program runs in at least 2^bfactor launches"),
    TUNABLE("worksize", "0", 0, 256, "hashes in a work-group; 0 suits the device"),
    TUNABLE("integer_steps", "4", 1, 8, "integer instructions for each wait on memory"),
    TUNABLE("float_steps", "2", 1, 3, "cheap floating-point instructions during that wait")};

static const hr_algorithm algorithms[] = {RANDOMX_ALGORITHMS(50)};

static hr_status choose_worksize(const hr_call *call, uint64_t asked, rx_device *device)
{
    const ocl_device *hardware = device->opened.device;
    const uint64_t table_bytes = sizeof((rx_tables *)NULL)->aes;
    const uint64_t most =
        (hardware->local_bytes - table_bytes) / (RX_LOCAL_WORDS * sizeof(uint64_t));
    if (asked > most)
        return HR_FAIL(call, HR_BAD_INPUT,
                       "worksize = %" PRIu64 " cannot fit; the largest that can is %" PRIu64, asked,
                       most);
    device->worksize = asked ? (uint32_t)asked : hardware->declared.type == HR_DEVICE_CPU ? 2 : 32;
    return HR_OK;
}

static hr_status set_up(const hr_call *call, const hr_open_request *request, hr_open_result *result,
                        rx_device *device)
{
    const rx_variant *variant = device->variant = &rx_variants[request->algorithm_index];
    device->layout = (rx_layout){variant->program_size, variant->l2_bytes, variant->l3_bytes, 1};
    device->mode = (uint32_t)option_number(request, OPTION_MODE);
    device->bfactor = (uint32_t)option_number(request, OPTION_BFACTOR);
    if (!ocl_requested_device(call, request)->has_doubles)
        return HR_FAIL(call, HR_UNAVAILABLE,
                       "RandomX needs double precision, and the device lacks fp64 (cl_khr_fp64)");
    TRY(ocl_context_open(call, request, &device->opened));
    TRY(choose_worksize(call, option_number(request, OPTION_WORKSIZE), device));
    TRY(rx_plan_memory(call, request->keys_kept, device, result));

    char defines[HR_TEXT_SIZE];
    snprintf(defines, sizeof defines,
             "-DV2=%d -DWORKSIZE=%u -DINTEGER_STEPS=%" PRIu64 " -DFLOAT_STEPS=%" PRIu64,
             variant->v2, device->worksize, option_number(request, OPTION_INTEGER_STEPS),
             option_number(request, OPTION_FLOAT_STEPS));
    return ocl_program_build(call, &device->opened, hr_kernel_source, defines, &device->program);
}

static void close_device(const hr_call *call, void *handle)
{
    (void)call;
    rx_device *device = handle;
    for (size_t i = 0; i < MAX_DATASETS; i++)
        ocl_split_free(&device->datasets[i].items);
    if (device->program)
        clReleaseProgram(device->program);
    ocl_context_close(&device->opened);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

static hr_status open_device(const hr_call *call, const hr_open_request *request,
                             hr_open_result *result)
{
    rx_device *device = calloc(1, sizeof *device);
    if (!device)
        return FAIL_NO_MEMORY(call, "a device");
    pthread_mutex_init(&device->lock, NULL);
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
    rx_free(handle);
    free(handle);
}

static hr_status open_worker(const hr_call *call, const hr_worker_request *request,
                             hr_worker_result *result)
{
    rx_device *device = request->device;
    rx_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return FAIL_NO_MEMORY(call, "a worker");
    worker->device = device;
    worker->line = (ocl_pipeline){.run_round = rx_run_round,
                                  .round_size = device->round_size,
                                  .outputs_size = RX_HASH_SIZE * (device->variant->v2 ? 2 : 1)};
    hr_status status = ocl_queue_open(call, &device->opened, device->program, &worker->line.queue);
    if (status == HR_OK)
        status = rx_allocate(call, worker);
    if (status == HR_OK)
        result->worker = worker;
    else
        close_worker(call, worker);
    return status;
}

static hr_status hash(const hr_call *call, const hr_hash_request *request, hr_hash_result *result)
{
    rx_worker *worker = request->worker;
    TRY(rx_dataset_borrow(call, &worker->line.queue, request->prepared_key, request->items.count,
                          &worker->in_use));
    const hr_status status = ocl_hash(call, request, result);
    rx_dataset_return(worker->device, worker->in_use);
    return status;
}

static hr_status search(const hr_call *call, const hr_search_request *request,
                        hr_search_result *result)
{
    rx_worker *worker = request->worker;
    TRY(rx_dataset_borrow(call, &worker->line.queue, request->prepared_key,
                          hr_search_count(request), &worker->in_use));
    const hr_status status = ocl_search(call, request, result);
    rx_dataset_return(worker->device, worker->in_use);
    return status;
}

REGISTER_HASHER(.name = "opencl-randomx", .version = HASHRACK_VERSION,
                .summary = "RandomX on OpenCL devices", .algorithms = HR_ARRAY(algorithms),
                .options = HR_ARRAY(options), .init = ocl_init, .shutdown = ocl_shutdown,
                .list_devices = ocl_list_devices, .open = open_device, .close = close_device,
                .worker_open = open_worker, .worker_close = close_worker, .prepare = rx_prepare,
                .release = rx_release, .hash = hash, .search = search);
