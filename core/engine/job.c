/* A job: numbered hashes, handed out in ranges so that each is done exactly once. */
#include "engine/job.h"

#include "base/numbers.h"
#include "base/thread.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_WAITING_HITS = 1 << 18
};

static void demand(hr_shape *demands, hr_bytes input, hr_bytes key)
{
    demands->input_min = (uint32_t)min_u64(demands->input_min, input.size);
    demands->input_max = (uint32_t)max_u64(demands->input_max, input.size);
    demands->key_min = (uint32_t)min_u64(demands->key_min, key.size);
    demands->key_max = (uint32_t)max_u64(demands->key_max, key.size);
}

static const hr_shape no_demands = {.input_min = UINT32_MAX, .key_min = UINT32_MAX};

void job_set_tasks(job *work, const hash_task *tasks, uint64_t count)
{
    work->tasks = tasks;
    work->last = count - 1;
    work->expected_hashes = count;
    work->key = tasks[0].key;
    work->demands = no_demands;
    for (uint64_t i = 0; i < count; i++)
        demand(&work->demands, tasks[i].input, tasks[i].key);
}

void job_set_search(job *work, const hr_search_request *search)
{
    work->search = search;
    work->last = (search->last_nonce - search->first_nonce) / search->stride;
    work->expected_hashes = max_u64(work->last, work->last + 1);
    work->key = search->key;
    work->demands = no_demands;
    demand(&work->demands, search->blob, search->key);
}

bool job_has_work(job *work, uint32_t max_ranges)
{
    if (hr_cancel_triggered(&work->cancel) || hr_cancel_triggered(&work->halt))
        return false;
    if (work->deadline > 0 && work->cursor && clock_seconds() >= work->deadline)
        work->exhausted = true;
    const bool full =
        work->search && (work->range_count >= max_ranges || work->hit_count >= MAX_WAITING_HITS);
    return work->pending_count || (!work->exhausted && !full);
}

double job_remaining(const job *work)
{
    return work->exhausted || work->pending_count ? INFINITY
                                                  : (double)(work->last - work->cursor) + 1;
}

/* Adds a pending range after `previous`, or as the only one. */
static range *insert(job *work, range *previous, uint64_t first, uint64_t count)
{
    range *part = calloc(1, sizeof *part);
    if (!part)
        return NULL;
    range **link = previous ? &previous->next : &work->ranges;
    *part = (range){.next = *link, .first = first, .count = count};
    *link = part;
    if (!part->next)
        work->last_range = part;
    work->range_count++;
    work->pending_count++;
    return part;
}

static bool shorten(job *work, range *part, uint64_t count)
{
    if (count >= part->count)
        return true;
    if (!insert(work, part, part->first + count, part->count - count))
        return false;
    part->next->reported_below = part->reported_below;
    part->count = count;
    return true;
}

static range *next_range(job *work, uint64_t count)
{
    if (work->pending_count) {
        range *part = work->ranges;
        while (part->state != RANGE_PENDING)
            part = part->next;
        return shorten(work, part, count) ? part : NULL;
    }
    const uint64_t last = work->cursor + min_u64(count - 1, work->last - work->cursor);
    range *part = insert(work, work->last_range, work->cursor, last - work->cursor + 1);
    if (part) {
        work->exhausted = last == work->last;
        work->cursor = last + 1;
    }
    return part;
}

range *job_take(job *work, uint64_t count)
{
    range *part = next_range(work, count);
    if (part) {
        part->state = RANGE_RUNNING;
        work->pending_count--;
        work->running_count++;
    }
    return part;
}

void job_finish(job *work, range *part, uint64_t covered)
{
    work->running_count--;
    work->hit_count += part->found.count;
    part->state = RANGE_DONE;
    if (!covered || !shorten(work, part, covered))
        job_redo(work, part);
}

void findings_free(const findings *found)
{
    free(found->nonces);
    free(found->outputs);
}

static void forget_findings(job *work, range *part)
{
    work->hit_count -= part->found.count;
    findings_free(&part->found);
}

void job_redo(job *work, range *part)
{
    forget_findings(work, part);
    *part = (range){.next = part->next,
                    .first = part->first,
                    .count = part->count,
                    .reported_below = part->reported_below};
    work->pending_count++;
}

void job_drop(job *work, range *part)
{
    range *previous = NULL;
    for (range *other = work->ranges; other != part; other = other->next)
        previous = other;
    *(previous ? &previous->next : &work->ranges) = part->next;
    if (!part->next)
        work->last_range = previous;
    work->range_count--;
    forget_findings(work, part);
    free(part);
}

range *job_finished_range(const job *work)
{
    range *part = work->ranges;
    while (work->any_order && part && part->state != RANGE_DONE)
        part = part->next;
    return part && part->state == RANGE_DONE ? part : NULL;
}
