/* RandomX's uses of AES rounds (specification, 3), for each instruction set. A state is four
 * columns of 16 bytes, in which encrypting and decrypting alternate. */
#ifndef HASHRACK_CPU_RANDOMX_AES_H
#define HASHRACK_CPU_RANDOMX_AES_H

#include "algorithms/randomx.h"
#include "cpu/isa.h"

/* How far ahead a sweep fetches. */
#define RX_SWEEP_LEAD 4096

typedef struct rx_aes {
    /* `count` rounds, in which the first two columns take `low_keys` and the others `high_keys`. */
    void (*rounds)(uint8_t state[64], bool first_encrypts, const uint8_t *low_keys,
                   const uint8_t *high_keys, uint32_t count);
    /* AesHash1R of one hash's scratchpad, in the same pass as AesGenerator1R of the next one's. */
    void (*sweep)(const rx_constants *constants, uint8_t hash[64], uint8_t fill[64],
                  uint8_t *scratchpad, uint32_t size);
} rx_aes;

const rx_aes *rx_aes_portable(void);
extern const rx_aes rx_aes_ni, rx_aes_vaes;

void rx_aes_ni_rounds(uint8_t state[64], bool first_encrypts, const uint8_t *low_keys,
                      const uint8_t *high_keys, uint32_t count);

static inline const rx_aes *rx_aes_for(cpu_isa isa)
{
#ifdef __x86_64__
    if (isa.level >= ISA_SSE4)
        return isa.has_vaes ? &rx_aes_vaes : &rx_aes_ni;
#endif
    (void)isa;
    return rx_aes_portable();
}

#endif
