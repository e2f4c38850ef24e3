/* board - the small facts that a cluster keeps in JetStream, as JSON: its charter (the number of nodes and
 * the scope), each node's report, and the operator's latest order. A `version` is a message's place in the
 * stream, or 0 if there is none. A function that returns false leaves the cause in the connection's `error`.
 */
#pragma once

#include "cluster/nats.h"
#include "cluster/termination.h"

/* The version of the cluster's protocol: the messages, the board, and the hash that divides the hosts. */
enum { BOARD_PROTOCOL = 1 };

/* What is fixed for the crawl's life. The first node to arrive writes it. */
struct charter {
    uint64_t protocol, crawl, nodes, scope;
};

enum order_kind { ORDER_PAUSE, ORDER_RESUME, ORDER_STOP };

/* Writes `*charter` if there is none. Then reads the one that the board has. */
bool board_agree_charter(struct nats *nats, struct charter *charter);

/* A node that has never reported gives all zeros. */
bool board_read_report(struct nats *nats, uint32_t node, struct node_report *report, uint64_t *version);

/* Fails if the node's report is no longer `*version`, so that two directories cannot both be that node. */
bool board_write_report(struct nats *nats, uint32_t node, const struct node_report *report,
                        uint64_t *version);

/* Reads every node's report. */
bool board_take_termination(struct nats *nats, struct termination *termination);

bool board_read_order(struct nats *nats, enum order_kind *order, uint64_t *version);
bool board_write_order(struct nats *nats, enum order_kind order, uint64_t *version);
