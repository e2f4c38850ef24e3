#include "cluster/log_mark.h"

#include "base/hash.h"
#include "base/log.h"
#include "frontier/partition.h"

/* It is never 0, and fits a JSON integer. */
static uint64_t hash_of(struct str bytes)
{
    return hash_64(bytes, 0) >> 1 | 1;
}

void log_mark_advance(struct log_mark *mark, uint64_t sequence, struct str bytes)
{
    if (sequence > mark->sequence)
        *mark = (struct log_mark){sequence, hash_of(bytes)};
}

bool log_mark_is_lost(struct nats *nats, struct log_mark mark, bool *is_lost)
{
    struct buf bytes = {0};
    bool answered = !mark.sequence || nats_log_message(nats, mark.sequence, &bytes);
    *is_lost = mark.sequence && (!bytes.len || (mark.hash && mark.hash != hash_of(buf_str(&bytes))));
    buf_free(&bytes);
    return answered;
}

/* A directory from before there were marks knows only how far it has read. */
static struct log_mark own_mark(const struct totals *totals)
{
    return totals->log_mark.sequence ? totals->log_mark : (struct log_mark){totals->partition.received, 0};
}

bool log_mark_recover(struct nats *nats, struct store *store)
{
    struct totals totals = store_totals(store);
    struct log_mark mark = own_mark(&totals);
    bool is_lost;
    if (!log_mark_is_lost(nats, mark, &is_lost))
        return false;
    if (!is_lost)
        return true;
    log_warn("NATS has lost the latest messages of this crawl; sending this node's links again");
    struct txn txn;
    store_write(store, &txn);
    partition_post_all(&txn);
    /* Last, so that after a kill it is all done again. `add --all-nodes` may have done it meanwhile. */
    if (own_mark(&txn.totals).sequence == mark.sequence && txn.totals.log_mark.hash == mark.hash) {
        txn.totals.log_mark = (struct log_mark){0};
        txn.totals.partition.received = 0;
    }
    store_end(&txn);
    return true;
}
