/* claims - which renderer has which task. A claim is a lock on one byte of a file in the crawl's directory,
 * so it costs no commit, and the kernel releases it when its holder dies.
 *
 * The file's content is a list of the pages on which renderers have crashed, with an entry for each crash. */
#pragma once

#include "proc/crawl.h"

/* Returns the file's descriptor. Failure is fatal. */
int claims_open(const struct crawl *crawl);

/* False if another process has the task of this page. That process may also have just finished the task, so
 * look for it again in a transaction that begins after this. */
bool claims_take(int claims, uint64_t page);

void claims_release_all(int claims);

/* Notes that this process is crashing on the page. Safe in a signal handler. */
void claims_blame(int claims, uint64_t page);

unsigned claims_crashes(int claims, uint64_t page);
