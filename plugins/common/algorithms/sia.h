/* Sia's proof of work, described once for every hasher that has it. */
#ifndef HASHRACK_ALGORITHMS_SIA_H
#define HASHRACK_ALGORITHMS_SIA_H

#include <hashrack/plugin.h>

#define SIA_DIGEST_SIZE 32

extern const hr_shape sia_shape;
extern const hr_answer sia_answers[1];

/* An initialiser for an hr_algorithm. */
#define SIA_ALGORITHM(rank_) \
    { \
        .size = sizeof(hr_algorithm), .name = "blake2b/sia", .aliases = "sia", .rank = (rank_), \
        .summary = "Sia: BLAKE2b-256, read as a big-endian number", .shape = &sia_shape, \
        .flags = HR_ALGORITHM_NOT_CRYPTONOTE, .answers = HR_ARRAY(sia_answers) \
    }

#endif
