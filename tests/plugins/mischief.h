/* What a fake hasher does to its own process. */
#ifndef HASHRACK_TESTS_MISCHIEF_H
#define HASHRACK_TESTS_MISCHIEF_H

#include <hashrack/plugin.h>

/* Does what FAKE_MISCHIEF names. If FAKE_ONCE names a file, only when that does not exist yet. */
void do_mischief(const hr_call *call);

/* A step of seven seconds that cannot report, and then as long again in steps that do. */
void take_long(const hr_call *call);

#endif
