/* How opencl-randomx's keys share a dataset. None is built, which would take minutes. */
#include "device.h"
#include "stage.h"

static stage test;
static rx_device device;
static device_key mined;
static uint32_t signs_of_life;

static void count_sign(const hr_call *call, const char *name, uint64_t done, uint64_t total)
{
    (void)call, (void)name, (void)done, (void)total;
    signs_of_life++;
}

static uint32_t cancelled_after_three_signs(const hr_call *call)
{
    (void)call;
    return signs_of_life >= 3;
}

static void give_the_dataset_to_a_key(dataset_state state)
{
    mined = (device_key){.device = &device};
    device = (rx_device){.opened = test.opened,
                         .variant = &rx_variants[RX_0],
                         .mode = MODE_FAST,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .datasets = {{.owner = &mined, .state = state}},
                         .dataset_count = 1};
}

TEST(a_worker_that_waits_for_anothers_build_shows_life_and_can_be_cancelled)
{
    stage_open_device(&test, false);
    give_the_dataset_to_a_key(DATASET_FILLING);
    const hr_call call = {.progress = count_sign, .cancelled = cancelled_after_three_signs};
    dataset *borrowed = NULL;
    assert_int_equal(rx_dataset_borrow(&call, NULL, &mined, 1, &borrowed), HR_CANCELLED);
    assert_null(borrowed);
    assert_int_equal(device.datasets[0].users, 0);
    stage_close(&test);
}

TEST(a_key_that_is_prepared_ahead_leaves_the_mined_one_its_dataset)
{
    stage_open_device(&test, false);
    give_the_dataset_to_a_key(DATASET_READY);
    const hr_prepare_request request = {.device = &device, .expected_hashes = UINT64_MAX};
    hr_prepare_result result = {0};
    assert_works(&test, rx_prepare(&test.call, &request, &result));
    assert_ptr_equal(device.datasets[0].owner, &mined);
    assert_string_equal(result.mode, "light mode: it takes a dataset over once it is used");
    rx_release(&test.call, result.prepared_key);
    stage_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_that_waits_for_anothers_build_shows_life_and_can_be_cancelled),
        cmocka_unit_test(a_key_that_is_prepared_ahead_leaves_the_mined_one_its_dataset)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
