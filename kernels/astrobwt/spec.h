/* AstroBWT's sizes. */
#ifndef HASHRACK_ASTROBWT_SPEC_H
#define HASHRACK_ASTROBWT_SPEC_H

#define ASTRO_DIGEST_SIZE 32

#define V1_FIRST_SIZE 147253U
#define V1_EXTRA_MASK 0xfffffU
#define V1_MAX_SIZE (V1_FIRST_SIZE + V1_EXTRA_MASK)

#define V2_SIZE 9973U

/* v3's text has a row for each round. */
#define V3_ROW_SIZE 256U
#define V3_MIN_ROWS 261U
#define V3_MAX_ROWS 277U
#define V3_MAX_SIZE (V3_MAX_ROWS * V3_ROW_SIZE)

#endif
