/* apply_options - put what a command line says into the store: options, seeds, secrets and cookies. */
#pragma once

#include "conf/cmdline/args.h"
#include "proc/crawl.h"

/* Begins a write transaction, which the caller ends. In it, merges options into the stored ones, and asks for
 * a rescan of the URLs that they may concern. Secrets go to the seeds that have some, or to all if none has.
 * False, with nothing changed, if the options contradict each other. */
bool apply_options_merge(struct crawl *crawl, struct txn *txn, const struct settings *settings,
                         struct error *error);

/* Wrong usage is fatal. This comes before the directory is made, so that a slip leaves nothing behind. */
void apply_options_check(const struct args *args);

/* The first begins a write transaction, and stores the command line's options in it. The second adds its
 * cookies and its seeds, which include the operands; its secrets go to those seeds. Trouble is fatal. */
void apply_options_begin(struct crawl *crawl, struct txn *txn, const struct args *args);
void apply_options_add(struct crawl *crawl, struct txn *txn, struct args *args);

bool apply_options_names_seeds(const struct args *args);
