/* How the library talks to hashrack-host, the program that runs a plugin in a child process.
 *
 * The child starts with a control socket. For each thread that it should have, the parent sends a
 * channel through that: a socket, and shared memory that begins with a frame. To make a call, the
 * parent fills in the frame, with pointers as the child will see them, and sends an order. The
 * child answers with notes, the last of which is WIRE_DONE. Both come from one build, so nothing
 * here needs to stay as it is. */
#ifndef HASHRACK_LOADER_WIRE_H
#define HASHRACK_LOADER_WIRE_H

#include <hashrack/hashrack.h>

#include <stdatomic.h>

enum {
    WIRE_CONTROL_FD = 3,
    WIRE_LIFELINE_FD = 4 /* a pipe that ends when the parent does */
};

typedef enum wire_op {
    WIRE_MAP,      /* map `number` bytes, and answer with their address */
    WIRE_LOAD,     /* and answer with the size of the flattened declaration */
    WIRE_DESCRIBE, /* flatten it to `handle`, with pointers as if it were at `number` */
    WIRE_INIT,     /* `handle` is the cache directory */
    WIRE_LIST,
    WIRE_OPEN,
    WIRE_WORKER_OPEN,
    WIRE_PREPARE,
    WIRE_HASH,
    WIRE_SEARCH,
    WIRE_RELEASE,
    WIRE_WORKER_CLOSE,
    WIRE_CLOSE,
    WIRE_SHUTDOWN
} wire_op;

typedef struct wire_order {
    wire_op op;
    uint64_t number;
    void *handle;
} wire_order;

typedef enum wire_kind {
    WIRE_DONE,
    WIRE_LOG,
    WIRE_STAGE
} wire_kind;

typedef struct wire_note {
    wire_kind kind;
    hr_status status;
    uint64_t numbers[2]; /* an answer, a level, or how much is done of what total */
    char text[sizeof(hr_error)];
} wire_note;

#define WIRE_CALL(name) \
    struct { \
        hr_##name##_request request; \
        hr_##name##_result result; \
    } name

typedef struct wire_frame {
    atomic_bool cancelled;
    atomic_bool in_long_step;
    atomic_uint reports; /* of progress */
    union {
        WIRE_CALL(list);
        WIRE_CALL(open);
        WIRE_CALL(worker);
        WIRE_CALL(prepare);
        WIRE_CALL(hash);
        WIRE_CALL(search);
    };
} wire_frame;

#endif
