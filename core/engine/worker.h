/* A unit's threads, from opening the device to closing it. */
#ifndef HASHRACK_ENGINE_WORKER_H
#define HASHRACK_ENGINE_WORKER_H

/* The body of the first thread of the unit in `argument`, which starts the others. It ends when the
 * crew closes. */
void *unit_lead(void *argument);

#endif
