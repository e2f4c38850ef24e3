/* copy - write a store's rows into a new file, for a backup or to give space back.
 *
 * The rows are copied one by one, so the new file has no free pages and no trace of anything that was
 * deleted. LMDB's own mdb_env_copy2() copies whole pages, with whatever lies in their unused ends. The file
 * is written as data.new, and only gets its name once it is whole and on the disk. These show their progress.
 */
#pragma once

#include "store/store.h"

/* About how large a copy would be. */
uint64_t copy_size(struct store *store);

/* False, with a message, unless the directory's disk has room for a copy of that size. */
bool copy_fits(const char *directory, uint64_t size, struct error *error);

/* Makes data.mdb in another directory from one snapshot. The crawl may be running. */
void copy_to(struct store *store, const char *directory);

/* Replaces the store's own file with a copy. It holds the write lock meanwhile, and other processes change to
 * the new file with their next transaction. */
void copy_compact(struct store *store);

/* Deletes what a copy that was killed has left in a directory. */
void copy_remove_unfinished(const char *directory);

/* The name of that file. */
#define COPY_UNFINISHED "data.new"
