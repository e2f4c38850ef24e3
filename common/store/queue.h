/* queue - a queue of URL ids for each host, and the news of which hosts have more.
 *
 * An entry is the truth that work is owed. It stays while the URL is in flight or in the ring, and goes in
 * the transaction that settles it. Tickets only rise, so a reader needs no more than a cursor for each host.
 */
#pragma once

#include "store/store.h"

/* The host id under which stored pages wait to be parsed again. */
enum { QUEUE_OF_REPARSES = 0 };

/* Moves `*seq` to the host's next entry above it. */
bool queue_next(struct txn *txn, uint32_t origin, uint64_t *seq, uint64_t *url);

/* Of all hosts, with the reparses. */
uint64_t queue_length(struct txn *txn);

/* Calls `each` for the hosts that got entries in the commit after `*seen`, and advances `*seen`, which must
 * be below totals.last_change. Only the latest news is kept: false means that some was missed. */
bool queue_read_changelog(struct txn *txn, uint64_t *seen, void (*each)(void *context, uint32_t origin),
                          void *context);

/* For urls.c and store.c. */
uint64_t queue_add(struct txn *txn, uint32_t origin, uint64_t url);
void queue_remove(struct txn *txn, uint32_t origin, uint64_t seq);
void queue_write_changelog(struct txn *txn);
