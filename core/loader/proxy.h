/* A hasher on one device in a child process, behind the same table as one in this process.
 *
 * When the child crashes or hangs, each worker's next call fails with HR_LOST, once. The call after
 * that finds the device, the worker and the key set up again in a new child. Past the limit on
 * restarts, calls fail for good. */
#ifndef HASHRACK_LOADER_PROXY_H
#define HASHRACK_LOADER_PROXY_H

#include "loader/hasher.h"

/* `target` and `stop` must outlive it. Its `open` may succeed once. NULL without memory. */
hasher *proxy_new(hasher *plugin, const device *target, uint32_t restarts_per_hour,
                  const hr_cancel *stop);

/* Shuts the plugin down in its child. Fails if that, or closing anything before, was its end. */
hr_status proxy_free(hasher *view, hr_error *err);

/* Frees the device at once, for one that is out of service. Handles must still be closed. */
void proxy_abandon(const hasher *view);

uint32_t proxy_restarts(const hasher *view);

#endif
