/* locks - the lock files of a store, and the opening of LMDB under them.
 *
 * - write.lock is held for each write transaction. A reader that cannot be listed in lock.mdb holds it
 * shared, since writers would otherwise reuse the pages that it is reading.
 * - lock.mdb is LMDB's list of readers. It also has the number of the latest commit, so it belongs to one
 *   data.mdb, and all processes must use the same one. Only a writer creates it, and under write.lock.
 * - The directory is locked while a process opens those two files, or replaces them. */
#pragma once

#include "store/engine/env.h"

/* Opens `store->env`, and returns LMDB's code. A reader does without lock.mdb if it cannot use it, or is told
 * to. */
int locks_open_env(struct store *store, bool without_list);

/* Whether lock.mdb or data.mdb has been replaced since. If so, the store has to be opened again. */
bool locks_are_stale(const struct store *store);

/* Opens write.lock or lock.mdb for writing. If it has to be made, it gets the owner of data.mdb. */
int locks_open_file(const struct store *store, const char *name);

/* Waits for flock(). */
void locks_take(const struct store *store, int fd, int operation);

/* Takes write.lock shared, and returns the descriptor to close. */
int locks_hold_off_writers(const struct store *store);

/* Renames a file of the directory to data.mdb. The caller has the write lock. Returns an errno. */
int locks_replace_data(struct store *store, const char *name);
