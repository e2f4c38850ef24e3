#include "spiderd/fetch/fetch.h"

#include <openssl/ssl.h>
#include <stdlib.h>

#include "base/log.h"
#include "spiderd/fetch/descriptors.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/lane.h"
#include "spiderd/fetch/mailbox.h"

/* How often the caller is woken while threads have transfers, to count the bytes that they receive. */
#define PROGRESS_PERIOD (100 * MILLISECOND)

enum {
    TRANSFERS_IN_A_SHARD = 32,
    KEPT_IN_A_SHARD = 96,
    LEAST_KEPT = 4,
    LEAST_SHARDS = 12,      /* a polite crawl has many more origins resting than transfers in flight */
    SHARD_DESCRIPTORS = 2,  /* libcurl's own */
    OTHER_DESCRIPTORS = 48, /* the store, the ring, the log, DNS, NATS, spool files */
};

struct fetch {
    struct transfers_shared shared;
    struct mailbox *ended; /* from the threads; NULL if there are none */
    struct event *rate_alarm, *progress_alarm;
    size_t connections;
    struct multi_limits limits; /* of each lane */
    size_t lane_count;
    struct lane *lanes[];
};

static void deliver(struct transfers_shared *shared, struct transfer *transfer)
{
    shared->count--;
    transfer->done(transfer->context, &transfer->response);
    transfer_free(transfer);
}

static void post(struct transfers_shared *shared, struct transfer *transfer)
{
    struct list mail;
    list_init(&mail);
    list_append(&mail, &transfer->node);
    mailbox_post(CONTAINER_OF(shared, struct fetch, shared)->ended, &mail);
}

static void deliver_all(void *shared, struct list *mail)
{
    LIST_EACH(node, mail) {
        list_remove(node);
        deliver(shared, CONTAINER_OF(node, struct transfer, node));
    }
}

struct fetch *fetch_new(struct event_base *events, size_t threads)
{
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL); /* a thread may still be closing a connection at exit */
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        log_fatal("cannot start libcurl; check its installation");
    struct fetch *fetch = mem_zalloc(sizeof *fetch + threads * sizeof(struct lane *));
    fetch->shared.trust = trust_new();
    fetch->shared.ended = threads > 1 ? post : deliver;
    fetch->ended = threads > 1 ? mailbox_new(events, deliver_all, &fetch->shared) : NULL;
    fetch->rate_alarm = events_new_alarm(events);
    fetch->progress_alarm = events_new_alarm(events);
    while (fetch->lane_count < threads)
        fetch->lanes[fetch->lane_count++] = lane_new(threads > 1 ? NULL : events, &fetch->shared);
    return fetch;
}

void fetch_free(struct fetch *fetch)
{
    fetch_cancel_all(fetch);
    for (size_t i = 0; i < fetch->lane_count; i++)
        lane_free(fetch->lanes[i]);
    if (fetch->ended)
        mailbox_free(fetch->ended);
    event_free(fetch->rate_alarm);
    event_free(fetch->progress_alarm);
    trust_free(fetch->shared.trust);
    free(fetch);
    curl_global_cleanup();
}

static size_t shards_in_a_lane(const struct fetch *fetch, size_t connections)
{
    size_t in_all = (connections + TRANSFERS_IN_A_SHARD - 1) / TRANSFERS_IN_A_SHARD;
    return (in_all + fetch->lane_count - 1) / fetch->lane_count;
}

/* At worst all the transfers are in one shard, and every shard is full of idle connections. */
static size_t descriptors_for(const struct fetch *fetch, size_t connections, struct multi_limits limits)
{
    size_t for_a_lane =
        limits.shards * (limits.kept + SHARD_DESCRIPTORS) + (fetch->ended ? LANE_DESCRIPTORS : 0);
    return connections + fetch->lane_count * for_a_lane + OTHER_DESCRIPTORS;
}

