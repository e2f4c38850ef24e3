/* apply_options - change the options and the secrets that a crawl has stored. */
#pragma once

#include "proc/crawl.h"

/* Begins a write transaction, which the caller ends. In it, merges options into the stored ones, and asks for
 * a rescan of the URLs that they may concern. Secrets go to the seeds that have some, or to all if none has.
 * False, with nothing changed, if the options contradict each other. */
bool apply_options_merge(struct crawl *crawl, struct txn *txn, const struct settings *settings,
                         struct error *error);

/* Merges `secrets` into those of one origin. */
void apply_options_give_secrets(struct txn *txn, struct str origin, const struct settings *secrets);

/* Asks for a rescan of the URLs with these REASON_BITs, but only if it could change one: it reads them all.
 */
void apply_options_rescan(struct txn *txn, unsigned reasons);
