#include "spiderd/fetch/fetch.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "base/log.h"
#include "spiderd/fetch/events.h"
#include "spiderd/fetch/transfer.h"

enum { OTHER_DESCRIPTORS = 48 }; /* the store, the ring, the log, DNS, spool files */

struct fetch {
    struct transfers *transfers;
    struct throttle throttle;
    struct download_pool downloads;
    struct event *alarm;
    size_t count, connections;
};

static void deliver(void *context, struct transfer *transfer)
{
    struct fetch *fetch = context;
    fetch->count--;
    transfer->done(transfer->context, &transfer->response);
    transfer_free(transfer);
}

struct fetch *fetch_new(struct event_base *events)
{
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        log_fatal("cannot start libcurl; check its installation");
    struct fetch *fetch = mem_zalloc(sizeof *fetch);
    fetch->alarm = events_new_alarm(events);
    fetch->transfers = transfers_new(events, &fetch->throttle, deliver, fetch);
    return fetch;
}

void fetch_free(struct fetch *fetch)
{
    fetch_cancel_all(fetch);
    transfers_free(fetch->transfers);
    event_free(fetch->alarm);
    free(fetch);
    curl_global_cleanup();
}

/* Raises the limit towards `wanted`, and returns what it is then. */
static size_t raise_descriptor_limit(size_t wanted)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_max < wanted && setrlimit(RLIMIT_NOFILE, &(struct rlimit){wanted, wanted}) == 0)
        return wanted;
    limit.rlim_cur = MAX(limit.rlim_cur, MIN(wanted, limit.rlim_max));
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_cur;
}

static size_t descriptors_for(size_t connections, size_t kept)
{
    return multi_descriptors(connections, kept) + OTHER_DESCRIPTORS;
}

void fetch_set_limits(struct fetch *fetch, size_t connections, int64_t rate)
{
    size_t wanted = descriptors_for(connections, MULTI_KEPT), limit = raise_descriptor_limit(wanted);
    size_t fitting = connections, kept = MULTI_KEPT;
    while (kept > 4 && descriptors_for(fitting, kept) > limit)
        kept--;
    while (fitting > 1 && descriptors_for(fitting, kept) > limit)
        fitting--;
    if (fitting < connections && fitting != fetch->connections)
        log_warn(
            "only %zu of %zu connections fit the limit of %zu open files; raise it to %zu with `ulimit -Hn` "
            "or systemd's LimitNOFILE",
            fitting, connections, limit, wanted);
    fetch->connections = fitting;
    throttle_set_rate(&fetch->throttle, rate);
    multi_set_limits(fetch->transfers->multi, fitting, kept);
}

struct download_pool *fetch_downloads(struct fetch *fetch)
{
    return &fetch->downloads;
}

void fetch_start(struct fetch *fetch, const struct fetch_request *request,
                 void (*done)(void *context, struct fetch_response *response), void *context)
{
    struct transfer *transfer = transfer_new(request, &fetch->downloads);
    transfer->done = done;
    transfer->context = context;
    fetch->count++;
    transfer_begin(fetch->transfers, transfer);
}

void fetch_flush(struct fetch *fetch)
{
    multi_start_added(fetch->transfers->multi);
}

void fetch_cancel_all(struct fetch *fetch)
{
    transfers_cancel(fetch->transfers);
}

size_t fetch_count(const struct fetch *fetch)
{
    return fetch->count;
}

size_t fetch_connections(const struct fetch *fetch)
{
    return fetch->connections;
}

bool fetch_is_over_rate(struct fetch *fetch)
{
    if (!throttle_is_over(&fetch->throttle))
        return false;
    events_set_timer(fetch->alarm, fetch->throttle.paid_at);
    return true;
}

size_t fetch_throttled(const struct fetch *fetch)
{
    return fetch->throttle.held;
}

uint64_t fetch_take_received(struct fetch *fetch)
{
    return atomic_exchange(&fetch->downloads.received, 0);
}
