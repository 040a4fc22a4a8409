/* The parts of hashrack-host, which runs one plugin for the library. See loader/wire.h. */
#ifndef HASHRACK_HOST_HOST_H
#define HASHRACK_HOST_HOST_H

#include <hashrack/hashrack.h>

/* Takes the network and other processes' memory from this one, and from all that it starts. */
hr_status confine(hr_error *err);

/* Copies a validated declaration into one block, with pointers as if that were at `address`.
 * Returns its size; `block` is NULL to learn only that. */
size_t flatten(const hr_hasher *declared, uint8_t *block, uintptr_t address);

/* Carries out a channel's orders until it closes. */
void serve(const char *plugin_path, int socket, int memory);

#endif
