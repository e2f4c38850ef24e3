/* verify - look for all that cannot be in a sound store, in flat memory.
 *
 * The crawl may be running or have been killed: every commit leaves a sound store. Damage to LMDB's own pages
 * ends the check, in the handler of store_on_damage(), or in a signal. */
#pragma once

#include "store/store.h"

struct verify {
    /* One line without its end, which may hold any bytes. A transaction is open. */
    void (*fault)(void *context, struct str text);

    /* Called between rows. It should renew the transaction now and then, so that a running crawl can reuse
     * pages. */
    void (*breathe)(void *context, struct txn *txn);
    void *context;

    /* How far it has come. */
    uint64_t rows, all_rows;
    uint64_t urls, responses, bytes, faults;
    uint64_t page_faults; /* of `faults`, those due to a damaged body or head, which can be fetched again */
};

void verify_store(struct verify *verify, struct store *store);
