#include "spiderd/node.h"

#include <stdlib.h>

#include "cluster/relay.h"

struct node {
    struct ring *ring;
    struct crawl crawl; /* the relay's own, since the rules keep state */
    struct relay *relay;
};

static const struct options *options(void *context, struct txn *txn)
{
    struct node *node = context;
    crawl_refresh(&node->crawl, txn);
    return node->crawl.conf->global;
}

static enum node_state state(void *context)
{
    enum phase phase = run_state_phase(((struct node *)context)->ring);
    if (phase >= PHASE_STOPPED)
        return phase == PHASE_FINISHED ? NODE_FINISHED : NODE_STOPPED;
    return phase == PHASE_PAUSED ? NODE_PAUSED : NODE_RUNNING;
}

static void obey(void *context, enum order_kind order)
{
    struct node *node = context;
    if (order == ORDER_STOP)
        run_state_ask_stop(node->ring, STOP_BY_COMMAND);
    else
        run_state_ask_pause(node->ring, order == ORDER_PAUSE);
}

static void wake(void *context)
{
    ring_wake(((struct node *)context)->ring, RING_SPIDER);
}

static void show_wait(void *context, struct str text)
{
    run_state_set_cluster_wait(((struct node *)context)->ring, text);
}

static void fail(void *context, const char *message)
{
    log_event("%s", message);
    run_state_fail(((struct node *)context)->ring, message);
}

struct node *node_start(struct spider *spider)
{
    if (!spider_options(spider)->cluster.name)
        return NULL;
    struct node *node = mem_zalloc(sizeof *node);
    node->ring = spider->ring;
    crawl_open_view(&node->crawl, spider->crawl);
    spider_end_txn(spider);
    node->relay = relay_start(&(struct relay_host){node->crawl.store, &node->crawl.rules, options, state,
                                                   obey, wake, show_wait, fail, node});
    return node;
}

void node_stop(struct node *node)
{
    if (!node)
        return;
    relay_stop(node->relay);
    crawl_close_view(&node->crawl);
    free(node);
}

void node_set_spent(struct node *node, bool is_spent)
{
    if (node)
        relay_set_spent(node->relay, is_spent);
}

bool node_may_finish(struct node *node, const struct totals *totals)
{
    return !node || relay_is_done(node->relay, totals);
}
