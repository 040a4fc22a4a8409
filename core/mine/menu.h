/* The algorithms that can be mined: those whose jobs look like CryptoNote's. */
#ifndef HASHRACK_MINE_MENU_H
#define HASHRACK_MINE_MENU_H

#include "base/text.h"

#define CRYPTONOTE_NONCE_OFFSET 39
#define CRYPTONOTE_NONCE_WIDTH 4

typedef struct menu {
    const hr_algorithm **algorithms; /* each name once, as the reference has it if it does */
    size_t count;
} menu;

/* Of the `hashers` in a list, or NULL for all. Free `algorithms` with free(). */
hr_status menu_make(const hr_engine *engine, const char *hashers, menu *out, hr_error *err);

bool menu_can_mine(const hr_algorithm *algorithm);

/* By name or alias. One that exists but cannot be mined is refused, with the reason. */
hr_status menu_find(const menu *choices, const char *name, const hr_algorithm **out, hr_error *err);

#endif
