/* A vendor's plugin for ABI 1.0, with every call and every type of option. Its algorithm is
 * BLAKE2b under a prepared key, repeated `rounds` times. */
#include <hashrack/plugin.h>

#include <blake2.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum {
    OPTION_PAUSE,
    OPTION_LOUD,
    OPTION_COLOUR,
    OPTION_LABEL
};

enum {
    LONGEST_INPUT = 4096
};

typedef struct card {
    uint64_t rounds;
    long pause_us;
} card;

typedef struct kept_key {
    uint8_t bytes[BLAKE2B_KEYBYTES];
    size_t size;
} kept_key;

/* clang-format off */
static const hr_option options[] = {
    {sizeof(hr_option), HR_TYPE_INTEGER, HR_OPTION_TUNABLE, "pause", "before each search", "4000",
     0, 10000, "10, 4000", "us"},
    {sizeof(hr_option), HR_TYPE_BOOLEAN, 0, "loud", "only shown", "no", 0, 0, NULL, NULL},
    {sizeof(hr_option), HR_TYPE_CHOICE, 0, "colour", "only shown", "red", 0, 0, "red, blue", NULL},
    {sizeof(hr_option), HR_TYPE_BYTES, 0, "label", "only shown", "", 0, 16, NULL, NULL}};
static const hr_option parameters[] = {
    {sizeof(hr_option), HR_TYPE_INTEGER, 0, "rounds", "of hashing", "1", 1, 100, NULL, NULL}};
/* clang-format on */

static const hr_shape shape = {.size = sizeof shape,
                               .input_max = LONGEST_INPUT,
                               .key_kind = HR_KEY_PREPARED,
                               .key_max = BLAKE2B_KEYBYTES,
                               .output_sizes = {HR_TARGET_SIZE},
                               .nonce_width = 3,
                               .nonce_order = HR_BIG_ENDIAN,
                               .digest_order = HR_BIG_ENDIAN};
static const hr_answer answers[] = {
    {sizeof(hr_answer), NULL, "", "616263",
     "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319"}};
static const hr_algorithm algorithms[] = {{.size = sizeof(hr_algorithm),
                                           .flags = HR_ALGORITHM_NOT_CRYPTONOTE,
                                           .rank = 10,
                                           .name = "frozen/keyed",
                                           .aliases = "keyed",
                                           .summary = "Keyed BLAKE2b",
                                           .shape = &shape,
                                           .parameters = HR_ARRAY(parameters),
                                           .answers = HR_ARRAY(answers),
                                           .sample_input = "00",
                                           .sample_key = "01"}};

static hr_status allocate(const hr_call *call, size_t size, void **out)
{
    *out = calloc(1, size);
    return *out ? HR_OK : HR_FAIL(call, HR_NO_MEMORY, "allocating %zu bytes", size);
}

static void deallocate(const hr_call *call, void *handle)
{
    (void)call;
    free(handle);
}

static hr_status init(const hr_call *call, const hr_init_request *request, hr_init_result *result)
{
    (void)request;
    if (!call->plugin_dir[0] || call->extension(call, "frozen.unknown/1"))
        return HR_FAIL(call, HR_UNAVAILABLE, "the host's table is not as it was");
    return allocate(call, 1, &result->instance);
}

static void shutdown(const hr_call *call)
{
    free(call->instance);
}

static hr_status list_devices(const hr_call *call, const hr_list_request *request,
                              hr_list_result *result)
{
    hr_device_info *device = hr_list_add(request, result);
    if (!device)
        return HR_FAIL(call, HR_FAILED, "the host has no room for a device");
    *device = (hr_device_info){.size = sizeof *device,
                               .type = HR_DEVICE_ACCELERATOR,
                               .serial = "1",
                               .name = "Frozen card",
                               .driver = "1.0"};
    return HR_OK;
}

