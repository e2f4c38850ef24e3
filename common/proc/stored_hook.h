/* stored_hook - a writer tells the modules of each page that it has stored, at least once.
 *
 * The slot is held until the hook has returned, so if the writer dies another does it again. In case the ring
 * is lost too, the page's own commit adds a task, and a second commit removes that task. */
#pragma once

#include "proc/daemon.h"
#include "proc/record.h"

/* In the transaction that stores the record. */
void stored_hook_promise(struct daemon *daemon, struct txn *txn, const struct record *record);

/* After that commit. tasks_remove() is to follow. */
void stored_hook_tell(const struct record *record);

/* For a starting writer: tells of the pages that were lost with an earlier ring. The crawl does not
 * finish until that is done. */
void stored_hook_catch_up(struct daemon *daemon);
