/* The checks of `hash`. */
#include "base/error.h"
#include "base/numbers.h"
#include "base/thread.h"
#include "engine/check/exam.h"
#include "engine/crew.h"

#include <sched.h>
#include <string.h>

enum {
    LARGEST_BATCH = 1 << 16,
    MOST_WORKERS = 16
};

static const char sampled[] = "in another batch it gave";

static bool has_reference(const exam *test)
{
    const hasher *describer = test->settings.wanted->describer;
    return describer->info.is_reference && describer != test->settings.plugin;
}

hr_status check_description(exam *test, hr_error *err)
{
    if (!has_reference(test))
        return FAIL(err, CHECK_SKIPPED, "no other hasher is the reference for it");
    const hr_shape *own = test->member.own->declared.shape;
    const hr_shape *right = test->settings.wanted->declared->shape;
    const char *part =
        memcmp(own->output_sizes, right->output_sizes, sizeof own->output_sizes) != 0 ? "outputs"
        : own->key_kind != right->key_kind         ? "kind of key"
        : own->digest_order != right->digest_order ? "digest's byte order"
        : own->nonce_offset != right->nonce_offset || own->nonce_width != right->nonce_width ||
                own->nonce_order != right->nonce_order
            ? "nonce"
            : NULL;
    return part ? FAIL(err, HR_WRONG, "it describes the %s otherwise than the reference", part)
                : HR_OK;
}

static hr_status try_answer(exam *test, const hr_answer *answer, hr_error *err)
{
    answer_bytes bytes;
    hr_status status = answer_decode(answer, &bytes, err);
    const hash_task expected = {bytes.input, bytes.key, (uint8_t *)bytes.outputs.data};
    const hash_task *task = exam_copy_tasks(test, &expected, 1, 1);
    if (status == HR_OK && bytes.outputs.size != test->outputs_size)
        status = FAIL(err, HR_WRONG, "its outputs have another length than a known answer's");
    if (status == HR_OK)
        status = exam_hash(test, task, 1, err);
    if (status == HR_OK)
        status = exam_compare(test, task, 1, &expected, 1, "the known answer is", err);
    answer_free(&bytes);
    return status;
}

hr_status check_known_answers(exam *test, hr_error *err)
{
    const hr_algorithm *own = &test->member.own->declared;
    hr_status status = FAIL(err, CHECK_SKIPPED, "it has none for these parameters");
    for (uint32_t i = 0; i < own->answers.count; i++) {
        const hr_answer *answer = HR_AT(hr_answer, own->answers, i);
        if (algorithm_fits_answer(test->settings.wanted, own, answer))
            PASS_ON(status = try_answer(test, answer, err));
    }
    return status;
}

/* Opens the reference for as long as it takes. */
static hr_status hash_by_reference(const exam *test, const hash_task *tasks, uint64_t count,
                                   hr_error *err)
{
    unit_settings settings = test->settings;
    settings.plugin = settings.wanted->describer;
    PASS_ON(hasher_start(settings.plugin, err));
    settings.target = settings.plugin->devices;
    settings.has_checker = true;
    crew team;
    crew_open(&team, &settings.engine->log);
    team.shape = test->member.shape;
    unit *member = NULL;
    hr_status status = crew_add(&team, &settings, &member, err);
    if (status == HR_OK)
        status = crew_hash(&team, tasks, count, test->cancel, err);
    crew_close(&team);
    return status;
}

hr_status check_reference(exam *test, hr_error *err)
{
    if (!has_reference(test))
        return FAIL(err, CHECK_SKIPPED, "no other hasher is the reference for it");
    PASS_ON(exam_need_samples(test, err));
    const uint32_t count = test->sample_count;
    const hash_task *right = exam_copy_tasks(test, test->samples, count, count);
    PASS_ON(right ? hash_by_reference(test, right, count, err) : FAIL_NO_MEMORY(err, "a batch"));
    return exam_compare(test, test->samples, count, right, count, "the reference gives", err);
}

static hr_status repeat_samples(exam *test, uint64_t count, hr_error *err)
{
    const hash_task *tasks = exam_copy_tasks(test, test->samples, test->sample_count, count);
    PASS_ON(exam_hash(test, tasks, count, err));
    return exam_compare(test, tasks, count, test->samples, test->sample_count, sampled, err);
}

