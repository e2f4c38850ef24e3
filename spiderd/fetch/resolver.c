#include "spiderd/fetch/resolver.h"

#include <ares.h>
#include <resolv.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/list.h"
#include "base/log.h"
#include "spiderd/fetch/descriptors.h"
#include "spiderd/fetch/events.h"

/* How often c-ares looks for time-outs. Asking it for the next one would walk all its queries each time. */
#define TICK (100 * MILLISECOND)

enum { MOST_LOOKUPS = 1024, RECEIVE_BUFFER = 4 * MIB };

struct resolver {
    struct event_base *events;
    ares_channel channel;
    struct stat settings; /* of resolv.conf, when the channel was made */
    struct list waiting;  /* lookups that have not been given to the channel */
    struct list asked;    /* those that have, the oldest first, until they are answered or overdue */
    struct list sockets;
    size_t in_flight; /* lookups that are not yet answered */
    size_t queries;   /* that the channel has yet to call back for */
    int64_t patience; /* after which a lookup is overdue */
    struct event *starter, *ticker;
};

struct lookup {
    struct list node;
    struct resolver *resolver;
    const char *name;
    void (*done)(void *context, const struct resolver_answer *answer);
    void *context;
    int64_t asked_at;
    unsigned queries;
    bool is_answered;
};

struct socket {
    struct list node;
    struct event *event;
};

static void on_socket(evutil_socket_t fd, short what, void *context)
{
    const struct resolver *resolver = context;
    ares_process_fd(resolver->channel, what & EV_READ ? fd : ARES_SOCKET_BAD,
                    what & EV_WRITE ? fd : ARES_SOCKET_BAD);
}

static void watch_socket(void *context, ares_socket_t fd, int reads, int writes)
{
    struct resolver *resolver = context;
    LIST_EACH(node, &resolver->sockets) {
        struct socket *socket = CONTAINER_OF(node, struct socket, node);
        if (event_get_fd(socket->event) == fd) {
            event_free(socket->event);
            list_remove(node);
            free(socket);
        }
    }
    if (!reads && !writes)
        return;
    struct socket *socket = mem_alloc(sizeof *socket);
    short what = (short)(EV_PERSIST | (reads ? EV_READ : 0) | (writes ? EV_WRITE : 0));
    socket->event = mem_check(event_new(resolver->events, fd, what, on_socket, resolver));
    event_add(socket->event, NULL);
    list_init(&socket->node);
    list_append(&resolver->sockets, &socket->node);
}

/* glibc waits `timeout` for each of `attempts` rounds of the name servers. c-ares doubles its wait in each
 * round, so with a third of that and one round more it is as patient, and passes a dead server sooner. */
static void open_channel(struct resolver *resolver)
{
    struct __res_state glibc = {0};
    int status = res_ninit(&glibc) == 0 ? ares_library_init(ARES_LIB_INIT_ALL) : ARES_EFILE;
    struct ares_options options = {.timeout = MAX(glibc.retrans, 1) * 1000 / 3,
                                   .tries = glibc.retry + 1,
                                   .socket_receive_buffer_size = RECEIVE_BUFFER,
                                   .sock_state_cb = watch_socket,
                                   .sock_state_cb_data = resolver};
    if (status == ARES_SUCCESS)
        status = ares_init_options(&resolver->channel, &options,
                                   ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_RCVBUF |
                                       ARES_OPT_SOCK_STATE_CB);
    if (status != ARES_SUCCESS)
        log_fatal("cannot look up names: %s; check %s", ares_strerror(status), _PATH_RESCONF);
    resolver->patience = options.timeout * MILLISECOND * 3 / 2; /* one lost packet has been made up for */
    res_nclose(&glibc);
}

/* The lookups in flight go back to `waiting`, and begin again with the new settings. */
static void follow_settings(struct resolver *resolver)
{
    struct stat now = {0};
    const struct stat *before = &resolver->settings;
    stat(_PATH_RESCONF, &now);
    if (resolver->channel && now.st_ino == before->st_ino && now.st_size == before->st_size &&
        now.st_ctim.tv_sec == before->st_ctim.tv_sec && now.st_ctim.tv_nsec == before->st_ctim.tv_nsec)
        return;
    if (resolver->channel)
        ares_destroy(resolver->channel);
    resolver->settings = now;
    open_channel(resolver);
}

static void take_family(struct resolver_answer *answer, const struct ares_addrinfo *found, int family)
{
    size_t most = answer->count + RESOLVER_MOST_OF_A_FAMILY;
    for (const struct ares_addrinfo_node *one = found->nodes; one && answer->count < most; one = one->ai_next)
        if (one->ai_family == family)
            answer->count += address_from_sockaddr(one->ai_addr, &answer->addresses[answer->count]);
}