/* Where descriptors are short, idle connections are given up first, and then transfers. */
void fetch_set_limits(struct fetch *fetch, size_t connections, int64_t rate)
{
    struct multi_limits limits = {
        shards_in_a_lane(fetch, MAX(connections, LEAST_SHARDS * TRANSFERS_IN_A_SHARD)), KEPT_IN_A_SHARD};
    size_t wanted = descriptors_for(fetch, connections, limits), most = descriptors_raise_limit(wanted);
    size_t fitting = connections;
    while (limits.kept > LEAST_KEPT && descriptors_for(fetch, fitting, limits) > most)
        limits.kept--;
    while (descriptors_for(fetch, fitting, limits) > most && (fitting > 1 || limits.shards > 1)) {
        size_t needed = shards_in_a_lane(fetch, fitting);
        fitting -= limits.shards == needed;
        limits.shards = needed;
    }
    if (fitting < connections && fitting != fetch->connections)
        log_warn(
            "only %zu of %zu connections fit the limit of %zu open files; raise it to %zu with `ulimit -Hn` "
            "or systemd's LimitNOFILE",
            fitting, connections, most, wanted);
    fetch->connections = fitting;
    fetch->limits = limits;
    throttle_set_rate(&fetch->shared.throttle, rate);
    for (size_t i = 0; i < fetch->lane_count; i++)
        lane_set_limits(fetch->lanes[i], limits);
}

struct download_pool *fetch_downloads(struct fetch *fetch)
{
    return &fetch->shared.downloads;
}

struct transfer *fetch_start(struct fetch *fetch, const struct fetch_request *request,
                             void (*done)(void *context, struct fetch_response *response), void *context)
{
    struct transfer *transfer = transfer_new(request, &fetch->shared.downloads);
    transfer->done = done;
    transfer->context = context;
    transfer->lane = request->key % (uint32_t)fetch->lane_count;
    transfer->request.key /= (uint32_t)fetch->lane_count; /* or most of that lane's shards would stay empty */
    fetch->shared.count++;
    lane_add(fetch->lanes[transfer->lane], transfer);
    return transfer;
}

void fetch_cancel(struct fetch *fetch, struct transfer *transfer, uint64_t most_lost)
{
    transfer->cancel_below = most_lost + 1;
    lane_cancel_marked(fetch->lanes[transfer->lane]);
}

void fetch_flush(struct fetch *fetch)
{
    for (size_t i = 0; i < fetch->lane_count; i++)
        lane_flush(fetch->lanes[i]);
    if (fetch->ended && fetch->shared.count && !evtimer_pending(fetch->progress_alarm, NULL))
        events_set_timer(fetch->progress_alarm, clock_now() + PROGRESS_PERIOD);
}

void fetch_cancel_all(struct fetch *fetch)
{
    while (fetch->shared.count) {
        for (size_t i = 0; i < fetch->lane_count; i++)
            lane_cancel_all(fetch->lanes[i]);
        if (fetch->ended)
            mailbox_await(fetch->ended);
    }
}

size_t fetch_count(const struct fetch *fetch)
{
    return fetch->shared.count;
}

size_t fetch_connections(const struct fetch *fetch)
{
    return fetch->connections;
}

size_t fetch_connections_kept(const struct fetch *fetch)
{
    return fetch->lane_count * fetch->limits.shards * fetch->limits.kept;
}

void fetch_add_issuer(struct fetch *fetch, struct str url, struct str file)
{
    trust_add_issuer(fetch->shared.trust, url, file);
}

bool fetch_has_issuer(struct fetch *fetch, struct str url)
{
    return trust_has_issuer(fetch->shared.trust, url);
}

bool fetch_is_over_rate(struct fetch *fetch)
{
    if (!throttle_is_over(&fetch->shared.throttle))
        return false;
    events_set_timer(fetch->rate_alarm, fetch->shared.throttle.paid_at);
    return true;
}

size_t fetch_throttled(const struct fetch *fetch)
{
    return fetch->shared.throttle.held;
}

uint64_t fetch_take_received(struct fetch *fetch)
{
    return atomic_exchange(&fetch->shared.downloads.received, 0);
}
