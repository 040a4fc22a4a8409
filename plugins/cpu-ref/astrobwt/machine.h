/* AstroBWT v3's byte machine. */
#ifndef HASHRACK_CPU_REF_ASTROBWT_MACHINE_H
#define HASHRACK_CPU_REF_ASTROBWT_MACHINE_H

#include "astrobwt/spec.h"

#include <stdint.h>

/* Runs it from the first row, which is the Salsa20 stream, and returns the size of the text. */
uint32_t astro_write_text(const uint8_t stream[V3_ROW_SIZE], uint8_t text[V3_MAX_SIZE]);

#endif