static void end_lookup(struct lookup *lookup, int status, const struct resolver_answer *answer)
{
    struct resolver *resolver = lookup->resolver;
    resolver->in_flight--;
    list_remove(&lookup->node);
    if (status == ARES_EDESTRUCTION) {
        list_prepend(&resolver->waiting, &lookup->node);
        return;
    }
    if (answer->may_pass)
        descriptors_require();
    if (!list_is_empty(&resolver->waiting))
        event_active(resolver->starter, 0, 0);
    lookup->is_answered = true;
    lookup->done(lookup->context, answer);
}

/* Only the query for both families can say that a name has no address. */
static void end_query(struct lookup *lookup, int status, struct ares_addrinfo *found, bool is_for_both)
{
    struct resolver_answer answer = {.may_pass = status != ARES_SUCCESS && status != ARES_ENOTFOUND &&
                                                 status != ARES_ENODATA && status != ARES_EBADNAME};
    if (found) {
        take_family(&answer, found, AF_INET);
        take_family(&answer, found, AF_INET6);
        ares_freeaddrinfo(found);
    }
    if (!lookup->is_answered && (answer.count || is_for_both))
        end_lookup(lookup, status, &answer);
    lookup->resolver->queries--;
    if (!--lookup->queries && lookup->is_answered)
        free(lookup);
}

static void on_both(void *lookup, int status, int timeouts, struct ares_addrinfo *found)
{
    (void)timeouts;
    end_query(lookup, status, found, true);
}

static void on_ipv4(void *lookup, int status, int timeouts, struct ares_addrinfo *found)
{
    (void)timeouts;
    end_query(lookup, status, found, false);
}

/* The lookup may have been freed by the time that this returns. */
static void ask(struct lookup *lookup, int family)
{
    lookup->queries++;
    lookup->resolver->queries++;
    ares_getaddrinfo(lookup->resolver->channel, lookup->name, NULL,
                     &(struct ares_addrinfo_hints){.ai_flags = ARES_AI_NOSORT, .ai_family = family},
                     family == AF_INET ? on_ipv4 : on_both, lookup);
}

static void on_start(evutil_socket_t fd, short what, void *context)
{
    struct resolver *resolver = context;
    (void)fd, (void)what;
    follow_settings(resolver);
    while (resolver->in_flight < MOST_LOOKUPS && !list_is_empty(&resolver->waiting)) {
        struct lookup *lookup = CONTAINER_OF(resolver->waiting.next, struct lookup, node);
        list_append(&resolver->asked, &lookup->node);
        lookup->asked_at = clock_now();
        resolver->in_flight++;
        ask(lookup, AF_UNSPEC);
    }
    if (resolver->queries && !evtimer_pending(resolver->ticker, NULL))
        events_set_timer(resolver->ticker, clock_now() + TICK);
}

/* Some name servers drop queries for IPv6 addresses, and c-ares keeps the IPv4 ones back until it has given
 * up on those. So an overdue lookup also asks for IPv4 alone. */
static void hasten_overdue(struct resolver *resolver)
{
    while (!list_is_empty(&resolver->asked)) {
        struct lookup *lookup = CONTAINER_OF(resolver->asked.next, struct lookup, node);
        if (clock_now() < lookup->asked_at + resolver->patience)
            return;
        list_remove(&lookup->node);
        ask(lookup, AF_INET);
    }
}

static void on_tick(evutil_socket_t fd, short what, void *context)
{
    struct resolver *resolver = context;
    ares_process_fd(resolver->channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
    hasten_overdue(resolver);
    on_start(fd, what, context);
}

struct resolver *resolver_new(struct event_base *events)
{
    struct resolver *resolver = mem_zalloc(sizeof *resolver);
    resolver->events = events;
    resolver->starter = mem_check(evtimer_new(events, on_start, resolver));
    resolver->ticker = mem_check(evtimer_new(events, on_tick, resolver));
    list_init(&resolver->waiting);
    list_init(&resolver->asked);
    list_init(&resolver->sockets);
    return resolver;
}

void resolver_look_up(struct resolver *resolver, const char *name,
                      void (*done)(void *context, const struct resolver_answer *answer), void *context)
{
    struct lookup *lookup = mem_alloc(sizeof *lookup);
    *lookup = (struct lookup){.resolver = resolver, .name = name, .done = done, .context = context};
    list_init(&lookup->node);
    list_append(&resolver->waiting, &lookup->node);
    event_active(resolver->starter, 0, 0);
}
