/* queue - the URLs that wait for a fetch, by origin and band, and a changelog of which origins have got more.
 *
 * An entry is the record that work is owed. It stays while the URL is in flight or in the ring, and goes in
 * the transaction that settles it. Sequence numbers only rise, so a reader never has to look behind its
 * cursor: see queue_cursor.h. */
#pragma once

#include "store/store.h"

/* The priorities of an origin's URLs. The numbers are stored, and queue_cursor.c has their order. */
enum band {
    BAND_NORMAL,
    BAND_URGENT,    /* something is waiting for it, such as a page's script */
    BAND_EMBED,     /* a part of a page that is fetched already */
    BAND_PREFERRED, /* the user asked for it to go first */
    BAND_UNPROVEN,  /* URLs of its shape have yet to bring anything new */
    BAND_JUNK,
    BAND_COUNT
};

/* The origin id under which stored pages wait to be parsed again. They are all in BAND_NORMAL. */
enum { QUEUE_OF_REPARSES = 0 };

struct queue_place {
    uint32_t origin;
    enum band band;
    uint64_t seq;
};

/* Moves `*place` to its origin's first entry that is not below it, which may be in a band of a higher number.
 */
bool queue_seek(struct txn *txn, struct queue_place *place, uint64_t *url);

/* Moves `*seq` to the origin's next entry above it in BAND_NORMAL. */
bool queue_next(struct txn *txn, uint32_t origin, uint64_t *seq, uint64_t *url);

/* The entries of all origins, and the reparses. */
uint64_t queue_length(struct txn *txn);

/* Calls `each` for the origins that got entries in the commit after `*seen`, and advances `*seen`, which must
 * be below totals.last_change. Only the latest commits are kept, so false means that some were missed. */
bool queue_read_changelog(struct txn *txn, uint64_t *seen, void (*each)(void *context, uint32_t origin),
                          void *context);

/* For the other files of the store. Everyone else changes the queue through urls_save(). */
struct key;
struct queue_place queue_place_of_key(const struct key *key);
struct key queue_key(struct queue_place place);
uint64_t queue_add(struct txn *txn, uint32_t origin, enum band band, uint64_t url);
void queue_remove(struct txn *txn, struct queue_place place);
void queue_write_changelog(struct txn *txn);
