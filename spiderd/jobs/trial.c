#include "spiderd/jobs/trial.h"

#include "base/clock.h"

enum { URLS_IN_A_ROUND = 8, POLL = 5 * MILLISECOND, LONGEST_WAIT = 2 * SECOND };

static bool is_under_way(struct txn *txn, uint64_t url)
{
    struct url_entry entry;
    return url && urls_get(txn, url, &entry) && entry.row.due == DUE_FETCH && !entry.row.attempts;
}

/* A round waits for the one before the last, so requests go on while the parsers keep up. */
int64_t trial_wait_until(struct trial *trial, struct txn *txn, uint64_t url, int64_t now)
{
    if (url == trial->latest) /* a job is admitted again after each wait */
        return 0;
    if (trial->count == 0) {
        trial->waiting_since = trial->waiting_since ? trial->waiting_since : now;
        if (now - trial->waiting_since < LONGEST_WAIT && is_under_way(txn, trial->marks[0]))
            return now + POLL;
        *trial = (struct trial){.marks = {trial->marks[1], url}};
    }
    trial->latest = url;
    trial->count = (trial->count + 1) % URLS_IN_A_ROUND;
    return 0;
}
