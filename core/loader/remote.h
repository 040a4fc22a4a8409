/* Loading and starting a plugin in a child process. Failures go to the call's message. */
#ifndef HASHRACK_LOADER_REMOTE_H
#define HASHRACK_LOADER_REMOTE_H

#include "loader/child.h"
#include "loader/image.h"

/* Has a child load it, and copies its declaration into the plugin's pool. */
hr_status remote_probe(const hr_call *call, hasher *plugin, image *out);

/* Starts a child, initialises the plugin there, and lists its devices if it has that function. */
hr_status remote_start(const hr_call *call, const hasher *plugin, const hr_cancel *stop,
                       const hr_list_request *request, hr_list_result *result, child **out);

/* Makes one call that takes only a handle, on a thread of its own. */
hr_status remote_call(const hr_call *call, child *process, const hr_cancel *stop, uint32_t op,
                      void *handle);

#endif
