/* Random and hostile texts for the suffix sorts. */
#ifndef HASHRACK_TESTS_TEXTS_H
#define HASHRACK_TESTS_TEXTS_H

#include "astrobwt/spec.h"
#include "testing.h"

typedef enum pattern {
    RANDOM,
    ZEROS,
    SHORT_PERIOD,
    LONG_REPEAT,
    ZERO_TAIL,
    TWO_LETTERS,
    SIMILAR_ROWS,
    PATTERN_COUNT
} pattern;

static inline uint8_t next_byte(pattern kind, const uint8_t *text, uint32_t index, uint32_t size)
{
    static uint64_t seed = 4;
    const uint8_t random = (uint8_t)next_random(&seed);
    switch (kind) {
    case ZEROS:
        return 0;
    case SHORT_PERIOD:
        return index < 2 + size % 6 ? random : text[index - 2 - size % 6];
    case LONG_REPEAT:
        return index > size / 2 && index < size / 2 + 3000 ? text[index - size / 2] : random;
    case ZERO_TAIL:
        return index + 300 > size ? 0 : random;
    case TWO_LETTERS:
        return random & 1;
    case SIMILAR_ROWS:
        if (index < V3_ROW_SIZE || index / V3_ROW_SIZE % 200 == 7)
            return random;
        return index % 64 < 3 || index % V3_ROW_SIZE == 255 ? random & 1
                                                            : text[index - V3_ROW_SIZE];
    default:
        return random;
    }
}

/* The rest of the `room` is random, because what lies past the end must not count. */
static inline void write_text(pattern kind, uint8_t *text, uint32_t size, uint32_t room)
{
    for (uint32_t i = 0; i < room; i++)
        text[i] = next_byte(i < size ? kind : RANDOM, text, i, size);
}

#endif
