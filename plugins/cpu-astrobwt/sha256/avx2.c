/* SHA-256 in the lanes of AVX2. */
#include "sha256/lanes.h"

const sha_kernel sha_avx2 = {SHA_MAX_TOGETHER, compress_lanes};
