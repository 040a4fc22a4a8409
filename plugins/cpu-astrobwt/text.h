/* AstroBWT v3's byte machine, which writes the text. */
#ifndef HASHRACK_CPU_ASTROBWT_TEXT_H
#define HASHRACK_CPU_ASTROBWT_TEXT_H

#include "astrobwt/spec.h"

#include <stdint.h>

/* What each step makes of each byte. Those that depend on `q` leave it as it is. */
typedef struct step_tables {
    uint8_t of[16][256];
} step_tables;

void text_make_tables(step_tables *tables);

/* From the SHA-256 of the input. Returns the text's size. */
uint32_t text_write(const step_tables *tables, const uint8_t key[32], uint8_t text[V3_MAX_SIZE]);

#endif
