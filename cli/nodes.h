/* nodes - the whole cluster, as the commands of one node see it. */
#pragma once

#include "base/screen.h"
#include "cluster/board.h"
#include "proc/crawl.h"

/* A row for a command's flags. */
#define NODES_FLAG(help)              \
    {                                 \
        "all-nodes", NULL, help, NULL \
    }

/* Gives every node an order through NATS, and returns once those that are running have followed it.
 * False if NATS or a node does not answer, or the crawl has no cluster. */
bool nodes_order(struct crawl *crawl, enum order_kind order, struct error *error);

/* Wrong usage is fatal. */
void nodes_expect_cluster(const struct crawl *crawl);

/* Hands the outbox to JetStream, whether or not this node is running. */
bool nodes_send_outbox(struct crawl *crawl, struct error *error);

/* What this node last heard of the others. It asks nothing of NATS. All zeros for a crawl on one machine. */
struct nodes {
    uint32_t self, count;
    struct node_report *reports; /* node I is at I - 1; release with free() */
};

/* `state` is this node's own. */
struct nodes nodes_read(const struct crawl *crawl, struct txn *txn, enum node_state state);

/* Whether a seed of any node has been fetched. */
bool nodes_have_good_seed(struct txn *txn);

/* Adds the members `node` and `nodes` to an open object. */
void nodes_json(struct buf *out, const struct nodes *nodes);
void nodes_draw(struct screen *screen, const struct nodes *nodes);
