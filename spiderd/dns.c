#include "spiderd/dns.h"

#include <event2/dns.h>
#include <stdlib.h>

#include "spiderd/fetch/events.h"
#include "spiderd/sched/retry.h"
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
    struct hostname *hostname;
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

static void set_addresses(struct hostname *hostname, const struct address *addresses, size_t count)
{
    hostname->addresses = mem_resize(hostname->addresses, count, sizeof *addresses);
    memcpy(hostname->addresses, addresses, count * sizeof *addresses);
    hostname->address_count = (uint8_t)count;
    hostname->preferred %= hostname->address_count;
    hostname->state = HOSTNAME_RESOLVED;
}

/* IPv4 first: where IPv6 is broken, it more often hangs than fails. */
static void take_answer(struct hostname *hostname, const struct evutil_addrinfo *answer)
{
    struct address addresses[2 * MOST_OF_A_FAMILY];
    size_t count = 0;
    for (const int *family = (const int[]){AF_INET, AF_INET6, 0}; *family; family++) {
        size_t most = count + MOST_OF_A_FAMILY;
        for (const struct evutil_addrinfo *one = answer; one && count < most; one = one->ai_next)
            count += one->ai_family == *family && address_from_sockaddr(one->ai_addr, &addresses[count]);
    }
    if (count)
        set_addresses(hostname, addresses, count);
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
    const struct options *options = conf_for_host(spider->crawl->conf, hostname_name(lookup->hostname));
    bool may_pass = error != EVUTIL_EAI_NONAME && error != EVUTIL_EAI_NODATA;
    if (!may_pass || lookup->failures >= host_health_patience(&spider->scheduler.network, options, false))
        return false;
    if (!lookup->retry)
        lookup->retry = mem_check(evtimer_new(spider->events, on_retry, lookup));
    events_set_timer(lookup->retry, clock_now() + retry_backoff(options, lookup->failures++));
    return true;
}

static void end_lookup(struct lookup *lookup, int error)
{
    struct hostname *hostname = lookup->hostname;
    if (hostname->state != HOSTNAME_RESOLVED)
        hostname->state = HOSTNAME_UNKNOWN;
    hostname->dns_error = error;
    hostname->expires = clock_now() + LIFETIME;
    hostname->lookup = NULL;
    origin_wake_all(&hostname->waiters);
    hostname_release(hostname);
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
        take_answer(lookup->hostname, answer);
        evutil_freeaddrinfo(answer);
    }
    if (lookup->hostname->state == HOSTNAME_RESOLVED || !retry_later(lookup, error))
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
        evdns_getaddrinfo(base_of(dns), lookup->hostname->name, NULL,
                          &(struct evutil_addrinfo){.ai_socktype = SOCK_STREAM}, on_answer, lookup);
    }
    dns->is_starting = false;
}

size_t dns_fixed(struct str name, struct address addresses[DNS_MOST_FIXED])
{
    if (!domain_within(name, STR("localhost")))
        return address_parse(name, &addresses[0]);
    address_parse(STR("127.0.0.1"), &addresses[0]);
    address_parse(STR("::1"), &addresses[1]);
    return 2;
}

bool dns_resolve(struct dns *dns, struct hostname *hostname)
{
    struct address fixed[DNS_MOST_FIXED];
    if (hostname->lookup || (hostname->expires && clock_now() < hostname->expires))
        return hostname->state != HOSTNAME_UNRESOLVED;
    size_t count = dns_fixed(hostname_name(hostname), fixed);
    if (count) {
        set_addresses(hostname, fixed, count);
        hostname->expires = UNLIMITED;
        return true;
    }
    if (hostname->state == HOSTNAME_UNKNOWN)
        hostname->state = HOSTNAME_UNRESOLVED;
    hostname->lookup = mem_alloc(sizeof *hostname->lookup);
    *hostname->lookup = (struct lookup){.dns = dns, .hostname = hostname};
    hostname->holders++;
    list_init(&hostname->lookup->node);
    list_append(&dns->pending, &hostname->lookup->node);
    start_pending(dns);
    return hostname->state != HOSTNAME_UNRESOLVED;
}

const char *dns_error_text(const struct hostname *hostname)
{
    bool is_unknown = !hostname->dns_error || hostname->dns_error == EVUTIL_EAI_NONAME ||
                      hostname->dns_error == EVUTIL_EAI_NODATA;
    return is_unknown ? "no such host" : "the name servers gave no answer";
}
