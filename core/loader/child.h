/* A running hashrack-host: starting it, what it prints, and how it ended. Thread-safe. */
#ifndef HASHRACK_LOADER_CHILD_H
#define HASHRACK_LOADER_CHILD_H

#include "loader/hasher.h"

typedef struct child child;

hr_status child_spawn(const hasher *plugin, child **out, hr_error *err);

const hasher *child_plugin(const child *process);

/* It is counted by reference, and killed when the last goes. */
child *child_retain(child *process);
void child_release(child *process);

/* Gives it a socket and the memory that goes with it. */
bool child_send_channel(const child *process, int socket, int memory);

/* Readable when it has printed something, which child_read_output passes to the log. */
int child_output(const child *process);
void child_read_output(child *process);

bool child_has_ended(child *process);

/* Makes sure that it has ended, and says why: as `cause` has it, unless that is NULL or it had
 * ended before. */
const char *child_end(child *process, const char *cause);

#endif
