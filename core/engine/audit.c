/* Exposing a device that claims work it does not do. */
#include "engine/audit.h"

#include "base/error.h"
#include "base/numbers.h"
#include "base/target.h"

#include <math.h>
#include <string.h>

enum {
    /* Enough for a device that finds nothing to be caught before any of its work is released. */
    FIRST_EXPECTED_HITS = 64,
    LATER_EXPECTED_HITS = 4,
    MAX_EXPECTED_HITS = 16384,
    /* An honest device reaches it less than once in e^28, about 10^12, ranges. */
    SUSPICION_LIMIT = 28
};

uint64_t audit_range_limit(const job *work)
{
    return clamp_to_u64(MAX_EXPECTED_HITS / target_chance(work->search->target), 1,
                        UINT64_C(1) << 47);
}

void audit_set_target(const unit *member, const job *work, range *part)
{
    findings *found = &part->found;
    const bool is_new = !member->proven || member->audited_hits < FIRST_EXPECTED_HITS;
    const uint64_t wanted = is_new && member->audited_hits < 4 * FIRST_EXPECTED_HITS
                                ? FIRST_EXPECTED_HITS
                                : LATER_EXPECTED_HITS;
    target_from_number(max_u64(part->count / wanted, 1), found->target);
    const bool eased = work->audited || (!member->proven && member->settings.has_checker);
    if (!eased || memcmp(found->target, work->search->target, HR_TARGET_SIZE) < 0)
        memcpy(found->target, work->search->target, HR_TARGET_SIZE);
    const double expected = (double)part->count * target_chance(found->target);
    found->capacity = (uint32_t)clamp_to_u64(2 * expected + FIRST_EXPECTED_HITS, 1, part->count);
}

hr_status audit_weigh(unit *member, const findings *found, hr_error *err)
{
    const double expected = (double)found->hashes * target_chance(found->target);
    member->audited_hits += expected;
    /* Without a `search` of its own, the engine has seen every digest. */
    if (!member->settings.plugin->table.search)
        return HR_OK;
    /* A cumulative sum of the log-likelihood of half the hits against all of them. */
    member->suspicion = fmax(0, member->suspicion + expected / 2 - found->count * M_LN2);
    return member->suspicion < SUSPICION_LIMIT
               ? HR_OK
               : FAIL(err, HR_WRONG, "it finds far too few hits for the hashes that it claims");
}
