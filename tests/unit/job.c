/* Handing out ranges. */
#include "engine/job.h"
#include "base/numbers.h"
#include "testing.h"

enum {
    HASHES = 1000,
    WORKERS = 5
};

TEST(every_hash_is_released_once_and_in_order_whatever_fails)
{
    for (uint64_t seed = 0, round = 0; round < 200; round++) {
        const hr_search_request search = {.last_nonce = HASHES - 1, .stride = 1};
        job work = {0};
        job_set_search(&work, &search);
        range *running[WORKERS] = {NULL};
        uint64_t released = 0;
        while (!job_is_over(&work) || work.ranges) {
            range **part = &running[next_random(&seed) % WORKERS];
            if (*part) {
                job_finish(&work, *part, min_u64((*part)->count, next_random(&seed) % 40));
                *part = NULL;
            } else if (job_has_work(&work, 8)) {
                *part = job_take(&work, 1 + next_random(&seed) % 40);
            }
            if (!work.ranges || work.ranges->state != RANGE_DONE)
                continue;
            if (next_random(&seed) % 8 == 0) {
                job_redo(&work, work.ranges);
                continue;
            }
            assert_int_equal(work.ranges->first, released);
            released += work.ranges->count;
            job_drop(&work, work.ranges);
        }
        assert_int_equal(released, HASHES);
    }
}

TEST(a_whole_64_bit_field_does_not_wrap)
{
    const hr_search_request search = {.last_nonce = UINT64_MAX, .stride = 1};
    job work = {0};
    job_set_search(&work, &search);
    job_finish(&work, job_take(&work, UINT64_MAX - 4), UINT64_MAX - 4);
    range *last = job_take(&work, 100);
    assert_int_equal(last->count, 5);
    job_finish(&work, last, 5);
    assert_true(job_is_over(&work));
    while (work.ranges)
        job_drop(&work, work.ranges);
}

TEST(a_full_queue_stalls_the_workers)
{
    const hr_search_request search = {.last_nonce = HASHES, .stride = 1};
    job work = {0};
    job_set_search(&work, &search);
    job_finish(&work, job_take(&work, 1), 1);
    assert_false(job_has_work(&work, 1));
    job_drop(&work, work.ranges);
    assert_true(job_has_work(&work, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_hash_is_released_once_and_in_order_whatever_fails),
        cmocka_unit_test(a_whole_64_bit_field_does_not_wrap),
        cmocka_unit_test(a_full_queue_stalls_the_workers)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
