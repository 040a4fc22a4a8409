/* AES rounds as tables, for hashers that have no instruction for them. */
#ifndef HASHRACK_RANDOMX_AES_TABLES_H
#define HASHRACK_RANDOMX_AES_TABLES_H

#include <stdint.h>

/* For decrypting and then encrypting: what a byte of the first row adds to its column. */
void rx_make_aes_tables(uint32_t tables[2][256]);

#endif
