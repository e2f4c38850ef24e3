/* diagnosis - what a user should know of a crawl besides its counts: why its seeds failed, what was left out
 * or cut short, and what to type next. The summary of `crawl` and the dashboard both show this. */
#pragma once

#include "proc/crawl.h"
#include "report/remarks.h"

/* For a crawl that has tried its seeds: says why, if none of them led to a page. True if none even answered.
 */
bool diagnosis_of_seeds(struct remarks *remarks, struct txn *txn);

/* Why one URL failed or was skipped, and what to do. */
void diagnosis_of_url(struct remarks *remarks, struct txn *txn, const struct url_entry *entry);

/* The summary's lines below "fetched": renderings, errors, failures, skips and limits. It may read every URL,
 * and renews the transaction as it does. */
void diagnosis_of_crawl(struct remarks *remarks, struct crawl *crawl, struct txn *txn);

/* Whether running `crawl` again has something to go on with. */
bool diagnosis_has_work(const struct crawl *crawl, struct txn *txn);

/* Each text is a command line, with `dir_flag` in it. */
void diagnosis_next_steps(struct remarks *remarks, const struct totals *totals, bool may_resume,
                          const char *dir_flag);

/* Appends " --dir DIRECTORY", quoted for a shell, or nothing for the default directory. */
void diagnosis_add_dir_flag(struct buf *out, const char *directory);
