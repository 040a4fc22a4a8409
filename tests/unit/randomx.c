/* Each stage of the reference's RandomX by itself, and the whole against librandomx. */
#include "aes.h"
#include "dataset.h"
#include "machine.h"
#include "testing.h"

#include <fenv.h>
#include <randomx.h>
#include <sodium/utils.h>
#include <stdlib.h>

static uint32_t never_cancelled(const hr_call *call)
{
    (void)call;
    return 0;
}

static void ignore_progress(const hr_call *call, const char *stage, uint64_t done, uint64_t total)
{
    (void)call, (void)stage, (void)done, (void)total;
}

static const hr_call call = {.cancelled = never_cancelled, .progress = ignore_progress};
static const hr_bytes test_key = {(const uint8_t *)"test key 000", 12};

static const uint8_t *from_hex(const char *hex, uint8_t *bytes)
{
    assert_int_equal(sodium_hex2bin(bytes, strlen(hex) / 2, hex, strlen(hex), NULL, NULL, NULL), 0);
    return bytes;
}

#define assert_bytes(bytes, hex) \
    assert_memory_equal(bytes, from_hex(hex, (uint8_t[sizeof(hex) / 2]){0}), sizeof(hex) / 2)

/* FIPS 197, appendix C.1: round 1 of the cipher, and of the equivalent inverse cipher. */
TEST(aes_rounds_are_the_standards)
{
    uint8_t block[16];
    uint8_t key[16];
    from_hex("00102030405060708090a0b0c0d0e0f0", block);
    aes_encrypt_round(block, from_hex("d6aa74fdd2af72fadaa678f1d6ab76fe", key));
    assert_bytes(block, "89d810e8855ace682d1843d8cb128fe4");
    from_hex("7ad5fda789ef4e272bca100b3d9ff59f", block);
    aes_decrypt_round(block, from_hex("13aa29be9c8faff6f770f58000f7bf03", key));
    assert_bytes(block, "54d990a16ba09ab596bbf40ea111702f");
}

TEST(derived_keys_are_those_that_the_specification_prints)
{
    rx_constants constants;
    rx_constants_of(&rx_variants[RX_0], &constants);
    assert_bytes(constants.fill_keys[3], "3581ef6a7c31bab1884c311654911649");
    assert_bytes(constants.program_keys[7], "09d67c7ade395891fdd1060c2d76b0c0");
    assert_bytes(constants.hash_state[0], "0d2cb592de56a89f47db82ccad3a98d7");
    assert_bytes(constants.hash_keys[1], "d163b2613ce0f451c64310ee9bf918ed");
}

TEST(every_variant_deals_out_256_opcodes)
{
    for (size_t variant = 0; variant < RX_VARIANT_COUNT; variant++) {
        uint32_t total = 0;
        for (size_t kind = 0; kind < RX_INSTRUCTION_COUNT; kind++)
            total += rx_variants[variant].opcode_counts[kind];
        assert_int_equal(total, 256);
    }
}

TEST(superscalar_programs_have_their_lengths_and_address_registers)
{
    static const uint32_t sizes[] = {447, 438, 449, 447, 444, 449, 452, 437};
    static const uint32_t registers[] = {4, 5, 4, 3, 4, 0, 5, 0};
    static rx_superscalar programs[RX_CACHE_ACCESSES];
    rx_superscalar_generate(test_key, programs);
    for (size_t i = 0; i < RX_CACHE_ACCESSES; i++) {
        assert_int_equal(programs[i].size, sizes[i]);
        assert_int_equal(programs[i].address_register, registers[i]);
    }
}

TEST(the_cache_and_dataset_items_have_their_known_words)
{
    static const uint64_t items[][3] = {{0, 0x680588a85ae222db, 0x7ff858e02ad8f271},
                                        {10000000, 0x7943a1f6186ffb72, 0x0772e907e7d45743},
                                        {34078718, 0x84a5e6542ea67658, 0xf1a2264da7e9a714}};
    rx_key *key = NULL;
    assert_int_equal(rx_key_expand(&call, &rx_variants[RX_0], test_key, &key), HR_OK);
    assert_int_equal(key->cache[0][0], 0x191e0e1d23c02186);
    assert_int_equal(key->cache[RX_CACHE_ITEMS - 1][7], 0x1f47f056d05cd99b);
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        uint64_t item[8];
        dataset_item(key, items[i][0], item);
        assert_int_equal(item[0], items[i][1]);
        assert_int_equal(item[7], items[i][2]);
    }
    free(key);
}

static void compare_with_the_library(uint64_t *seed, size_t key_size)
{
    uint8_t bytes[300];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)next_random(seed);
    rx_key *key = NULL;
    assert_int_equal(rx_key_expand(&call, &rx_variants[RX_0], (hr_bytes){bytes, key_size}, &key),
                     HR_OK);
    randomx_cache *cache = randomx_alloc_cache(randomx_get_flags());
    randomx_init_cache(cache, bytes, key_size);
    randomx_vm *vm = randomx_create_vm(randomx_get_flags(), cache, NULL);

    static const int modes[] = {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const hr_bytes input = {bytes + i, next_random(seed) % 290};
        uint8_t ours[RX_HASH_SIZE];
        uint8_t theirs[RX_HASH_SIZE];
        randomx_calculate_hash(vm, input.data, input.size, theirs);
        fesetround(modes[i]);
        assert_int_equal(randomx_hash(&call, &rx_variants[RX_0], key, input, ours), HR_OK);
        assert_int_equal(fegetround(), modes[i]);
        assert_memory_equal(ours, theirs, sizeof ours);
    }
    randomx_destroy_vm(vm);
    randomx_release_cache(cache);
    free(key);
}

TEST(hashes_are_librandomxs_and_leave_the_callers_rounding_alone)
{
    uint64_t seed = 3;
    compare_with_the_library(&seed, RX_MAX_KEY_SIZE);
    for (size_t keys = getenv("HASHRACK_TEST_FULL") ? 20 : 1; keys; keys--)
        compare_with_the_library(&seed, 1 + next_random(&seed) % RX_MAX_KEY_SIZE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(aes_rounds_are_the_standards),
        cmocka_unit_test(derived_keys_are_those_that_the_specification_prints),
        cmocka_unit_test(every_variant_deals_out_256_opcodes),
        cmocka_unit_test(superscalar_programs_have_their_lengths_and_address_registers),
        cmocka_unit_test(the_cache_and_dataset_items_have_their_known_words),
        cmocka_unit_test(hashes_are_librandomxs_and_leave_the_callers_rounding_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
