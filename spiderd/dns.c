#include "spiderd/dns.h"

#include <event2/dns.h>
#include <stdlib.h>

#include "spiderd/sched/host_health.h"
#include "spiderd/sched/origin.h"
#include "web/url/domain.h"

/* evdns_getaddrinfo() reads /etc/hosts and the search list, but tells no TTL. */
#define LIFETIME (10 * MINUTE)

enum { MOST_OF_A_FAMILY = 4, MOST_LOOKUPS = 1024 };

struct dns {
    struct spider *spider;
    struct evdns_base *base; /* made for the first name, so that a crawl of addresses needs no resolver */
    struct list pending;     /* lookups that wait for a place */
    unsigned in_flight;
    bool is_starting;
};

struct lookup {
    struct list node;
    struct dns *dns;
    struct server *server;
    struct event *retry;
    unsigned failures;
};

struct dns *dns_new(struct spider *spider)
{
    struct dns *dns = mem_zalloc(sizeof *dns);
    dns->spider = spider;
    list_init(&dns->pending);
    return dns;
}

static void say_nothing(int is_warning, const char *message)
{
    (void)is_warning, (void)message; /* a name server's trouble shows on the URLs that it fails */
}

static struct evdns_base *base_of(struct dns *dns)
{
    if (dns->base)
        return dns->base;
    evdns_set_log_fn(say_nothing);
    dns->base = mem_check(evdns_base_new(dns->spider->events, 0));
    /* A slow name must not queue the others behind it, nor make a good server look dead. */
    evdns_base_set_option(dns->base, "max-inflight", "4096");
    evdns_base_set_option(dns->base, "max-timeouts", "255");
    evdns_base_set_option(dns->base, "randomize-case", "0");
    evdns_base_set_option(dns->base, "so-rcvbuf", "4194304");
    evdns_base_set_option(dns->base, "getaddrinfo-allow-skew", "0.5");
    evdns_base_set_option(dns->base, "timeout", "3");
    evdns_base_resolv_conf_parse(dns->base, DNS_OPTIONS_ALL, "/etc/resolv.conf");
    return dns->base;
}

static void set_addresses(struct server *server, const struct address *addresses, size_t count)
{
    server->addresses = mem_resize(server->addresses, count, sizeof *addresses);
    memcpy(server->addresses, addresses, count * sizeof *addresses);
    server->address_count = (uint8_t)count;
    server->preferred %= server->address_count;
    server->state = SERVER_RESOLVED;
}

/* IPv4 first: where IPv6 is broken, it more often hangs than fails. */
static void take_answer(struct server *server, const struct evutil_addrinfo *answer)
{
    struct address addresses[2 * MOST_OF_A_FAMILY];
    size_t count = 0;
    for (const int *family = (const int[]){AF_INET, AF_INET6, 0}; *family; family++) {
        size_t most = count + MOST_OF_A_FAMILY;
        for (const struct evutil_addrinfo *one = answer; one && count < most; one = one->ai_next)
            count += one->ai_family == *family && address_from_sockaddr(one->ai_addr, &addresses[count]);
    }
    if (count)
        set_addresses(server, addresses, count);
}

static void start_pending(struct dns *dns);

static void on_retry(evutil_socket_t fd, short what, void *context)
{
    struct lookup *lookup = context;
    (void)fd, (void)what;
    list_append(&lookup->dns->pending, &lookup->node);
    start_pending(lookup->dns);
}

static bool retry_later(struct lookup *lookup, int error)
{
    struct spider *spider = lookup->dns->spider;
    const struct options *options = conf_for_host(spider->crawl->conf, server_name(lookup->server));
    bool may_pass = error != EVUTIL_EAI_NONAME && error != EVUTIL_EAI_NODATA;
    if (!may_pass || lookup->failures >= outage_patience(spider, options, false))
        return false;
    if (!lookup->retry)
        lookup->retry = mem_check(evtimer_new(spider->events, on_retry, lookup));
    spider_set_timer(lookup->retry, clock_now() + outage_backoff(options, lookup->failures++));
    return true;
}

static void end_lookup(struct lookup *lookup, int error)
{
    struct server *server = lookup->server;
    if (server->state != SERVER_RESOLVED)
        server->state = SERVER_UNKNOWN;
    server->dns_error = error;
    server->expires = clock_now() + LIFETIME;
    server->lookup = NULL;
    host_wake_all(&server->waiters);
    server_release(lookup->dns->spider, server);
    if (lookup->retry)
        event_free(lookup->retry);
    free(lookup);
}

static void on_answer(int error, struct evutil_addrinfo *answer, void *context)
{
    struct lookup *lookup = context;
    struct dns *dns = lookup->dns;
    dns->in_flight--;
    if (answer) {
        take_answer(lookup->server, answer);
        evutil_freeaddrinfo(answer);
    }
    if (lookup->server->state == SERVER_RESOLVED || !retry_later(lookup, error))
        end_lookup(lookup, error);
    start_pending(dns);
}

static void start_pending(struct dns *dns)
{
    if (dns->is_starting) /* an answer from /etc/hosts comes before the call returns */
        return;
    dns->is_starting = true;
    while (dns->in_flight < MOST_LOOKUPS && !list_is_empty(&dns->pending)) {
        struct lookup *lookup = CONTAINER_OF(dns->pending.next, struct lookup, node);
        list_remove(&lookup->node);
        dns->in_flight++;
        counters_add(dns->spider->ring, COUNTER_lookups, 1);
        evdns_getaddrinfo(base_of(dns), lookup->server->name, NULL,
                          &(struct evutil_addrinfo){.ai_socktype = SOCK_STREAM}, on_answer, lookup);
    }
    dns->is_starting = false;
}

size_t dns_fixed(struct str name, struct address addresses[DNS_MOST_FIXED])
{
    if (!site_within(name, STR("localhost")))
        return address_parse(name, &addresses[0]);
    address_parse(STR("127.0.0.1"), &addresses[0]);
    address_parse(STR("::1"), &addresses[1]);
    return 2;
}

bool dns_resolve(struct dns *dns, struct server *server)
{
    struct address fixed[DNS_MOST_FIXED];
    if (server->lookup || (server->expires && clock_now() < server->expires))
        return server->state != SERVER_UNRESOLVED;
    size_t count = dns_fixed(server_name(server), fixed);
    if (count) {
        set_addresses(server, fixed, count);
        server->expires = UNLIMITED;
        return true;
    }
    if (server->state == SERVER_UNKNOWN)
        server->state = SERVER_UNRESOLVED;
    server->lookup = mem_alloc(sizeof *server->lookup);
    *server->lookup = (struct lookup){.dns = dns, .server = server};
    server->holders++;
    list_init(&server->lookup->node);
    list_append(&dns->pending, &server->lookup->node);
    start_pending(dns);
    return server->state != SERVER_UNRESOLVED;
}

const char *dns_error_text(const struct server *server)
{
    bool is_unknown = !server->dns_error || server->dns_error == EVUTIL_EAI_NONAME ||
                      server->dns_error == EVUTIL_EAI_NODATA;
    return is_unknown ? "no such host" : "the name servers gave no answer";
}
