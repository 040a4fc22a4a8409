/* Each instruction of the reference's RandomX, against results worked out from the specification.
 */
#include "machine.h"
#include "testing.h"

#include <fenv.h>

#define NEGATIVE(number) ((uint64_t) - (number))
#define ONE UINT64_C(0x3ff0000000000000)
#define THREE UINT64_C(0x4008000000000000)

static uint8_t scratchpad[2097152];

/* r0 is -6, and r1 points past L2, at words that tell the levels apart. */
static machine fresh(uint32_t variant)
{
    store64(scratchpad + 0x8, 100);
    store64(scratchpad + 0x4008, 200);
    store64(scratchpad + 0x44008, 300);
    return (machine){.variant = &rx_variants[variant],
                     .scratchpad = scratchpad,
                     .r = {NEGATIVE(6), 0x44004, [5] = 1},
                     .f = {{ONE, THREE}},
                     .e = {{ONE, THREE}},
                     .a = {[1] = {THREE, THREE}},
                     .e_masks = {UINT64_C(0x3f) << 56, UINT64_C(0x3f) << 56}};
}

TEST(integer_instructions)
{
    static const struct {
        instruction op;
        uint64_t result;
    } cases[] = {{{RX_IADD_RS, 0, 1, 8, 7}, 4 * 0x44004 - 6},
                 {{RX_IADD_RS, 5, 5, 4, UINT32_MAX}, 2},
                 {{RX_IADD_M, 0, 1, 1, 7}, 94},
                 {{RX_IADD_M, 0, 1, 0, 7}, 194},
                 {{RX_IADD_M, 0, 0, 1, 0x244008}, 294},
                 {{RX_ISUB_R, 0, 5, 0, 0}, NEGATIVE(7)},
                 {{RX_ISUB_R, 0, 0, 0, 0x80000000}, 0x80000000 - 6},
                 {{RX_ISUB_M, 0, 1, 1, 4}, NEGATIVE(106)},
                 {{RX_IMUL_R, 0, 0, 0, UINT32_MAX}, 6},
                 {{RX_IMUL_M, 0, 1, 1, 4}, NEGATIVE(600)},
                 {{RX_IMULH_R, 0, 0, 0, 0}, NEGATIVE(12)},
                 {{RX_IMULH_M, 0, 1, 1, 4}, 99},
                 {{RX_ISMULH_R, 0, 0, 0, 0}, 0},
                 {{RX_ISMULH_M, 0, 1, 1, 4}, NEGATIVE(1)},
                 {{RX_IMUL_RCP, 5, 0, 0, 3}, 0xaaaaaaaaaaaaaaaa},
                 {{RX_IMUL_RCP, 5, 0, 0, UINT32_MAX}, 0x8000000080000000},
                 {{RX_IMUL_RCP, 5, 0, 0, 64}, 1},
                 {{RX_INEG_R, 0, 1, 0, 0}, 6},
                 {{RX_IXOR_R, 0, 0, 0, UINT32_MAX}, 5},
                 {{RX_IXOR_M, 5, 1, 1, 4}, 101},
                 {{RX_IROR_R, 5, 1, 0, 0}, UINT64_C(1) << 60},
                 {{RX_IROL_R, 5, 5, 0, 65}, 2},
                 {{RX_ISWAP_R, 0, 5, 0, 0}, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        machine vm = fresh(RX_0);
        assert_false(machine_execute(&vm, cases[i].op));
        assert_int_equal(vm.r[cases[i].op.dst], cases[i].result);
    }
}

TEST(floating_point_instructions)
{
    static const struct {
        instruction op;
        bool in_e;
        double result[2];
    } cases[] = {{{RX_FSWAP_R, 0, 0, 0, 0}, false, {3, 1}},
                 {{RX_FSWAP_R, 4, 0, 0, 0}, true, {3, 1}},
                 {{RX_FADD_R, 4, 5, 0, 0}, false, {4, 6}},
                 {{RX_FADD_M, 0, 1, 1, 4}, false, {101, 3}},
                 {{RX_FSUB_R, 0, 1, 0, 0}, false, {-2, 0}},
                 {{RX_FSUB_M, 0, 1, 0, 4}, false, {-199, 3}},
                 {{RX_FSCAL_R, 0, 0, 0, 0}, false, {-0x1p-15, -0x3p15}},
                 {{RX_FMUL_R, 0, 1, 0, 0}, true, {3, 9}},
                 {{RX_FDIV_M, 0, 1, 1, 4}, true, {1 / 0x1.9p-10, 0x3p15}},
                 {{RX_FSQRT_R, 0, 0, 0, 0}, true, {1, 0x1.bb67ae8584caap0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        machine vm = fresh(RX_0);
        machine_execute(&vm, cases[i].op);
        assert_memory_equal(cases[i].in_e ? vm.e[0] : vm.f[0], cases[i].result, sizeof vm.f[0]);
    }
}

TEST(cfround_sets_the_mode_and_in_v2_only_when_four_bits_are_clear)
{
    static const int modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
    const instruction op = {RX_CFROUND, 0, 2, 0, 8};
    for (uint64_t mode = COUNT_OF(modes); mode--;) {
        machine vm = fresh(RX_2);
        const int before = fegetround();
        vm.r[2] = (4 | mode) << 8;
        machine_execute(&vm, op);
        assert_int_equal(fegetround(), before);
        vm.variant = &rx_variants[mode % 2 ? RX_0 : RX_2];
        vm.r[2] = (mode % 2 ? 4 | mode : mode) << 8;
        machine_execute(&vm, op);
        assert_int_equal(fegetround(), modes[mode]);
    }
}

TEST(cbranch_adds_its_constant_and_jumps_when_eight_bits_are_clear)
{
    machine vm = fresh(RX_0);
    const instruction op = {RX_CBRANCH, 2, 0, 0x20, 0x200};
    vm.r[2] = 0x3fc00;
    assert_true(machine_execute(&vm, op));
    assert_int_equal(vm.r[2], 0x40000);
    assert_false(machine_execute(&vm, op));
    assert_int_equal(instruction_modifies(op), 0xff);
    assert_int_equal(instruction_modifies((instruction){RX_IMUL_RCP, 1, 0, 0, 8}), 0);
    assert_int_equal(instruction_modifies((instruction){RX_ISWAP_R, 1, 1, 0, 0}), 0);
    assert_int_equal(instruction_modifies((instruction){RX_ISWAP_R, 1, 2, 0, 0}), 6);
}

TEST(istore_writes_to_the_level_that_mod_names)
{
    static const uint32_t cases[][2] = {{0xd1, 0x8}, {0xd0, 0x4008}, {0xe1, 0x44008}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        machine vm = fresh(RX_0);
        machine_execute(&vm, (instruction){RX_ISTORE, 1, 0, (uint8_t)cases[i][0], 4});
        assert_int_equal(load64(scratchpad + cases[i][1]), NEGATIVE(6));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integer_instructions), cmocka_unit_test(floating_point_instructions),
        cmocka_unit_test(cfround_sets_the_mode_and_in_v2_only_when_four_bits_are_clear),
        cmocka_unit_test(cbranch_adds_its_constant_and_jumps_when_eight_bits_are_clear),
        cmocka_unit_test(istore_writes_to_the_level_that_mod_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
