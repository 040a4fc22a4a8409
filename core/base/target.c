/* 256-bit targets, most significant byte first. */
#include "base/target.h"

#include "base/error.h"

#include <string.h>

/* One byte wider than a target, so that a doubled remainder fits. */
enum {
    WIDE = HR_TARGET_SIZE + 1
};

static void multiply_add(uint8_t *number, uint32_t factor, uint32_t carry)
{
    for (size_t i = WIDE; i--; carry >>= 8) {
        carry += number[i] * factor;
        number[i] = (uint8_t)carry;
    }
}

static void subtract(uint8_t *number, const uint8_t *other)
{
    uint32_t borrow = 0;
    for (size_t i = WIDE; i--;) {
        const uint32_t difference = (uint32_t)number[i] - other[i] - borrow;
        number[i] = (uint8_t)difference;
        borrow = difference >> 31;
    }
}

static void divide_all_ones(const uint8_t *divisor, uint8_t *quotient)
{
    uint8_t remainder[WIDE] = {0};
    memset(quotient, 0, HR_TARGET_SIZE);
    for (uint32_t bit = 0; bit < 8 * HR_TARGET_SIZE; bit++) {
        multiply_add(remainder, 2, 1);
        if (memcmp(remainder, divisor, WIDE) >= 0) {
            subtract(remainder, divisor);
            quotient[bit / 8] |= (uint8_t)(0x80U >> bit % 8);
        }
    }
}

hr_status target_from_text(word difficulty, uint8_t *target, hr_error *err)
{
    static const uint8_t zero[WIDE];
    uint8_t divisor[WIDE] = {0};
    for (size_t i = 0; i < difficulty.length; i++) {
        const char digit = difficulty.start[i];
        if (digit < '0' || digit > '9')
            return FAIL(err, HR_BAD_INPUT, "the difficulty '%.*s' is not a whole decimal number",
                        WORD_ARGS(difficulty));
        multiply_add(divisor, 10, (uint32_t)(digit - '0'));
        if (divisor[0])
            return FAIL(err, HR_BAD_INPUT, "the difficulty must be below 2^256");
    }
    if (memcmp(divisor, zero, WIDE) == 0)
        return FAIL(err, HR_BAD_INPUT, "the difficulty must be at least 1");
    divide_all_ones(divisor, target);
    return HR_OK;
}

void target_from_bytes(hr_bytes big_endian_difficulty, uint8_t *target)
{
    uint8_t divisor[WIDE] = {0};
    memcpy(divisor + WIDE - big_endian_difficulty.size, big_endian_difficulty.data,
           big_endian_difficulty.size);
    divide_all_ones(divisor, target);
}

void target_from_number(uint64_t difficulty, uint8_t *target)
{
    uint8_t bytes[sizeof difficulty];
    hr_nonce_write(bytes, sizeof bytes, HR_BIG_ENDIAN, difficulty);
    target_from_bytes((hr_bytes){bytes, sizeof bytes}, target);
}

void target_from_digest(const uint8_t *digest, uint32_t order, uint8_t *target)
{
    for (size_t i = 0; i < HR_TARGET_SIZE; i++)
        target[i] = digest[order == HR_BIG_ENDIAN ? i : HR_TARGET_SIZE - 1 - i];
}

double target_chance(const uint8_t *target)
{
    double chance = 1;
    for (size_t i = HR_TARGET_SIZE; i--;)
        chance = (chance + target[i]) / 256;
    return chance;
}