static hr_status open_card(const hr_call *call, const hr_open_request *request,
                           hr_open_result *result)
{
    const hr_status status = allocate(call, sizeof(card), &result->device);
    if (status != HR_OK)
        return status;
    const hr_array values = request->options;
    card *opened = result->device;
    opened->rounds = HR_AT(hr_value, request->parameters, 0)->number;
    opened->pause_us = (long)HR_AT(hr_value, values, OPTION_PAUSE)->number;
    hr_log(call, HR_LOG_DEBUG,
           "pause %ld, loud %" PRIu64 ", colour %" PRIu64 ", label of %" PRIu64 " bytes",
           opened->pause_us, HR_AT(hr_value, values, OPTION_LOUD)->number,
           HR_AT(hr_value, values, OPTION_COLOUR)->number,
           HR_AT(hr_value, values, OPTION_LABEL)->bytes.size);
    result->workers = 2;
    result->worker_kind = HR_WORKERS_WAIT;
    result->batch_size = 64;
    return HR_OK;
}

static hr_status worker_open(const hr_call *call, const hr_worker_request *request,
                             hr_worker_result *result)
{
    (void)request;
    return allocate(call, LONGEST_INPUT, &result->worker);
}

static hr_status prepare(const hr_call *call, const hr_prepare_request *request,
                         hr_prepare_result *result)
{
    const hr_status status = allocate(call, sizeof(kept_key), &result->prepared_key);
    kept_key *key = result->prepared_key;
    call->progress(call, "keeping a key", 1, 1);
    if (key && request->key.size) {
        key->size = request->key.size;
        memcpy(key->bytes, request->key.data, key->size);
    }
    return status;
}

static void digest_of(const card *opened, const kept_key *key, hr_bytes input, uint8_t *digest)
{
    for (uint64_t round = 0; round < opened->rounds; round++) {
        blake2b(digest, input.data, key->bytes, HR_TARGET_SIZE, input.size, key->size);
        input = (hr_bytes){digest, HR_TARGET_SIZE};
    }
}

static hr_status hash(const hr_call *call, const hr_hash_request *request, hr_hash_result *result)
{
    for (uint32_t i = 0; i < request->items.count; i++) {
        if (call->cancelled(call))
            return HR_CANCELLED;
        digest_of(request->device, request->prepared_key, hr_item_input(request, i),
                  result->outputs + (size_t)i * HR_TARGET_SIZE);
    }
    return HR_OK;
}

static hr_status search(const hr_call *call, const hr_search_request *request,
                        hr_search_result *result)
{
    const card *opened = request->device;
    uint8_t *blob = memcpy(request->worker, request->blob.data, request->blob.size);
    thrd_sleep(&(struct timespec){.tv_nsec = 1000 * opened->pause_us}, NULL);
    while (result->covered < hr_search_count(request) && result->covered < 64 &&
           result->hit_count < request->hit_capacity) {
        const uint64_t nonce = request->first_nonce + result->covered * request->stride;
        uint8_t *digest = result->hit_outputs + (size_t)result->hit_count * HR_TARGET_SIZE;
        hr_nonce_write(blob + request->nonce_offset, request->nonce_width, request->nonce_order,
                       nonce);
        digest_of(opened, request->prepared_key, (hr_bytes){blob, request->blob.size}, digest);
        if (hr_meets_target(digest, request->digest_order, request->target))
            result->hit_nonces[result->hit_count++] = nonce;
        result->hashes = ++result->covered;
    }
    return call->cancelled(call) ? HR_CANCELLED : HR_OK;
}

REGISTER_HASHER(.name = "frozen", .version = "1.0", .summary = "A plugin of ABI 1.0",
                .algorithms = HR_ARRAY(algorithms), .options = HR_ARRAY(options), .init = init,
                .shutdown = shutdown, .list_devices = list_devices, .open = open_card,
                .close = deallocate, .worker_open = worker_open, .worker_close = deallocate,
                .prepare = prepare, .release = deallocate, .hash = hash, .search = search);
