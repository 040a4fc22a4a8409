/* SHA-256 in the lanes of AVX-512. */
#include "sha256/lanes.h"

const sha_kernel sha_avx512 = {SHA_MAX_TOGETHER, compress_lanes};
