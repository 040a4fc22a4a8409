/* A worker's calls to `hash` and `search`, and the checks on what comes back. */
#include "engine/calls.h"

#include "base/error.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BATCH_ITEMS = 1 << 17
};

/* One call's items, bytes and outputs, in the worker's scratch memory. */
typedef struct batch {
    hr_item *items;
    uint32_t count;
    uint8_t *bytes;
    uint32_t byte_count;
    uint8_t *outputs;
} batch;

static hr_status batch_begin(worker *hand, uint64_t count, uint64_t byte_count, batch *out,
                             hr_error *err)
{
    const uint64_t outputs_size = count * hr_outputs_size(&hand->owner->shape);
    const size_t size = count * sizeof(hr_item) + outputs_size + byte_count;
    if (size > hand->scratch_size) {
        free(hand->scratch);
        hand->scratch = malloc(size);
        hand->scratch_size = hand->scratch ? size : 0;
    }
    if (!hand->scratch)
        return FAIL_NO_MEMORY(err, "a batch");
    uint8_t *outputs = hand->scratch + count * sizeof(hr_item);
    /* A hasher that writes nothing must not pass with an earlier batch's digests. */
    memset(outputs, 0, outputs_size);
    *out = (batch){
        .items = (void *)hand->scratch, .outputs = outputs, .bytes = outputs + outputs_size};
    return HR_OK;
}

static uint64_t key_size(const worker *hand, hr_bytes key)
{
    return hand->owner->shape.key_kind == HR_KEY_PER_INPUT ? key.size : 0;
}

/* Returns where the input's copy lies. */
static uint8_t *batch_add(const worker *hand, batch *next, hr_bytes input, hr_bytes key)
{
    const hr_item item = {.size = sizeof item,
                          .input_offset = next->byte_count,
                          .input_size = (uint32_t)input.size,
                          .key_offset = next->byte_count + (uint32_t)input.size,
                          .key_size = (uint32_t)key_size(hand, key)};
    if (item.input_size)
        memcpy(next->bytes + item.input_offset, input.data, item.input_size);
    if (item.key_size)
        memcpy(next->bytes + item.key_offset, key.data, item.key_size);
    next->byte_count = item.key_offset + item.key_size;
    next->items[next->count++] = item;
    return next->bytes + item.input_offset;
}

static hr_status batch_run(const worker *hand, const batch *next, const hr_cancel *cancel,
                           hr_error *err)
{
    if (hr_cancel_triggered(cancel))
        return FAIL(err, HR_CANCELLED, "cancelled");
    const unit *member = hand->owner;
    const hasher *plugin = member->callee;
    const hr_hash_request request = {.size = sizeof request,
                                     .algorithm_index = member->own->index,
                                     .device = member->opened.device,
                                     .worker = hand->handle,
                                     .prepared_key = hand->key ? hand->key->handle : NULL,
                                     .bytes = {next->bytes, next->byte_count},
                                     .items = {next->items, next->count, sizeof(hr_item)}};
    hr_hash_result result = {sizeof result, next->outputs};
    plugin_call call;
    return call_end(&call, plugin->table.hash(call_begin(&call, plugin, cancel), &request, &result),
                    err);
}

static uint64_t batch_limit(const worker *hand, uint64_t item_bytes)
{
    const unit *member = hand->owner;
    const uint64_t by_bytes =
        MAX_BATCH_BYTES / max_u64(item_bytes, hr_outputs_size(&member->shape));
    return max_u64(1, min_u64(by_bytes, min_u64(member->opened.batch_limit, MAX_BATCH_ITEMS)));
}

