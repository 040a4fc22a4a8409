/* The tuner's search, on a simulated device with one number to tune. */
#include "cli/tuner.h"
#include "base/numbers.h"
#include "cli/console.h"
#include "cli/timing.h"
#include "testing.h"

#include <stdlib.h>

enum {
    USUAL_GRIP = 16
};

typedef struct simulation {
    uint64_t best_grip;  /* the rate falls with the ratio to it; 0 if grip makes no difference */
    uint64_t deaf_from;  /* this grip, it is slow to cancel; 0 for never */
    uint64_t lucky_grip; /* whose first run alone is fast */
} simulation;

static simulation device;
static app command;
static tuning result;

static uint64_t grip_of(const char *values)
{
    return values[0] ? strtoull(values + strlen("grip="), NULL, 10) : USUAL_GRIP;
}

hr_status time_selection(__attribute__((unused)) app *self,
                         __attribute__((unused)) const hr_selection *selection,
                         const timing_rules *rules, timing *out,
                         __attribute__((unused)) hr_error *err)
{
    const uint64_t grip = grip_of(rules->trial);
    const uint64_t best = device.best_grip ? device.best_grip : grip;
    *out = (timing){.seconds = 1,
                    .cancel_seconds = device.deaf_from && grip >= device.deaf_from ? 0.3 : 0.1,
                    .devices = {{.hashes = 1000000 * min_u64(grip, best) / max_u64(grip, best)}}};
    if (grip == device.lucky_grip) {
        out->devices[0].hashes *= 2;
        device.lucky_grip = 0;
    }
    return HR_OK;
}

void console_say(__attribute__((unused)) uint32_t level, __attribute__((unused)) const char *format,
                 ...)
{
}

static uint64_t winning_grip(simulation simulated)
{
    static const hr_option grip[] = {{.type = HR_TYPE_INTEGER,
                                      .flags = HR_OPTION_TUNABLE,
                                      .name = "grip",
                                      .default_value = "16",
                                      .min = 1,
                                      .max = 4096}};
    static const hr_hasher declared = {.options = HR_ARRAY(grip)};
    static const hr_hasher_info hasher = {.declared = &declared};
    static const hr_candidate option = {.hasher = &hasher};
    device = simulated;
    hr_error err;
    assert_int_equal(tuner_run(&command, &option, NULL, 3600, &result, &err), HR_OK);
    return grip_of(result.winner->values);
}

static void assert_tried(const uint64_t *grips, size_t count)
{
    assert_int_equal(result.count, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(grip_of(result.trials[i].values), grips[i]);
}

TEST(it_follows_a_number_past_either_end_of_its_first_values)
{
    static const uint64_t upward[] = {16, 8, 32, 12, 24, 4, 64, 128, 256, 512};
    assert_int_equal(winning_grip((simulation){.best_grip = 256}), 256);
    assert_tried(upward, COUNT_OF(upward));

    static const uint64_t downward[] = {16, 8, 32, 12, 24, 4, 64, 2, 1};
    assert_int_equal(winning_grip((simulation){.best_grip = 1}), 1);
    assert_tried(downward, COUNT_OF(downward));
}

TEST(it_stops_short_of_a_number_that_is_slow_to_cancel)
{
    assert_int_equal(winning_grip((simulation){.best_grip = 1024, .deaf_from = 256}), 128);
    assert_contains(result.trials[result.count - 1].discarded, "300 ms to cancel");
}

TEST(one_lucky_run_does_not_win)
{
    assert_int_equal(winning_grip((simulation){.lucky_grip = 24}), USUAL_GRIP);
    assert_int_equal(result.trials[4].runs, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_follows_a_number_past_either_end_of_its_first_values),
        cmocka_unit_test(it_stops_short_of_a_number_that_is_slow_to_cancel),
        cmocka_unit_test(one_lucky_run_does_not_win)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_free(&command.given.pool);
    return failures;
}
