/* Whole hashes, several in step with each other (specification, 2 and 4.6). */
#ifndef HASHRACK_CPU_RANDOMX_HASH_H
#define HASHRACK_CPU_RANDOMX_HASH_H

#include "items.h"
#include "machine.h"

typedef struct rx_source {
    const rx_item *dataset; /* NULL in light mode, which uses the other two */
    const rx_item *cache;
    const item_maker *maker;
} rx_source;

/* A worker's own. */
typedef struct rx_hasher {
    const rx_variant *variant;
    const rx_aes *aes;
    rx_constants constants;
    code_space code;      /* not open, to interpret */
    uint8_t *scratchpads; /* one for each lane */
    rx_machine *machines; /* likewise */
} rx_hasher;

hr_status rx_hash_all(const hr_call *call, const rx_hasher *hasher, const rx_source *source,
                      uint32_t lanes, const hr_hash_request *request, uint8_t *outputs);

#endif
