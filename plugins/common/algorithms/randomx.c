/* The RandomX family, described once for every hasher that has it. */
#include "algorithms/randomx.h"

#include <blake2.h>
#include <string.h>

static const uint8_t wow_keys[64] = {
    0x5d, 0x46, 0x90, 0xf8, 0xa6, 0xe4, 0xfb, 0x7f, 0xb7, 0x82, 0x1f, 0x14, 0x95, 0x9e, 0x35, 0xcf,
    0x50, 0xc4, 0x55, 0x6a, 0x8a, 0x27, 0xe8, 0xfe, 0xc3, 0x5a, 0x5c, 0xbd, 0xdc, 0xff, 0x41, 0x67,
    0xa4, 0x47, 0x4c, 0x11, 0xe4, 0xfd, 0x24, 0xd5, 0xd2, 0x9a, 0x27, 0xa7, 0xac, 0x4a, 0x32, 0x3d,
    0x2a, 0x3a, 0x0c, 0x81, 0xff, 0xae, 0xa9, 0x99, 0xd9, 0xdb, 0xd3, 0x42, 0x08, 0xdb, 0xf6, 0x76};

/* clang-format off */
/* The integer instructions, then the others. */
static const uint8_t usual_counts[RX_INSTRUCTION_COUNT] = {
    16,  7, 16,  7, 16,  4,  4,  1,  4,  1,  8,  2, 15,  5,  8,  2,  4,
     4, 16,  5, 16,  5,  6, 32,  4,  6, 25,  1, 16};
static const uint8_t wow_counts[RX_INSTRUCTION_COUNT] = {
    25,  7, 16,  7, 16,  4,  4,  1,  4,  1,  8,  2, 15,  5, 10,  0,  4,
     8, 20,  5, 20,  5,  6, 20,  4,  6, 16,  1, 16};
static const uint8_t graft_counts[RX_INSTRUCTION_COUNT] = {
    16,  7, 16,  7, 16,  4,  4,  1,  4,  1,  8,  2, 15,  5,  7,  3,  4,
     4, 16,  5, 16,  5,  6, 32,  4,  6, 25,  1, 16};

const rx_variant rx_variants[RX_VARIANT_COUNT] = {
    /* salt          passes lanes size iterations programs  L3       L2     v2 */
    {"RandomX\3",       3,    1,   256,   2048,      8,   2097152, 262144, false, usual_counts, NULL},
    {"RandomX\3",       3,    1,   384,   2048,      8,   2097152, 262144, true, usual_counts, NULL},
    {"RandomWOW\1",     3,    1,   256,   1024,     16,   1048576, 131072, false, wow_counts, wow_keys},
    {"RandomARQ\1",     1,    1,   256,   1024,      4,    262144, 131072, false, usual_counts, NULL},
    {"RandomSFX\1",     3,    1,   256,   2048,      8,   2097152, 262144, false, usual_counts, NULL},
    {"RandomX-Graft\1", 3,    2,   280,   2048,      8,   2097152, 262144, false, graft_counts, NULL}};
/* clang-format on */

static void derive(void *bytes, size_t size, const char *phrase)
{
    blake2b(bytes, phrase, NULL, size, strlen(phrase), 0);
}

void rx_constants_of(const rx_variant *variant, rx_constants *out)
{
    derive(out->fill_keys, sizeof out->fill_keys, "RandomX AesGenerator1R keys");
    derive(out->hash_state, sizeof out->hash_state, "RandomX AesHash1R state");
    derive(out->hash_keys, sizeof out->hash_keys, "RandomX AesHash1R xkeys");
    uint8_t keys[2][64];
    derive(keys[0], sizeof keys[0], "RandomX AesGenerator4R keys 0-3");
    derive(keys[1], sizeof keys[1], "RandomX AesGenerator4R keys 4-7");
    for (size_t half = 0; variant->program_keys && half < 2; half++)
        memcpy(keys[half], variant->program_keys, sizeof keys[half]);
    memcpy(out->program_keys, keys, sizeof keys);

    uint8_t *opcode = out->instructions;
    for (int kind = 0; kind < RX_INSTRUCTION_COUNT; kind++) {
        memset(opcode, kind, variant->opcode_counts[kind]);
        opcode += variant->opcode_counts[kind];
    }
}

#define SHAPE(...) \
    { \
        .size = sizeof(hr_shape), .key_kind = HR_KEY_PREPARED, .key_max = RX_MAX_KEY_SIZE, \
        .output_sizes = {__VA_ARGS__}, .nonce_offset = 39, .nonce_width = 4 \
    }

const hr_shape rx_shape = SHAPE(RX_HASH_SIZE);
const hr_shape rx_committed_shape = SHAPE(RX_HASH_SIZE, RX_HASH_SIZE);

/* Monero main-net block 3456141. */
const char rx_sample_input[] = "1010a2add9c3069b4efc7d1a7abfa0a22e1c4ad6a15334b348f3e09bea24ee7f"
                               "3c3edc2caca25b7653a24c7ba35acb5d056149d3204e139c3a8c28da3ee3999e"
                               "65a415a360d1555828c3bd31";

/* tests/vectors/randomx.tsv gives their origins. */
const hr_answer rx_answers[RX_VARIANT_COUNT][1] = {
    {{sizeof(hr_answer), NULL, "74657374206b657920303030", "5468697320697320612074657374",
      "639183aae1bf4c9a35884cb46b09cad9175f04efd7684e7262a0ac1c2f0b4e3f"}},
    {{sizeof(hr_answer), NULL, "74657374206b657920303030", "5468697320697320612074657374",
      "133be717399046b03ae82ce8ddd9d1ee4d3ea7fca03a50dec09b6848cbb98e18"
      "22ec6b861b3eb23686b2efbad69513c967ecfce80983df66c9c5b4fbfb4cdb6f"}},
    {{sizeof(hr_answer), NULL, "0000000000000000000000000000000000000000000000000000000000000001",
      "5468697320697320612074657374",
      "7f7d2ec8dd966f1bacdb19f450255a46eef353d917758f775559df6f6431ce33"}},
    {{sizeof(hr_answer), NULL, "3132333435363738393031323334353637383930313233343536373839303132",
      "5468697320697320612074657374",
      "8b9937420651309742f833333371a8ab4d04e5f06d4b3d0a2dbec1b381e9a0e5"}},
    {{sizeof(hr_answer), NULL, "906f3490027d8cec7561c5683a6ea0ff2972661e7b5babcb3648a1ec49c0a62a",
      "0707e289ead40678d3c7ca25309983e9b193477151797095a160130bcec824fc"
      "20513364a94038e40300e0d84d0b0cca950a183398da4fa7526b5088eaa96c58"
      "f25b19fadfe2b239d5247101",
      "b7c2975ebf2238b6c29737c82d0d4ef0da0d64e75a7b7903da2d931474180000"}},
    {{sizeof(hr_answer), NULL, "3132333435363738393031323334353637383930313233343536373839303132",
      "5468697320697320612074657374",
      "08135aaeb098d86f269d0a037aba423093e4c48e9e31f16c13d2ed3dc4489ba7"}}};
