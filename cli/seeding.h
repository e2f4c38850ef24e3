/* seeding - store all that `crawl`, `init` or `add` is given: options, cookies and seeds.
 *
 * Files are read without the write lock, since one may be a pipe that stays open for days. Seeds are stored
 * in batches, and a batch also ends when the pipe pauses, so a running crawl gets them as they come. */
#pragma once

#include "conf/cmdline/args.h"
#include "proc/crawl.h"

struct seeding_hook {
    /* Runs in the first transaction, after the options are stored and before any seed is. May be NULL. */
    void (*run)(struct txn *txn, void *context);
    void *context;
};

/* Whether there are operands, which are seeds, or --seeds. */
bool seeding_names_seeds(const struct args *args);

/* A seed that is no URL is fatal, and a flag of wget that means something else here gets a warning. Call it
 * before the directory is made, so that a typo leaves nothing behind. */
void seeding_check(const struct args *args);

/* Returns in the write transaction of the last batch, which the caller ends. Secrets that are given with
 * seeds go to those seeds alone. Trouble is fatal, and in the first batch it leaves the store as it was. */
void seeding_run(struct crawl *crawl, struct txn *txn, const struct args *args, struct seeding_hook hook);
