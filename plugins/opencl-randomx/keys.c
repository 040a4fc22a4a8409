/* A key on the device: its cache, which stays, and a dataset while it earns one. */
#include "device.h"

#include <stdlib.h>
#include <time.h>

enum {
    ITEMS_IN_A_LAUNCH_FOR_A_COMPUTE_UNIT = 4096,
    /* A GPU builds items on all its lanes, while a small job computes them on a few. */
    GPU_BUILDING_ADVANTAGE = 256
};

static uint64_t break_even(const rx_device *device)
{
    return rx_break_even(device->variant) /
           (device->opened.device->is_cpu ? 1 : GPU_BUILDING_ADVANTAGE);
}

static hr_status build(const hr_call *call, ocl_queue *queue, const device_key *key, dataset *room)
{
    if (!room->items.parts[0])
        TRY(ocl_split_allocate(call, queue, &room->items, RX_ITEM_BYTES, RX_DATASET_ITEMS));
    const uint32_t step =
        queue->opened->device->compute_units * ITEMS_IN_A_LAUNCH_FOR_A_COMPUTE_UNIT;
    for (uint32_t first = 0; first < RX_DATASET_ITEMS; first += step) {
        call->progress(call, "building the RandomX dataset", first, RX_DATASET_ITEMS);
        TRY(ocl_launch_groups(
            call, queue, "build_dataset", step / RX_DATASET_GROUP_SIZE, RX_DATASET_GROUP_SIZE,
            OCL_ARGUMENTS(OCL_SPLIT(room->items), OCL_VALUE(first), OCL_UINT(RX_DATASET_ITEMS),
                          OCL_BUFFER(key->cache.memory), OCL_BUFFER(key->programs.memory))));
        TRY(ocl_pace(call, queue, NULL));
    }
    return ocl_finish(call, queue);
}

/* The key's own, or else the one that has been idle longest. */
static dataset *find_room(rx_device *device, const device_key *key, bool may_evict)
{
    dataset *best = NULL;
    for (dataset *room = device->datasets; room < device->datasets + device->dataset_count;
         room++) {
        if (room->owner == key)
            return room;
        if (!room->users && (may_evict || !room->owner) &&
            (!best || room->last_used < best->last_used))
            best = room;
    }
    return best;
}

/* Adds a user to the room that `hashes` more earn the key, if any. `is_new` obliges the caller to
 * fill it. */
static dataset *claim(device_key *key, uint64_t hashes, bool may_evict, bool *is_new)
{
    rx_device *device = key->device;
    pthread_mutex_lock(&device->lock);
    key->hashes += min_u64(hashes, break_even(device));
    const bool earned = device->mode == MODE_FAST || key->hashes >= break_even(device);
    dataset *room = earned ? find_room(device, key, may_evict) : NULL;
    *is_new = room && room->owner != key;
    if (*is_new) {
        room->owner = key;
        room->state = DATASET_FILLING;
    }
    if (room) {
        room->users++;
        room->last_used = ++device->uses;
    }
    pthread_mutex_unlock(&device->lock);
    return room;
}

static hr_status fill(const hr_call *call, ocl_queue *queue, device_key *key, dataset *room)
{
    hr_log(call, HR_LOG_DEBUG, "building a dataset");
    const hr_status status = ocl_settle(queue, build(call, queue, key, room));
    pthread_mutex_lock(&key->device->lock);
    if (status != HR_OK) {
        ocl_split_free(&room->items);
        room->owner = NULL;
        key->hashes = 0; /* the work that earned it was never done */
    }
    room->state = status == HR_OK ? DATASET_READY : DATASET_EMPTY;
    pthread_mutex_unlock(&key->device->lock);
    return status;
}

