/* The budget for samples, on a simulated clock. */
#include "engine/sampling.h"
#include "base/numbers.h"
#include "testing.h"

enum {
    CORES = 2,
    CALLERS = 4
};

static const double step_seconds = 0.001;

/* Each of several callers asks for a sample at `now`, and all are answered after `seconds`. */
static uint32_t ask_together(sampling *budget, double now, double seconds, bool regardless)
{
    uint32_t taken = 0;
    for (uint32_t caller = 0; caller < CALLERS; caller++)
        taken += sampling_begin(budget, now, regardless);
    for (uint32_t i = 0; i < taken; i++)
        sampling_end(budget, now, now + seconds, true);
    return taken;
}

TEST(no_sample_pays_for_the_start_of_a_checker)
{
    for (uint32_t regardless = 0; regardless < 2; regardless++) {
        sampling budget = {.cores = CORES};
        assert_int_equal(ask_together(&budget, 1, 5, regardless), regardless ? CALLERS : 1);
        assert_false(budget.last_seconds > 0);
        assert_true(sampling_begin(&budget, 6, false));
    }
}

TEST(a_cancelled_sample_is_not_the_first_answer)
{
    sampling budget = {.cores = CORES};
    assert_true(sampling_begin(&budget, 1, false));
    sampling_end(&budget, 1, 2, false);
    assert_int_equal(ask_together(&budget, 2, 5, false), 1);
    assert_true(sampling_begin(&budget, 7, false));
}

TEST(samples_use_their_share_of_the_cpu_and_no_more)
{
    static const struct {
        double seconds;
        uint32_t in_1000_seconds;
    } cases[] = {{0.002, 5000}, {0.04, 250}, {0.25, 20}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sampling budget = {.cores = CORES};
        uint32_t taken = 0;
        for (uint32_t step = 0; step < 1000000; step++) {
            const uint32_t now_taken =
                ask_together(&budget, step * step_seconds, cases[i].seconds, false);
            step += now_taken * (uint32_t)(cases[i].seconds / step_seconds);
            taken += now_taken;
        }
        assert_in_range(taken, cases[i].in_1000_seconds, cases[i].in_1000_seconds + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_sample_pays_for_the_start_of_a_checker),
        cmocka_unit_test(a_cancelled_sample_is_not_the_first_answer),
        cmocka_unit_test(samples_use_their_share_of_the_cpu_and_no_more)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
