/* relay - the thread that makes a spider one node of a cluster. It joins, carries messages both ways,
 * reports, follows orders, and finds out when the whole crawl is done. While NATS is away it tries again for
 * ever, and the spider goes on with what it has. */
#pragma once

#include "cluster/board.h"
#include "frontier/frontier.h"

/* The spider, as the relay sees it. All of these are called in the relay's thread. */
struct relay_host {
    struct store *store;
    const struct frontier_rules *rules; /* for this thread alone */

    /* As they are now. Valid until the next call, or the next use of the rules. */
    const struct options *(*options)(void *context, struct txn *txn);

    enum node_state (*state)(void *context);
    void (*obey)(void *context, enum order_kind order);
    void (*wake)(void *context); /* the store has changed, or the crawl is done */
    void (*show_wait)(void *context, struct str text);
    void (*fail)(void *context, const char *message); /* the node is refused, and the thread ends */
    void *context;
};

struct relay *relay_start(const struct relay_host *host);

/* Says whether a limit has ended this node's own work, with nothing in flight. */
void relay_set_spent(struct relay *relay, bool is_spent);

/* Whether the whole crawl has been seen done, and this node has had nothing to send since. */
bool relay_is_done(struct relay *relay, const struct totals *totals);

/* Sends a last report if it can, ends the thread and frees it. The caller has no transaction. */
void relay_stop(struct relay *relay);
