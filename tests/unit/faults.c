/* The engine with hashers that lie, fail or idle. */
#include "base/numbers.h"
#include "rig.h"

static rig test;
static hr_search_summary summary;

TEST(a_faulty_device_is_retired_and_no_nonce_is_lost_or_repeated)
{
    static const struct {
        const char *fault;
        const char *cause;
    } cases[] = {{"fake-gpu1.fault=fail", "fell off the bus"},
                 {"fake-gpu1.fault=lie", "computes another digest"},
                 {"fake-gpu1.fault=repeat", "twice"},
                 {"fake-gpu1.fault=stray", "outside the range"},
                 {"fake-gpu1.fault=overreach", "claims to have covered"},
                 {"fake-gpu1.fault=stall", "claims to have covered 0"},
                 {"fake-gpu1.fault=idle", "left out hits"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(
            rig_open(&test, "sia", "fake-gpu1,fake-gpu2",
                     SETTINGS(cases[i].fault, "fake-gpu1.after=100", "fake-gpu2.delay_us=100")),
            HR_OK);
        assert_int_equal(rig_search(&test, sia_job(0, 7999, "1"), &summary), HR_OK);
        assert_true(summary.complete);
        assert_int_equal(summary.verified_hits, 8000);
        assert_contains(test.log, "retired fake-gpu1 on 0000:01:00.0");
        assert_contains(test.log, cases[i].cause);
        rig_close(&test);
    }
}

TEST(a_wrong_known_answer_stops_a_device_before_any_work)
{
    static const char *const faults[] = {"fake-gpu1.fault=lie", "fake-gpu1.fault=idle"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_int_equal(rig_open(&test, "sia", "fake-gpu1", SETTINGS(faults[i])), HR_WRONG);
        assert_contains(test.err.message, "known answer");
        rig_close(&test);
    }
}

TEST(a_device_whose_checker_cannot_start_proves_itself_on_known_answers)
{
    static const char *const faults[] = {"fake-gpu1.fault=none", "fake-gpu1.fault=lie"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        assert_int_equal(
            rig_open(&test, "fake/keyed", "fake-gpu1", SETTINGS(faults[i], "fake-cpu.fault=open")),
            HR_OK);
        uint8_t outputs[33];
        hr_input input = {.input = {(const uint8_t *)"a", 1}, .key = {(const uint8_t *)"b", 1}};
        const hr_batch batch = {sizeof batch, sizeof input, &input, 1, outputs, NULL};
        assert_int_equal(hr_hash(test.session, &batch, &test.err), i ? HR_WRONG : HR_OK);
        assert_false(input.verified || rig_report(&test, "fake-gpu1").checked);
        assert_contains(test.log, "fake-cpu no longer checks");
        rig_close(&test);
    }
}

TEST(a_device_that_claims_work_it_does_not_do_is_caught_at_a_hard_target)
{
    assert_int_equal(rig_open(&test, "sia", "fake-gpu1,fake-gpu2",
                              SETTINGS("fake-gpu1.fault=idle", "fake-gpu1.after=2",
                                       "fake-gpu1.batch=1000", "fake-gpu2.delay_us=20")),
                     HR_OK);
    assert_int_equal(rig_search(&test, sia_job(0, 29999, "5000"), &summary), HR_OK);
    assert_true(summary.complete);
    assert_int_equal(rig_report(&test, "fake-gpu1").hashes, 0);
    assert_int_equal(rig_report(&test, "fake-gpu1").state, HR_STATE_WRONG);
    rig_close(&test);
}

TEST(idling_after_work_was_released_fails_the_search)
{
    assert_int_equal(rig_open(&test, "sia", "fake-gpu1,fake-gpu2",
                              SETTINGS("fake-gpu1.fault=idle", "fake-gpu1.after=2000",
                                       "fake-gpu1.delay_us=200", "fake-gpu2.delay_us=200")),
                     HR_OK);
    assert_int_equal(rig_search(&test, sia_job(0, 49999, "1000000000"), &summary), HR_WRONG);
    assert_contains(test.err.message, "hits may be missing: fake-gpu1");
    rig_close(&test);
}

TEST(when_the_last_device_fails_the_search_says_how_far_it_got)
{
    assert_int_equal(
        rig_open(&test, "sia", "fake-gpu1",
                 SETTINGS("fake-gpu1.fault=fail", "fake-gpu1.after=50", "fake-gpu1.workers=1")),
        HR_OK);
    assert_int_equal(rig_search(&test, sia_job(0, 9999, "1"), &summary), HR_FAILED);
    assert_int_equal(summary.next_nonce, 64);
    assert_contains(test.err.message, "fell off the bus");
    rig_close(&test);
}

TEST(the_next_hasher_takes_a_device_whose_first_cannot_open)
{
    assert_int_equal(rig_open(&test, "sia", NULL, SETTINGS("fake-cpu.fault=open")), HR_OK);
    assert_int_equal(rig_report(&test, "cpu-ref").state, HR_STATE_RUNNING);
    assert_contains(test.log, "not using fake-cpu on cpu: broken ?[31m");
    rig_close(&test);
}

TEST(the_reference_clears_a_device_that_a_wrong_checker_accuses)
{
    assert_int_equal(
        rig_open(&test, "sia", "fake-gpu1", SETTINGS("fake-cpu.fault=lie", "fake-cpu.after=20")),
        HR_OK);
    assert_int_equal(rig_search(&test, sia_job(0, 199, "1"), &summary), HR_OK);
    assert_int_equal(summary.verified_hits, 200);
    assert_int_equal(rig_report(&test, "fake-gpu1").state, HR_STATE_RUNNING);
    assert_contains(test.log, "fake-cpu no longer checks results");
    rig_close(&test);
}

TEST(verifying_all_lets_no_wrong_digest_out)
{
    assert_int_equal(rig_open(&test, "sia", "fake-gpu1,fake-gpu2",
                              SETTINGS("fake-gpu1.fault=lie", "fake-gpu1.after=100",
                                       "fake-gpu2.delay_us=100", "hashrack.verify=all")),
                     HR_OK);
    size_t wrong = 0;
    assert_int_equal(rig_hash(&test, 0, 5000, &wrong), HR_OK);
    assert_int_equal(wrong, 0);
    assert_int_equal(rig_report(&test, "fake-gpu1").state, HR_STATE_WRONG);
    rig_close(&test);
}

TEST(sampling_catches_a_liar_and_names_what_is_suspect)
{
    assert_int_equal(
        rig_open(&test, "sia", "fake-gpu1",
                 SETTINGS("fake-gpu1.fault=lie", "fake-gpu1.after=300", "fake-gpu1.delay_us=100")),
        HR_OK);
    uint64_t next = 1;
    for (size_t wrong = 0; next < 6000000 && rig_hash(&test, next, 100, &wrong) == HR_OK;)
        next += 100;
    const hr_device_report report = rig_report(&test, "fake-gpu1");
    assert_int_equal(report.state, HR_STATE_WRONG);
    assert_in_range(report.first_unverified_tag, 1, 2);
    assert_in_range(report.last_unverified_tag, next - 2, next - 1);
    rig_close(&test);
}

TEST(with_a_costly_key_the_first_real_work_is_the_proof)
{
    assert_int_equal(rig_open(&test, "fake/keyed", "fake-gpu1",
                              SETTINGS("fake-gpu1.fault=lie", "hashrack.verify=off")),
                     HR_OK);
    hr_search_job job = sia_job(0, 999, "1000000");
    job.key = (hr_bytes){job.target, 1};
    summary.size = sizeof summary;
    assert_int_equal(hr_search(test.session, &job, &summary, &test.err), HR_WRONG);
    assert_int_equal(summary.next_nonce, 0);
    rig_close(&test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_faulty_device_is_retired_and_no_nonce_is_lost_or_repeated),
        cmocka_unit_test(a_wrong_known_answer_stops_a_device_before_any_work),
        cmocka_unit_test(a_device_whose_checker_cannot_start_proves_itself_on_known_answers),
        cmocka_unit_test(a_device_that_claims_work_it_does_not_do_is_caught_at_a_hard_target),
        cmocka_unit_test(idling_after_work_was_released_fails_the_search),
        cmocka_unit_test(when_the_last_device_fails_the_search_says_how_far_it_got),
        cmocka_unit_test(the_next_hasher_takes_a_device_whose_first_cannot_open),
        cmocka_unit_test(the_reference_clears_a_device_that_a_wrong_checker_accuses),
        cmocka_unit_test(verifying_all_lets_no_wrong_digest_out),
        cmocka_unit_test(sampling_catches_a_liar_and_names_what_is_suspect),
        cmocka_unit_test(with_a_costly_key_the_first_real_work_is_the_proof)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
