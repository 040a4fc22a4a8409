/* Building and launching the sorts. */
#include "device.h"
#include "opencl/program.h"

/* In one launch, which then takes some tens of milliseconds. */
#define MOST_TEXTS_FOR_A_GROUP 64

hr_status astro_build(const hr_call *call, astro_device *device)
{
    /* OpenCL promises 32 KiB of local memory, and 4,096 buckets need more. */
    const int bucket_bits = device->opened.device->local_bytes >= 48 << 10 ? 12 : 11;
    return ocl_program_build(call, &device->opened, "-DVERSION=%u -DGROUP_SIZE=%u -DBUCKET_BITS=%d",
                             device->version + 1, device->group_size, bucket_bits);
}

hr_status astro_sort_tiles(const hr_call *call, astro_worker *worker, astro_slice slice,
                           cl_mem jobs)
{
    ocl_queue *queue = &worker->line.queue;
    const uint32_t group_size = worker->device->group_size;
    const ocl_argument *arguments =
        OCL_ARGUMENTS(OCL_VALUE(slice), OCL_BUFFER(jobs), OCL_BUFFER(worker->scratch.memory),
                      OCL_BUFFER(worker->messages.memory));
    TRY(ocl_launch_groups(
        call, queue, "deal_suffixes", slice.count * divide_up(slice.size, CHUNK_SIZE), group_size,
        OCL_ARGUMENTS(OCL_VALUE(slice), OCL_BUFFER(jobs), OCL_BUFFER(worker->scratch.memory))));
    TRY(ocl_launch_groups(call, queue, "sort_tiles", (uint64_t)slice.count * TILES_FOR(slice.size),
                          group_size, arguments));
    TRY(ocl_launch_groups(call, queue, "finish_messages", slice.count, group_size, arguments));
    return ocl_pace(call, queue, NULL);
}

hr_status astro_sort_runs(const hr_call *call, astro_worker *worker, uint32_t count)
{
    ocl_queue *queue = &worker->line.queue;
    const uint64_t groups = worker->scratch.size / RUN_SCRATCH_BYTES;
    const uint64_t launches = divide_up(count, groups * MOST_TEXTS_FOR_A_GROUP);
    const uint32_t step = (uint32_t)divide_up(count, launches);
    for (uint32_t first = 0; first < count; first += step) {
        const uint32_t end = (uint32_t)min_u64(first + step, count);
        TRY(ocl_launch_groups(
            call, queue, "sort_runs", min_u64(groups, end - first), worker->device->group_size,
            OCL_ARGUMENTS(OCL_VALUE(first), OCL_VALUE(end), OCL_BUFFER(worker->jobs.memory),
                          OCL_BUFFER(worker->scratch.memory),
                          OCL_BUFFER(worker->messages.memory))));
        TRY(ocl_pace(call, queue, NULL));
    }
    return HR_OK;
}
