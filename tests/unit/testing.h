/* cmocka, and what the unit tests share. */
#ifndef HASHRACK_TESTS_TESTING_H
#define HASHRACK_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define assert_contains(text, part) \
    do { \
        if (!strstr((text), (part))) \
            fail_msg("'%s' lacks '%s'", (text), (part)); \
    } while (0)

/* SplitMix64: the same numbers on every run. */
static inline uint64_t next_random(uint64_t *seed)
{
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

#endif