hr_status worker_hash(worker *hand, const hash_task *tasks, uint64_t count, const hr_cancel *cancel,
                      hr_error *err)
{
    const uint64_t outputs_size = hr_outputs_size(&hand->owner->shape);
    const uint64_t limit = batch_limit(hand, 0);
    while (count) {
        uint64_t taken = 0;
        uint64_t byte_count = 0;
        for (; taken < min_u64(count, limit) && byte_count < MAX_BATCH_BYTES; taken++)
            byte_count += tasks[taken].input.size + key_size(hand, tasks[taken].key);
        batch next;
        hr_status status = batch_begin(hand, taken, byte_count, &next, err);
        for (uint64_t i = 0; status == HR_OK && i < taken; i++)
            batch_add(hand, &next, tasks[i].input, tasks[i].key);
        if (status == HR_OK)
            status = batch_run(hand, &next, cancel, err);
        if (status != HR_OK)
            return status;
        for (uint64_t i = 0; i < taken; i++)
            memcpy(tasks[i].outputs, next.outputs + i * outputs_size, outputs_size);
        tasks += taken;
        count -= taken;
    }
    return HR_OK;
}

/* Returns false when there is no room for a hit. */
static bool collect_hits(const hr_search_request *request, const batch *done, uint64_t outputs_size,
                         hr_search_result *result)
{
    for (uint32_t i = 0; i < done->count; i++) {
        const uint8_t *outputs = done->outputs + i * outputs_size;
        if (hr_meets_target(outputs, request->digest_order, request->target)) {
            if (result->hit_count == request->hit_capacity)
                return false;
            memcpy(result->hit_outputs + result->hit_count * outputs_size, outputs, outputs_size);
            result->hit_nonces[result->hit_count++] =
                request->first_nonce + result->covered * request->stride;
        }
        result->hashes = ++result->covered;
    }
    return true;
}

static hr_status search_by_hashing(worker *hand, const hr_search_request *request,
                                   const hr_cancel *cancel, hr_search_result *result, hr_error *err)
{
    const uint64_t item_bytes = request->blob.size + key_size(hand, request->key);
    const uint64_t total = hr_search_count(request);
    batch next;
    do {
        const uint64_t count = min_u64(total - result->covered, batch_limit(hand, item_bytes));
        hr_status status = batch_begin(hand, count, count * item_bytes, &next, err);
        for (uint64_t i = 0; status == HR_OK && i < count; i++)
            hr_nonce_write(batch_add(hand, &next, request->blob, request->key) +
                               request->nonce_offset,
                           request->nonce_width, request->nonce_order,
                           request->first_nonce + (result->covered + i) * request->stride);
        if (status == HR_OK)
            status = batch_run(hand, &next, cancel, err);
        if (status != HR_OK)
            return status;
    } while (collect_hits(request, &next, hr_outputs_size(&hand->owner->shape), result) &&
             result->covered < total);
    return HR_OK;
}

typedef struct numbered_hit {
    uint64_t nonce;
    const uint8_t *outputs;
} numbered_hit;

static int by_nonce(const void *left, const void *right)
{
    const numbered_hit *a = left;
    const numbered_hit *b = right;
    return a->nonce < b->nonce ? -1 : a->nonce > b->nonce;
}

static hr_status sort_hits(findings *found, uint64_t outputs_size, hr_error *err)
{
    if (found->count < 2)
        return HR_OK;
    numbered_hit *hits = calloc(found->count, sizeof *hits);
    uint8_t *outputs = calloc(found->count, outputs_size);
    if (!hits || !outputs) {
        free(hits);
        free(outputs);
        return FAIL_NO_MEMORY(err, "hits");
    }
    for (uint32_t i = 0; i < found->count; i++)
        hits[i] = (numbered_hit){found->nonces[i], found->outputs + i * outputs_size};
    qsort(hits, found->count, sizeof *hits, by_nonce);
    for (uint32_t i = 0; i < found->count; i++) {
        found->nonces[i] = hits[i].nonce;
        memcpy(outputs + i * outputs_size, hits[i].outputs, outputs_size);
    }
    free(hits);
    free(found->outputs);
    found->outputs = outputs;
    return HR_OK;
}

