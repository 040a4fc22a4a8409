/* Exchanging structs that begin with their size with code built against another version. */
#ifndef HASHRACK_BASE_SIZED_H
#define HASHRACK_BASE_SIZED_H

#include "base/numbers.h"

#include <string.h>

/* Fields that the other side lacks become zero. */
static inline void sized_read(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    memset(ours, 0, our_size);
    memcpy(ours, theirs, min_u64(our_size, their_size));
}

#define SIZED_READ(ours, theirs) sized_read((ours), sizeof *(ours), (theirs), (theirs)->size)

/* Writes the fields that the other side has, and leaves its size alone. */
#define SIZED_WRITE(theirs, ours) \
    ((ours)->size = (theirs)->size, \
     (void)memcpy((theirs), (ours), min_u64(sizeof *(ours), (theirs)->size)))

#endif
