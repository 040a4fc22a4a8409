/* Dataset items, computed from the cache on demand (specification, 6.1 and 7.3). */
#ifndef HASHRACK_CPU_REF_RANDOMX_DATASET_H
#define HASHRACK_CPU_REF_RANDOMX_DATASET_H

#include "randomx/key.h"

void dataset_item(const rx_key *key, uint64_t number, uint64_t r[8]);

#endif
