/* Sia's proof of work, described once for every hasher that has it. */
#include "algorithms/sia.h"

const hr_shape sia_shape = {.size = sizeof(hr_shape),
                            .output_sizes = {SIA_DIGEST_SIZE},
                            .nonce_offset = 32,
                            .nonce_width = 8,
                            .digest_order = HR_BIG_ENDIAN};

/* Main-net block 56206. */
const hr_answer sia_answers[] = {
    {.size = sizeof(hr_answer),
     .input = "0000000000001a9e19d1a93571165a0b4807de67f7f4a39c9e05357ebad75830582f6b5f00000000"
              "1419675700000000dabd5489f7a9c571d5787d945cc52fd4fa997235c7d1b7611cf2ce78bfca2209",
     .outputs = "00000000000006418b86014ff54b457f52665b428d5af57e80b0b7ec84c706e5"}};