hr_status check_batch_edges(exam *test, hr_error *err)
{
    PASS_ON(exam_need_samples(test, err));
    const uint64_t batch = min_u64(test->member.opened.batch_size, LARGEST_BATCH);
    const uint64_t counts[] = {1, batch + 1, batch - 1, batch, 2, 31, 32, 33, 65, 257};
    for (size_t i = 0; i < (test->is_slow ? 2 : COUNT_OF(counts)); i++)
        if (counts[i])
            PASS_ON(repeat_samples(test, counts[i], err));
    return HR_OK;
}

/* Each input of a batch with the other key than its neighbours. */
static hr_status mix_keys(exam *test, const hash_task *other, hr_error *err)
{
    const hash_task expected[] = {test->samples[0], *other};
    const hash_task *tasks = exam_copy_tasks(test, expected, 2, 4);
    PASS_ON(exam_hash(test, tasks, 4, err));
    return exam_compare(test, tasks, 4, expected, 2, sampled, err);
}

hr_status check_key_changes(exam *test, hr_error *err)
{
    if (bytes_equal(test->keys[0], test->keys[1]))
        return FAIL(err, CHECK_SKIPPED, "it takes no key");
    PASS_ON(exam_need_samples(test, err));
    const hash_task *other =
        exam_copy_tasks(test, &(hash_task){test->samples->input, test->keys[1], NULL}, 1, 1);
    PASS_ON(exam_hash(test, other, 1, err));
    if (memcmp(other->outputs, test->samples->outputs, test->outputs_size) == 0)
        return FAIL(err, HR_WRONG, "another key gives the same digest");
    if (test->member.shape.key_kind == HR_KEY_PER_INPUT)
        return mix_keys(test, other, err);
    /* The first key is still prepared, and must not have suffered from the second. */
    return repeat_samples(test, 1, err);
}

typedef struct colleague {
    worker *hand;
    const hash_task *tasks;
    uint32_t count;
    uint32_t rounds;
    atomic_uint *absent;
    hr_status status;
    hr_error why;
} colleague;

static hr_status work_beside(colleague *self)
{
    hr_status status = worker_hold_key(self->hand, self->tasks->key, self->count, &self->why);
    atomic_fetch_sub(self->absent, 1);
    while (atomic_load(self->absent))
        sched_yield();
    for (uint32_t round = 0; status == HR_OK && round < self->rounds; round++)
        status = worker_hash(self->hand, self->tasks + round * self->count, self->count,
                             &self->hand->owner->stop, &self->why);
    return status;
}

static void *run_colleague(void *argument)
{
    colleague *self = argument;
    self->status = worker_open(self->hand, &self->why);
    if (self->status != HR_OK) {
        atomic_fetch_sub(self->absent, 1);
        return NULL;
    }
    self->status = work_beside(self);
    worker_close(self->hand);
    return NULL;
}

hr_status check_concurrent_workers(exam *test, hr_error *err)
{
    const uint32_t count = (uint32_t)min_u64(test->member.opened.workers, MOST_WORKERS);
    if (count < 2)
        return FAIL(err, CHECK_SKIPPED, "it has one worker");
    PASS_ON(exam_need_samples(test, err));
    const uint32_t each = test->sample_count / 2;
    const uint32_t rounds = test->is_slow ? 1 : 8;
    colleague all[MOST_WORKERS];
    atomic_uint absent = count;
    for (uint32_t i = 0; i < count; i++) {
        all[i] = (colleague){test->hand + i,
                             exam_copy_tasks(test, test->samples + i % each, each, each * rounds),
                             each,
                             rounds,
                             &absent,
                             HR_OK,
                             {""}};
        if (!all[i].tasks)
            return FAIL_NO_MEMORY(err, "a batch");
    }
    exam_reproduce_hash(test, test->samples);
    uint32_t started = 1;
    hr_status status = HR_OK;
    while (started < count && (status = thread_start(&all[started].hand->thread, run_colleague,
                                                     &all[started], err)) == HR_OK)
        started++;
    atomic_fetch_sub(&absent, count - started);
    all->status = work_beside(all);
    for (uint32_t i = 1; i < started; i++)
        pthread_join(all[i].hand->thread, NULL);
    for (uint32_t i = 0; status == HR_OK && i < count; i++) {
        *err = all[i].why;
        status = all[i].status == HR_OK
                     ? exam_compare(test, all[i].tasks, each * rounds, test->samples + i % each,
                                    each, "alone it gave", err)
                     : all[i].status;
    }
    return status;
}
