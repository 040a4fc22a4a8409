/* How far each recent blob has been searched. */
#include "mine/ledger.h"

#include <sodium/crypto_generichash.h>
#include <string.h>

ledger_entry *ledger_find(ledger *book, const mine_job *job)
{
    uint8_t blob[MAX_BLOB_SIZE];
    memcpy(blob, job->blob, job->blob_size);
    hr_nonce_write(blob + job->nonce_offset, CRYPTONOTE_NONCE_WIDTH, HR_LITTLE_ENDIAN,
                   job->first_nonce);
    ledger_entry fresh = {.next_nonce = job->first_nonce, .last_used = ++book->uses};
    crypto_generichash(fresh.fingerprint, sizeof fresh.fingerprint, blob, job->blob_size, NULL, 0);

    ledger_entry *idlest = book->entries;
    for (ledger_entry *entry = book->entries; entry < book->entries + LEDGER_ENTRIES; entry++) {
        if (memcmp(entry->fingerprint, fresh.fingerprint, sizeof fresh.fingerprint) == 0) {
            entry->last_used = fresh.last_used;
            return entry;
        }
        idlest = entry->last_used < idlest->last_used ? entry : idlest;
    }
    *idlest = fresh;
    return idlest;
}
