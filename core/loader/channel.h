/* The parent's end of one thread in a child: laying out a call, and waiting for its answer. One
 * thread uses it at a time. */
#ifndef HASHRACK_LOADER_CHANNEL_H
#define HASHRACK_LOADER_CHANNEL_H

#include "loader/child.h"
#include "loader/wire.h"

/* Zeroed, it is closed. */
typedef struct channel {
    child *process;
    const hr_cancel *stop; /* once triggered, a call that does not return is not waited for long */
    int socket;
    int memory;
    wire_frame *frame; /* the child may write to it at any time */
    size_t size;
    size_t used;
    uintptr_t address_in_child;
} channel;

/* Failures go to the call's message. HR_LOST means that the child has ended. Close it even then. */
hr_status channel_open(const hr_call *call, child *process, const hr_cancel *stop, channel *out);
void channel_close(channel *line);

/* Begins a call whose buffers come to `size` bytes. It may move the frame. */
hr_status channel_begin(const hr_call *call, channel *line, uint64_t size);

typedef struct wire_buffer {
    void *ours;
    void *theirs;
    size_t size;
} wire_buffer;

/* One of those buffers, with a copy of `bytes` unless that is NULL. */
wire_buffer channel_add(channel *line, const void *bytes, size_t size);
hr_bytes channel_add_bytes(channel *line, hr_bytes bytes);

/* Whether the child has left alone what follows a buffer. */
bool wire_buffer_is_intact(wire_buffer buffer);

/* Passes on the child's log and progress, and our cancellation. `answer` may be NULL. */
hr_status channel_call(const hr_call *call, channel *line, wire_order order, uint64_t *answer);

#endif
