/* How far each recent blob has been searched, so that no nonce is tried twice. */
#ifndef HASHRACK_MINE_LEDGER_H
#define HASHRACK_MINE_LEDGER_H

#include "mine/job.h"

#define LEDGER_ENTRIES 16384

typedef struct ledger_entry {
    uint8_t fingerprint[16];
    uint64_t next_nonce;
    uint64_t last_used;
} ledger_entry;

/* Zeroed, it is empty. */
typedef struct ledger {
    ledger_entry entries[LEDGER_ENTRIES];
    uint64_t uses;
} ledger;

/* The job's entry, whatever its id and target. A new one replaces the one that is longest idle. */
ledger_entry *ledger_find(ledger *book, const mine_job *job);

#endif
