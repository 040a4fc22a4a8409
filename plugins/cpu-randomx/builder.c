/* Building the dataset on every core, in the background. */
#include "device.h"

enum {
    /* So that no two threads wait for the same page to be cleared. */
    ITEMS_IN_A_SHARE = HUGE_PAGE_BYTES / RX_ITEM_BYTES
};

static void build_share(const dataset_room *dataset, const item_maker *maker, uint32_t start)
{
    const uint32_t end = (uint32_t)min_u64(start + ITEMS_IN_A_SHARE, RX_DATASET_ITEMS);
    rx_item *items = dataset->copies[0].memory.start;
    for (uint32_t first = start; first < end; first += RX_MAX_ITEMS) {
        if (atomic_load_explicit(&dataset->abandoned, memory_order_relaxed))
            return;
        uint32_t numbers[RX_MAX_ITEMS];
        for (uint32_t i = 0; i < RX_MAX_ITEMS; i++)
            numbers[i] = first + i;
        items_make(maker, dataset->source->memory.start, numbers,
                   (uint32_t)min_u64(end - first, RX_MAX_ITEMS), items + first);
    }
    for (uint32_t i = 1; i < dataset->copy_count; i++)
        memcpy((rx_item *)dataset->copies[i].memory.start + start, items + start,
               (end - start) * sizeof *items);
}

static void *build(void *argument)
{
    const builder *self = argument;
    rx_device *device = self->device;
    dataset_room *dataset = &device->dataset;
    cpu_take_place(&device->opened, self->index);
    pthread_mutex_lock(&device->lock);
    /* Workers may still be reading the last owner's items. */
    while (dataset->held.users && !dataset->abandoned)
        pthread_cond_wait(&device->changed, &device->lock);
    const item_maker *maker = &dataset->held.owner->maker;
    pthread_mutex_unlock(&device->lock);

    while (!dataset->abandoned) {
        const uint32_t start = atomic_fetch_add(&dataset->next_item, ITEMS_IN_A_SHARE);
        if (start >= RX_DATASET_ITEMS)
            break;
        build_share(dataset, maker, start);
    }

    pthread_mutex_lock(&device->lock);
    if (!--dataset->working) {
        dataset->held.ready = !dataset->abandoned;
        dataset->held.owner = dataset->held.ready ? dataset->held.owner : NULL;
        dataset->source->held.users--;
        dataset->source = NULL;
        pthread_cond_broadcast(&device->changed);
    }
    pthread_mutex_unlock(&device->lock);
    return NULL;
}

/* With no build under way, none of them needs the lock again. */
static void join_builders(dataset_room *dataset)
{
    while (dataset->started)
        pthread_join(dataset->builders[--dataset->started].thread, NULL);
}

bool rx_build_start(rx_device *device, cache_room *source)
{
    dataset_room *dataset = &device->dataset;
    join_builders(dataset);
    for (; dataset->started < device->opened.cores; dataset->started++) {
        builder *next = &dataset->builders[dataset->started];
        *next = (builder){.device = device, .index = dataset->started};
        if (pthread_create(&next->thread, NULL, build, next) != 0)
            break;
    }
    if (!dataset->started)
        return false;
    dataset->working = dataset->started;
    dataset->next_item = 0;
    dataset->abandoned = false;
    dataset->held.owner = source->held.owner;
    dataset->held.ready = dataset->announced = false;
    dataset->source = source;
    source->held.users++;
    return true;
}

void rx_build_stop(rx_device *device)
{
    dataset_room *dataset = &device->dataset;
    const device_key *owner = dataset->held.owner;
    dataset->abandoned = true;
    pthread_cond_broadcast(&device->changed);
    while (dataset->working && dataset->held.owner == owner)
        pthread_cond_wait(&device->changed, &device->lock);
    if (!dataset->working)
        join_builders(dataset);
}
