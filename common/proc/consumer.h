/* consumer - the loop of a writer or a parser: claim a batch, prepare each record, commit them all, return
 * them. A record that has crashed two workers of the kind never reaches the callbacks: its URL fails as
 * `crash`. */
#pragma once

#include "proc/daemon.h"
#include "proc/record.h"

enum { CONSUMER_BATCH = 512 };

struct consumer {
    unsigned kinds; /* a bit for each enum report_kind that it has work with; the others pass through */

    /* The slow part, with no transaction open. `index` counts from 0 in each commit, up to CONSUMER_BATCH.
     * True asks for the commit now, because much is waiting in memory. */
    bool (*prepare)(void *context, size_t index, const struct record *record);

    /* Under the write lock. It may call rules_renew(). */
    void (*commit)(void *context, struct txn *txn, size_t index, const struct record *record);

    /* Once that is on the disk. */
    void (*committed)(void *context);
    void *context;
};

/* Returns when the daemon is to end. */
void consumer_run(struct daemon *daemon, const struct consumer *consumer);
