/* parallel - work on an export's pages in a process for each core, and take the results in the order in which
 * the pages were given.
 *
 *     struct parallel *parallel = parallel_new(job, work, done, context);
 *     for (...)
 *         parallel_add(parallel, &entry, READER_BODY);
 *     parallel_end(parallel);
 *
 * A page that is damaged, or that crashes its worker or takes too much memory or CPU, is named in a warning
 * and counted in the job. Its worker is replaced, and no other page suffers.
 *
 * parallel_add(), parallel_wait() and parallel_end() call `done` and may fork, so no transaction may be open.
 */
#pragma once

#include "export/export.h"

/* Runs in a worker, on its own copy of `context` and with its own `store`. `reader` has the page of `entry`
 * open. It appends its result, which may be nothing, or returns false to have the page left out with a
 * warning. */
typedef bool parallel_work(void *context, struct store *store, const struct url_entry *entry,
                           struct reader *reader, struct spill *result, struct error *error);

/* Runs in the caller's process, for each result that is not empty. */
typedef void parallel_done(void *context, struct str result);

struct parallel *parallel_new(struct export_job *job, parallel_work *work, parallel_done *done,
                              void *context);

/* Only the entry's id and row are used. The row may be one that versions_rewind() has changed. */
void parallel_add(struct parallel *parallel, const struct url_entry *entry, enum reader_need need);

/* Waits for the results of all that was added. */
void parallel_wait(struct parallel *parallel);

/* The same, and then ends the workers and frees `parallel`. */
void parallel_end(struct parallel *parallel);
