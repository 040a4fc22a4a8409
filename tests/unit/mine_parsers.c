/* URLs, jobs and the ledger, on the edges that a server or a typist may reach. */
#include "base/numbers.h"
#include "mine/ledger.h"
#include "mine/url.h"
#include "testing.h"

#define HEADER "101001" ZEROS ZEROS ZEROS ZEROS
#define ZEROS "0000000000000000"
#define BLOB HEADER "0000000000000000"

static const hr_shape shape = {.input_max = HR_MAX_INPUT,
                               .output_sizes = {HR_TARGET_SIZE},
                               .nonce_offset = CRYPTONOTE_NONCE_OFFSET,
                               .nonce_width = CRYPTONOTE_NONCE_WIDTH};
static const hr_algorithm algorithm = {.name = "coin", .shape = &shape};
static mine_job job;
static hr_error err;

TEST(urls_are_read_in_each_of_xmrigs_forms)
{
    static const struct {
        const char *text, *host;
        uint16_t port;
        bool is_tls, is_daemon;
    } cases[] = {{"pool", "pool", 0, false, false},
                 {" a-b.c_d:65535\t", "a-b.c_d", 65535, false, false},
                 {"[::1]", "[::1]", 0, false, false},
                 {"Stratum+SSL://[2001:db8::1]:443/", "[2001:db8::1]", 443, true, false},
                 {"daemon+http://node", "node", 0, false, true},
                 {"daemon+https://10.0.0.1:1", "10.0.0.1", 1, true, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        url read;
        assert_int_equal(url_parse_server(cases[i].text, &read, &err), HR_OK);
        assert_string_equal(read.host, cases[i].host);
        assert_int_equal(read.port, cases[i].port);
        assert_true(read.is_tls == cases[i].is_tls && read.is_daemon == cases[i].is_daemon);
    }
}

TEST(what_is_no_url_is_refused)
{
    static const char *const cases[] = {
        "",      "/",    ":",     "a:",    ":1",       "a:0",   "::1",           "[", "[]", "[::1",
        "[x]:1", "://a", "a b:1", "a:1/x", "a\r\nb:1", "a:1:2", "stratum+tcp://"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (url_parse_server(cases[i], &(url){0}, &err) != HR_BAD_INPUT)
            fail_msg("'%s' is taken", cases[i]);
}

static hr_status read_stratum(const char *blob, const char *target)
{
    json_t *fields = json_pack("{ss ss ss}", "job_id", "1", "blob", blob, "target", target);
    const hr_status status =
        job_from_stratum(fields, &(job_rules){.usual = &algorithm}, &job, &err);
    json_decref(fields);
    return status;
}

TEST(a_share_must_be_strictly_below_the_pools_target)
{
    static const struct {
        const char *target;
        uint64_t highest_hit;
    } cases[] = {{"b88d0600", UINT64_MAX / 10000 - 1},
                 {"ffffffff", UINT64_MAX - 1},
                 {"01000000", UINT64_MAX / UINT32_MAX - 1},
                 {"0100000000000000", 0},
                 {"EFCDAB8967452301", 0x0123456789abcdee}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(read_stratum(BLOB, cases[i].target), HR_OK);
        uint8_t digest[HR_TARGET_SIZE];
        memset(digest, UINT8_MAX, sizeof digest);
        hr_nonce_write(digest + 24, 8, HR_LITTLE_ENDIAN, cases[i].highest_hit);
        assert_true(hr_meets_target(digest, HR_LITTLE_ENDIAN, job.target));
        memset(digest, 0, sizeof digest);
        hr_nonce_write(digest + 24, 8, HR_LITTLE_ENDIAN, cases[i].highest_hit + 1);
        assert_false(hr_meets_target(digest, HR_LITTLE_ENDIAN, job.target));
    }
}

static hr_status read_template(const char *blob, const char *block, const char *difficulty)
{
    json_t *fields = json_pack("{ss ss ss}", "blockhashing_blob", blob, "blocktemplate_blob", block,
                               "wide_difficulty", difficulty);
    const hr_status status = job_from_template(fields, &algorithm, &job, &err);
    json_decref(fields);
    return status;
}

TEST(a_template_needs_a_whole_header_and_a_difficulty)
{
    assert_int_equal(read_template(BLOB, BLOB, "0x64"), HR_OK);
    assert_true(job.nonce_offset == 35 && job_difficulty(&job) == 100);
    assert_int_equal(read_template(BLOB, BLOB, "0xffffffffffffffffffffffffffffffff"), HR_OK);
    static const char *const difficulties[] = {"", "0x", "0x0", "100", "0xg", ("0x1" ZEROS ZEROS)};
    for (size_t i = 0; i < COUNT_OF(difficulties); i++)
        assert_int_equal(read_template(BLOB, BLOB, difficulties[i]), HR_BAD_INPUT);
    assert_int_equal(read_template(BLOB, HEADER "000000", "0x64"), HR_BAD_INPUT);
    assert_int_equal(read_template(HEADER "000000", BLOB, "0x64"), HR_BAD_INPUT);
    assert_int_equal(read_template("ffffffff", "ffffffff", "0x64"), HR_BAD_INPUT);
}

TEST(the_ledger_forgets_the_blob_that_is_longest_idle)
{
    static ledger book;
    assert_int_equal(read_stratum(BLOB, "ffffffff"), HR_OK);
    for (uint32_t i = 0; i <= LEDGER_ENTRIES; i++) {
        hr_nonce_write(job.blob, 4, HR_LITTLE_ENDIAN, i == LEDGER_ENTRIES / 2 ? 0 : i);
        ledger_find(&book, &job)->next_nonce += 5;
    }
    static const uint32_t blobs_and_nonces[][2] = {{99999, 0}, {0, 10}, {2, 5}, {1, 0}};
    for (size_t i = 0; i < COUNT_OF(blobs_and_nonces); i++) {
        hr_nonce_write(job.blob, 4, HR_LITTLE_ENDIAN, blobs_and_nonces[i][0]);
        assert_int_equal(ledger_find(&book, &job)->next_nonce, blobs_and_nonces[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls_are_read_in_each_of_xmrigs_forms),
        cmocka_unit_test(what_is_no_url_is_refused),
        cmocka_unit_test(a_share_must_be_strictly_below_the_pools_target),
        cmocka_unit_test(a_template_needs_a_whole_header_and_a_difficulty),
        cmocka_unit_test(the_ledger_forgets_the_blob_that_is_longest_idle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
