/* spool - numbered files in a crawl's directory, for responses that are too large for memory or for a slot.
 * Like the ring they are only a cache, so they are never synced. */
#pragma once

#include "base/str.h"

/* Creates the file if need be. A full disk is fatal. */
void spool_append(const char *directory, uint64_t spool, struct str bytes);

/* Maps the whole file, until munmap(). Failure is fatal. */
struct str spool_map(const char *directory, uint64_t spool);

void spool_remove(const char *directory, uint64_t spool);

/* Only for when no slot and no transfer can be using one. */
void spool_remove_all(const char *directory);
