/* AstroBWT, sorted by libdivsufsort. */
#include "../family.h"
#include "algorithms/astrobwt.h"
#include "machine.h"
#include "words.h"

#include <divsufsort.h>
#include <openssl/evp.h>
#include <sodium.h>
#include <stdlib.h>

/* Large enough for any version. Only the part that is used is touched. */
typedef struct workspace {
    uint8_t text[V1_MAX_SIZE];
    saidx_t suffixes[V1_MAX_SIZE];
    uint8_t message[V1_MAX_SIZE + 1];
} workspace;

static bool digest_of(const EVP_MD *kind, const uint8_t *bytes, uint64_t size, uint8_t *digest)
{
    return EVP_Digest(bytes, size, digest, NULL, kind, NULL) == 1;
}

static bool stream(const uint8_t *key, uint8_t *text, uint32_t size)
{
    static const uint8_t nonce[crypto_stream_salsa20_NONCEBYTES];
    return crypto_stream_salsa20(text, size, nonce, key) == 0;
}

static bool sort(workspace *work, uint32_t size)
{
    return divsufsort(work->text, work->suffixes, (saidx_t)size) == 0;
}

/* Replaces the key by the hash of its stream's transform. */
static bool v1_stage(workspace *work, uint32_t size, uint8_t *key)
{
    if (!stream(key, work->text, size) || !sort(work, size))
        return false;
    work->message[0] = work->text[size - 1];
    for (uint32_t i = 0; i < size; i++)
        work->message[i + 1] = work->suffixes[i] ? work->text[work->suffixes[i] - 1] : 0;
    return digest_of(EVP_sha3_256(), work->message, size + 1, key);
}

static bool hash_suffixes(workspace *work, uint32_t size, uint32_t width, const EVP_MD *kind,
                          uint8_t *digest)
{
    if (!sort(work, size))
        return false;
    for (uint32_t i = 0; i < size; i++)
        store32(work->message + i * width, (uint32_t)work->suffixes[i]);
    return digest_of(kind, work->message, size * width, digest);
}

/* `digest` holds each key in turn. */
static bool hash_version(workspace *work, uint32_t version, hr_bytes input, uint8_t *digest)
{
    const EVP_MD *kind = version == ASTRO_V3 ? EVP_sha256() : EVP_sha3_256();
    if (!digest_of(kind, input.data, input.size, digest))
        return false;
    if (version == ASTRO_V1)
        return v1_stage(work, V1_FIRST_SIZE, digest) &&
               v1_stage(work, V1_FIRST_SIZE + (load32(digest) & V1_EXTRA_MASK), digest);
    if (version == ASTRO_V2)
        return stream(digest, work->text, V2_SIZE) && hash_suffixes(work, V2_SIZE, 2, kind, digest);
    uint8_t row[V3_ROW_SIZE];
    return stream(digest, row, sizeof row) &&
           hash_suffixes(work, astro_write_text(row, work->text), 4, kind, digest);
}

static hr_status open_astrobwt(const hr_call *call, uint32_t index, const hr_open_request *request,
                               hr_open_result *result, void **out)
{
    (void)request;
    uint32_t *version = *out = malloc(sizeof *version);
    if (!version)
        return FAIL_NO_MEMORY(call, "the parameters");
    *version = index;
    result->worker_host_bytes = sizeof(workspace);
    return HR_OK;
}

static hr_status hash_astrobwt(const hr_call *call, const void *state, const family_input *in,
                               uint8_t *outputs)
{
    const uint32_t *version = state;
    workspace *work = malloc(sizeof *work);
    const bool done = work && hash_version(work, *version, in->input, outputs);
    free(work);
    return done ? HR_OK
                : HR_FAIL(call, HR_FAILED, "out of memory, or libcrypto lacks SHA-2 or SHA-3");
}

const family astrobwt_family = {ASTRO_VERSION_COUNT, open_astrobwt, NULL, hash_astrobwt};