/* Blocking would look like a hang, on a device that takes long over a dataset. */
static hr_status wait_until_filled(const hr_call *call, const dataset *room)
{
    while (room->state == DATASET_FILLING) {
        TRY(carry_on(call, NULL, 0, 1));
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    return HR_OK;
}

static hr_status borrow(const hr_call *call, ocl_queue *queue, device_key *key, uint64_t hashes,
                        bool may_evict, dataset **out)
{
    bool is_new = false;
    dataset *room = *out = claim(key, hashes, may_evict, &is_new);
    if (!room)
        return HR_OK;
    const hr_status status = is_new ? fill(call, queue, key, room) : wait_until_filled(call, room);
    if (status != HR_OK || room->state != DATASET_READY) {
        rx_dataset_return(key->device, room);
        *out = NULL;
    }
    return status;
}

hr_status rx_dataset_borrow(const hr_call *call, ocl_queue *queue, device_key *key, uint64_t hashes,
                            dataset **out)
{
    return borrow(call, queue, key, hashes, true, out);
}

void rx_dataset_return(rx_device *device, dataset *borrowed)
{
    pthread_mutex_lock(&device->lock);
    if (borrowed)
        borrowed->users--;
    pthread_mutex_unlock(&device->lock);
}

static hr_status upload(const hr_call *call, ocl_queue *queue, hr_bytes bytes, device_key *key)
{
    rx_key *expanded = NULL;
    TRY(rx_key_expand(call, key->device->variant, bytes, &expanded));
    hr_status status =
        ocl_buffer_set(call, queue, &key->cache, expanded->cache, sizeof expanded->cache);
    if (status == HR_OK)
        status = ocl_buffer_set(call, queue, &key->programs, expanded->programs,
                                sizeof expanded->programs);
    free(expanded);
    return status;
}

static void explain_mode(const rx_device *device, bool wants_dataset, bool has_dataset,
                         uint64_t expected_hashes, char *text)
{
    const char *mode = has_dataset ? "fast mode, with a dataset of 2080 MiB" : "light mode";
    if (wants_dataset && !has_dataset)
        snprintf(text, HR_TEXT_SIZE, "%s: it takes a dataset over once it is used", mode);
    else if (device->mode != MODE_AUTO)
        snprintf(text, HR_TEXT_SIZE, "%s: as configured", mode);
    else if (!device->dataset_count)
        snprintf(text, HR_TEXT_SIZE, "%s: %" PRIu64 " MiB leaves no room for a dataset", mode,
                 device->opened.memory_bytes / MIB);
    else if (has_dataset)
        snprintf(text, HR_TEXT_SIZE, "%s: it fits, and the work earns it", mode);
    else
        snprintf(text, HR_TEXT_SIZE,
                 "%s: a dataset pays from %" PRIu64 " hashes, and the job has about %" PRIu64, mode,
                 break_even(device), expected_hashes);
}

hr_status rx_prepare(const hr_call *call, const hr_prepare_request *request,
                     hr_prepare_result *result)
{
    rx_device *device = request->device;
    device_key *key = calloc(1, sizeof *key);
    if (!key)
        return FAIL_NO_MEMORY(call, "a key");
    key->device = device;
    const bool fast = device->dataset_count &&
                      (device->mode == MODE_FAST || request->expected_hashes >= break_even(device));
    ocl_queue queue;
    dataset *built = NULL;
    hr_status status = ocl_queue_open(call, &device->opened, &queue);
    if (status == HR_OK)
        status = upload(call, &queue, request->key, key);
    /* The key may be for later, while another is still being mined. */
    if (status == HR_OK && fast)
        status = borrow(call, &queue, key, request->expected_hashes, false, &built);
    rx_dataset_return(device, built);
    ocl_queue_close(&queue);
    if (status != HR_OK) {
        rx_release(call, key);
        return status;
    }
    explain_mode(device, fast, built != NULL, request->expected_hashes, result->mode);
    result->prepared_key = key;
    return HR_OK;
}

void rx_release(const hr_call *call, void *prepared_key)
{
    (void)call;
    device_key *key = prepared_key;
    rx_device *device = key->device;
    pthread_mutex_lock(&device->lock);
    for (dataset *room = device->datasets; room < device->datasets + device->dataset_count; room++)
        if (room->owner == key)
            *room = (dataset){.items = room->items};
    pthread_mutex_unlock(&device->lock);
    ocl_buffer_free(&key->cache);
    ocl_buffer_free(&key->programs);
    free(key);
}
