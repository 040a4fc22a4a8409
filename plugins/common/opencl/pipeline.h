/* `hash` and `search` for a hasher whose kernels turn a round of inputs into outputs. Its program
 * includes common/inputs.cl and common/hits.cl. */
#ifndef HASHRACK_OPENCL_PIPELINE_H
#define HASHRACK_OPENCL_PIPELINE_H

#include "opencl/buffer.h"

typedef struct ocl_pipeline ocl_pipeline;

/* Queues the kernels for a round, which write `outputs` from the round's `first_item`. */
typedef hr_status ocl_round_function(const hr_call *call, ocl_pipeline *line, const hr_round *round,
                                     void *prepared_key);

/* A plugin's worker begins with one, and sets the first four fields. */
struct ocl_pipeline {
    ocl_queue queue;
    ocl_round_function *run_round;
    uint32_t round_size; /* the most inputs in a round */
    uint64_t outputs_size;

    ocl_buffer bytes, items, outputs;
    ocl_buffer hit_count, hit_nonces, hit_outputs;
};

/* The arguments for a kernel's INPUT_PARAMETERS. */
#define OCL_INPUTS(line, round) \
    OCL_BUFFER((line)->bytes.memory), OCL_BUFFER((line)->items.memory), OCL_VALUE(*(round))

/* For a plugin's table. */
hr_status ocl_hash(const hr_call *call, const hr_hash_request *request, hr_hash_result *result);
hr_status ocl_search(const hr_call *call, const hr_search_request *request,
                     hr_search_result *result);

/* Closes the queue too. */
void ocl_pipeline_close(ocl_pipeline *line);

#endif
