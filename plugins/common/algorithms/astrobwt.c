/* The AstroBWT family, described once for every hasher that has it. */
#include "algorithms/astrobwt.h"

#define SHAPE(offset, order) \
    { \
        .size = sizeof(hr_shape), .output_sizes = {ASTRO_DIGEST_SIZE}, .nonce_offset = (offset), \
        .nonce_width = 4, .nonce_order = (order) \
    }

/* The chain leaves bytes 36 to 47 of v2 and v3 free; this is where DERO's own miner counts. */
const hr_shape astro_shapes[ASTRO_VERSION_COUNT] = {
    SHAPE(39, HR_LITTLE_ENDIAN), SHAPE(43, HR_BIG_ENDIAN), SHAPE(43, HR_BIG_ENDIAN)};

/* tests/vectors/astrobwt.tsv gives their origins. */
const hr_answer astro_answers[ASTRO_VERSION_COUNT][1] = {
    {{.size = sizeof(hr_answer),
      .input = "0305a0dbd6bf05cf16e503f3a66f78007cbf34144332ecbfc22ed95c8700383b"
               "309ace1923a0964b00000008ba939a62724c0d7581fce5761e9d8a0e6a1c3f92"
               "4fdd8493d1115649c05eb601",
      .outputs = "7e8844f2d6b7a43498fe6d226527689023da8a52f9fc4ec69e5aaaa63edce1c1"}},
    {{.size = sizeof(hr_answer),
      .input = "4157430000024198175b84400000000010e0f44e546a6ef9488db1a6094eacf0"
               "00000000dd28a3d7ea0c295609210238",
      .outputs = "ca1761284499c8279422e967793c62c9cb7b52aa77d4da3932c765dc88b12352"}},
    {{.size = sizeof(hr_answer),
      .input = "419ebb000000001bbdc9bf2200000000635d6e4e24829b4249fe0e67878ad435"
               "0000000043f53e5436cf610000086b00",
      .outputs = "c392762a462fd991ace791bfe858c338c10c23c555796b50f665b636cb8c8440"}}};
