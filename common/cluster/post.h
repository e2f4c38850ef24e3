/* post - carry messages between the store and the log, in compressed batches.
 *
 * A message leaves the outbox after JetStream has acknowledged it. A batch that we receive is acknowledged
 * after the commit that takes it in, and that commit moves the node's place in the log. So a kill can only
 * make a message arrive twice, which changes nothing. A function that returns false leaves the cause in the
 * connection's `error`. */
#pragma once

#include <zstd.h>

#include "cluster/nats.h"
#include "frontier/partition.h"
#include "frontier/rules.h"

struct post {
    /* Private. */
    struct store *store;
    const struct frontier_rules *rules;
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    struct buf packed, arrived;
    struct log_mark mark; /* of the exchange that is under way */
};

void post_init(struct post *post, struct store *store, const struct frontier_rules *rules);
void post_free(struct post *post);

static inline struct topic post_topic(uint32_t node)
{
    return (struct topic){NATS_LOG, "to", node};
}

/* Sends a batch from the outbox. If the connection is listening, it also takes in what has come, in the same
 * commit; with nothing to send, it waits for that for up to `patience`. `*is_behind` tells whether more is
 * waiting.
 */
bool post_exchange(struct post *post, struct nats *nats, int64_t patience, bool *is_behind);
