#include "spiderd/fetch/lane.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "base/log.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/mailbox.h"

enum { STACK_SIZE = MIB }; /* the default of 8 MiB each would count against `ulimit -d` */

struct lane {
    struct transfers *transfers;
    struct mailbox *mailbox; /* NULL if it has no thread */
    pthread_t thread;
    struct list unsent; /* orders; only the caller's thread uses it */
};

struct order {
    struct list node;
    enum { ORDER_BEGIN, ORDER_LIMITS, ORDER_CANCEL_ALL, ORDER_CANCEL_MARKED, ORDER_QUIT } what;
    struct transfer *transfer;
    struct multi_limits limits;
};

static void obey(struct transfers *transfers, const struct order *order)
{
    switch (order->what) {
    case ORDER_BEGIN:
        transfer_begin(transfers, order->transfer);
        break;
    case ORDER_LIMITS:
        multi_set_limits(transfers->multi, order->limits);
        break;
    case ORDER_CANCEL_ALL:
        transfers_cancel_all(transfers);
        break;
    case ORDER_CANCEL_MARKED:
        transfers_cancel_marked(transfers);
        break;
    case ORDER_QUIT:
        event_base_loopbreak(transfers->events);
        break;
    }
}

static void receive(void *context, struct list *orders)
{
    struct transfers *transfers = context;
    LIST_EACH(node, orders) {
        struct order *order = CONTAINER_OF(node, struct order, node);
        list_remove(node);
        obey(transfers, order);
        free(order);
    }
    multi_start_added(transfers->multi);
}

static void give(struct lane *lane, struct order order)
{
    if (!lane->mailbox) {
        obey(lane->transfers, &order);
        return;
    }
    struct order *copy = mem_alloc(sizeof *copy);
    *copy = order;
    list_init(&copy->node);
    list_append(&lane->unsent, &copy->node);
    if (order.what != ORDER_BEGIN)
        lane_flush(lane);
}

static void *run(void *events)
{
    event_base_dispatch(events);
    return NULL;
}

/* Signals are left to the caller's thread. */
static void start_thread(struct lane *lane)
{
    sigset_t all, old;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    int error = pthread_create(&lane->thread, &attributes, run, lane->transfers->events);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pthread_attr_destroy(&attributes);
    if (error)
        log_fatal("cannot start the fetch threads: %s; lower fetch-threads", strerror(error));
}

struct lane *lane_new(struct event_base *events, struct transfers_shared *shared)
{
    struct lane *lane = mem_zalloc(sizeof *lane);
    list_init(&lane->unsent);
    lane->transfers = transfers_new(events ? events : events_new(), shared);
    if (!events) {
        lane->mailbox = mailbox_new(lane->transfers->events, receive, lane->transfers);
        start_thread(lane);
    }
    return lane;
}

void lane_free(struct lane *lane)
{
    struct event_base *events = lane->transfers->events;
    if (lane->mailbox) {
        give(lane, (struct order){.what = ORDER_QUIT});
        pthread_join(lane->thread, NULL);
    }
    transfers_free(lane->transfers);
    if (lane->mailbox) {
        mailbox_free(lane->mailbox);
        event_base_free(events);
    }
    free(lane);
}

void lane_set_limits(struct lane *lane, struct multi_limits limits)
{
    give(lane, (struct order){.what = ORDER_LIMITS, .limits = limits});
}

void lane_add(struct lane *lane, struct transfer *transfer)
{
    give(lane, (struct order){.what = ORDER_BEGIN, .transfer = transfer});
}

void lane_flush(struct lane *lane)
{
    if (lane->mailbox)
        mailbox_post(lane->mailbox, &lane->unsent);
    else
        multi_start_added(lane->transfers->multi);
}

void lane_cancel_all(struct lane *lane)
{
    give(lane, (struct order){.what = ORDER_CANCEL_ALL});
}

void lane_cancel_marked(struct lane *lane)
{
    give(lane, (struct order){.what = ORDER_CANCEL_MARKED});
}
