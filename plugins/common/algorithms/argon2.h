/* The Argon2 family, described once for every hasher that has it. */
#ifndef HASHRACK_ALGORITHMS_ARGON2_H
#define HASHRACK_ALGORITHMS_ARGON2_H

#include <hashrack/plugin.h>

#include <stdbool.h>

/* In the order of ARGON2_ALGORITHMS. The first three are the RFC's type numbers. */
enum {
    ARGON2_D,
    ARGON2_I,
    ARGON2_ID,
    ARGON2_CHUKWA,
    ARGON2_CHUKWA_V2,
    ARGON2_WRKZ,
    ARGON2_ALGORITHM_COUNT
};

#define ARGON2_PRESET_SALT_SIZE 16
#define ARGON2_BLOCK_BYTES 1024
#define ARGON2_SLICES 4

extern const hr_shape argon2_general_shape, argon2_preset_shape;
extern const hr_option argon2_parameters[7];
extern const hr_answer argon2_answers[ARGON2_ALGORITHM_COUNT][1];

#define ARGON2_GENERAL(index, rank_, name_) \
    { \
        .size = sizeof(hr_algorithm), .name = (name_), .rank = (rank_), \
        .summary = "RFC 9106, with the key as the salt", .shape = &argon2_general_shape, \
        .parameters = HR_ARRAY(argon2_parameters), .answers = HR_ARRAY(argon2_answers[index]) \
    }
#define ARGON2_PRESET(index, rank_, name_, aliases_, summary_) \
    { \
        .size = sizeof(hr_algorithm), .name = (name_), .aliases = (aliases_), .rank = (rank_), \
        .summary = (summary_), .shape = &argon2_preset_shape, \
        .answers = HR_ARRAY(argon2_answers[index]) \
    }

/* Initialisers for an array of hr_algorithm. */
#define ARGON2_ALGORITHMS(rank) \
    ARGON2_GENERAL(ARGON2_D, rank, "argon2d"), ARGON2_GENERAL(ARGON2_I, rank, "argon2i"), \
        ARGON2_GENERAL(ARGON2_ID, rank, "argon2id"), \
        ARGON2_PRESET(ARGON2_CHUKWA, rank, "argon2/chukwa", "chukwa", \
                      "TurtleCoin: Argon2id, 512 KiB, 3 passes"), \
        ARGON2_PRESET(ARGON2_CHUKWA_V2, rank, "argon2/chukwav2", "chukwav2", \
                      "TurtleCoin, later: Argon2id, 1 MiB, 4 passes"), \
        ARGON2_PRESET(ARGON2_WRKZ, rank, "argon2/wrkz", "argon2/ninja", \
                      "WrkzCoin: Argon2id, 256 KiB, 4 passes")

typedef struct argon2_config {
    uint32_t type;
    uint32_t version;
    uint32_t memory_kib;
    uint32_t passes;
    uint32_t lanes;
    uint32_t tag_size;
    bool salt_from_input; /* its first ARGON2_PRESET_SALT_SIZE bytes; otherwise the key */
    hr_bytes secret;      /* these two point into the request */
    hr_bytes associated;
} argon2_config;

/* Reads the parameters of ARGON2_ALGORITHMS' entry `index`, and resolves the result's shape. */
hr_status argon2_configure(const hr_call *call, uint32_t index, const hr_open_request *request,
                           hr_open_result *result, argon2_config *config);

/* A copy that outlives the request, or NULL. Its associated data follows its secret. Free it with
 * free(). */
argon2_config *argon2_config_copy(const argon2_config *config);

/* What one hash takes on the CPU, and a refusal if that is more than is `available`. */
uint64_t argon2_host_bytes(const argon2_config *config);
hr_status argon2_fit_host(const hr_call *call, const argon2_config *config, uint64_t available);

static inline hr_bytes argon2_salt(const argon2_config *config, hr_bytes input, hr_bytes key)
{
    return config->salt_from_input ? (hr_bytes){input.data, ARGON2_PRESET_SALT_SIZE} : key;
}

/* Memory is rounded down to whole segments. */
static inline uint32_t argon2_block_count(const argon2_config *config)
{
    return config->memory_kib - config->memory_kib % (ARGON2_SLICES * config->lanes);
}

#endif