static hr_status check_counts(const hr_search_request *request, const hr_search_result *result,
                              hr_error *err)
{
    if (!result->covered || result->covered > hr_search_count(request))
        return FAIL(err, HR_WRONG, "it claims to have covered %" PRIu64 " of %" PRIu64 " nonces",
                    result->covered, hr_search_count(request));
    if (result->hashes > result->covered || result->skipped != result->covered - result->hashes)
        return FAIL(err, HR_WRONG,
                    "its counts do not add up: hashes %" PRIu64 " and skipped %" PRIu64
                    ", but covered %" PRIu64,
                    result->hashes, result->skipped, result->covered);
    if (result->hit_count > min_u64(request->hit_capacity, result->hashes))
        return FAIL(err, HR_WRONG, "it reports %u hits, more than there can be", result->hit_count);
    bool all_are_hits = true;
    for (size_t i = 0; i < HR_TARGET_SIZE; i++)
        all_are_hits &= request->target[i] == UINT8_MAX;
    if (all_are_hits && result->hit_count < result->hashes)
        return FAIL(err, HR_WRONG, "it left out hits at a target that every nonce meets");
    return HR_OK;
}

static hr_status check_hits(const hr_search_request *request, const findings *found,
                            uint64_t outputs_size, hr_error *err)
{
    for (uint32_t i = 0; i < found->count; i++) {
        const uint64_t nonce = found->nonces[i];
        const uint64_t distance = nonce - request->first_nonce;
        if (nonce < request->first_nonce || distance % request->stride ||
            distance / request->stride >= found->covered)
            return FAIL(err, HR_WRONG, "its hit %" PRIu64 " is outside the range it was given",
                        nonce);
        if (i && nonce == found->nonces[i - 1])
            return FAIL(err, HR_WRONG, "it reports the hit %" PRIu64 " twice", nonce);
        if (!hr_meets_target(found->outputs + i * outputs_size, request->digest_order,
                             request->target))
            return FAIL(err, HR_WRONG, "its hit %" PRIu64 " does not meet the target", nonce);
    }
    return HR_OK;
}

hr_status worker_search(worker *hand, const hr_search_request *search, uint64_t first,
                        uint64_t count, const hr_cancel *cancel, findings *found, hr_error *err)
{
    const unit *member = hand->owner;
    const hasher *plugin = member->callee;
    const uint64_t outputs_size = hr_outputs_size(&member->shape);
    found->nonces = calloc(found->capacity, sizeof *found->nonces);
    found->outputs = calloc(found->capacity, outputs_size);
    if (!found->nonces || !found->outputs)
        return FAIL_NO_MEMORY(err, "hits");

    hr_search_request request = *search;
    request.size = sizeof request;
    request.algorithm_index = member->own->index;
    request.device = member->opened.device;
    request.worker = hand->handle;
    request.prepared_key = hand->key ? hand->key->handle : NULL;
    request.key.size = key_size(hand, search->key);
    request.first_nonce = search->first_nonce + first * search->stride;
    request.last_nonce = request.first_nonce + (count - 1) * search->stride;
    request.hit_capacity = found->capacity;
    memcpy(request.target, found->target, HR_TARGET_SIZE);
    hr_search_result result = {
        .size = sizeof result, .hit_nonces = found->nonces, .hit_outputs = found->outputs};

    plugin_call call;
    hr_status status =
        plugin->table.search
            ? call_end(&call,
                       plugin->table.search(call_begin(&call, plugin, cancel), &request, &result),
                       err)
            : search_by_hashing(hand, &request, cancel, &result, err);
    if (status == HR_OK)
        status = check_counts(&request, &result, err);
    if (status != HR_OK)
        return status;
    found->count = result.hit_count;
    found->covered = result.covered;
    found->hashes = result.hashes;
    found->skipped = result.skipped;
    status = sort_hits(found, outputs_size, err);
    return status == HR_OK ? check_hits(&request, found, outputs_size, err) : status;
}
