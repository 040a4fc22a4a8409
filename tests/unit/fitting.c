/* Sizing ranges to short-lived searches, on a simulated clock. */
#include "engine/fitting.h"
#include "testing.h"

#include <math.h>

typedef struct device {
    double fixed_seconds;   /* for a range of any size */
    double further_seconds; /* for a whole one */
} device;

/* The share of the device's full rate that it gives in jobs of one length. */
static double share_of_rate(fitting *fit, device kind, double job_seconds, double lifetime)
{
    enum {
        JOBS = 100
    };
    double ranges = 0;
    for (uint32_t job = 0; job < JOBS; job++) {
        for (double left = job_seconds; left > 0;) {
            const uint32_t halvings = fitting_halvings(fit, lifetime);
            const double size = 1.0 / (1U << halvings);
            const double seconds = kind.fixed_seconds + size * kind.further_seconds;
            fitting_note(fit, halvings, seconds <= left, fmin(seconds, left));
            ranges += seconds <= left ? size : 0;
            left -= seconds;
        }
    }
    return ranges * (kind.fixed_seconds + kind.further_seconds) / (JOBS * job_seconds);
}

TEST(ranges_that_never_finish_are_halved_until_they_do)
{
    assert_true(share_of_rate(&(fitting){0}, (device){0, 2}, 0.45, 0.45) > 0.6);
}

TEST(ranges_stay_whole_where_halving_saves_little_time_even_if_jobs_seem_short)
{
    assert_true(share_of_rate(&(fitting){0}, (device){1.3, 1.05}, 30, 4) > 0.85);
}

TEST(ranges_grow_again_when_jobs_do)
{
    fitting fit = {0};
    share_of_rate(&fit, (device){0.05, 2}, 0.45, 0.45);
    assert_int_not_equal(fitting_halvings(&fit, 0.45), 0);
    assert_int_equal(fitting_halvings(&fit, 30), 0);
    assert_int_equal(fitting_halvings(&fit, 0), 0);
}

TEST(one_slow_range_is_forgotten)
{
    fitting fit = {0};
    fitting_note(&fit, 0, true, 60);
    assert_true(share_of_rate(&fit, (device){1.3, 1.05}, 30, 30) > 0.85);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_that_never_finish_are_halved_until_they_do),
        cmocka_unit_test(ranges_stay_whole_where_halving_saves_little_time_even_if_jobs_seem_short),
        cmocka_unit_test(ranges_grow_again_when_jobs_do),
        cmocka_unit_test(one_slow_range_is_forgotten)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
