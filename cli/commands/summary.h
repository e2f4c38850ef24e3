/* summary - what `crawl` says when it ends, and its exit code. */
#pragma once

#include "base/log.h"
#include "proc/crawl.h"

/* `before` is the totals from the start of this run, which took `duration`. If no seed could be fetched, it
 * says only that, and why. */
enum exit_code summary_print(struct crawl *crawl, const struct totals *before, int64_t duration);

/* The one line that says why a URL failed or was skipped, and what to do. */
void summary_explain_failure(struct txn *txn, const struct url_entry *entry);
