/* A device's calls, made through a channel. Handles in requests and results are the child's own. */
#ifndef HASHRACK_LOADER_MARSHAL_H
#define HASHRACK_LOADER_MARSHAL_H

#include "loader/channel.h"

hr_status marshal_open(const hr_call *call, channel *line, const hr_open_request *request,
                       hr_open_result *result);
hr_status marshal_worker_open(const hr_call *call, channel *line, const hr_worker_request *request,
                              hr_worker_result *result);
hr_status marshal_prepare(const hr_call *call, channel *line, const hr_prepare_request *request,
                          hr_prepare_result *result);

/* `outputs_size` is for one input. Writing past a buffer is HR_WRONG. */
hr_status marshal_hash(const hr_call *call, channel *line, uint64_t outputs_size,
                       const hr_hash_request *request, hr_hash_result *result);
hr_status marshal_search(const hr_call *call, channel *line, uint64_t outputs_size,
                         const hr_search_request *request, hr_search_result *result);

#endif
