#include "spiderd/dns.h"

#include <stdlib.h>

#include "spiderd/fetch/events.h"
#include "spiderd/fetch/resolver.h"
#include "spiderd/sched/retry.h"
#include "web/url/domain.h"

/* How long an answer is used. Its TTL is ignored, since a short one would have a long crawl look up every
 * name again and again. */
#define LIFETIME (10 * MINUTE)

struct dns {
    struct spider *spider;
    struct resolver *resolver;
};

struct lookup {
    struct dns *dns;
    struct hostname *hostname;
    struct event *retry;
    unsigned failures;
};

struct dns *dns_new(struct spider *spider)
{
    struct dns *dns = mem_zalloc(sizeof *dns);
    dns->spider = spider;
    dns->resolver = resolver_new(spider->events);
    return dns;
}

static void set_addresses(struct hostname *hostname, const struct address *addresses, size_t count)
{
    hostname->addresses = mem_resize(hostname->addresses, count, sizeof *addresses);
    memcpy(hostname->addresses, addresses, count * sizeof *addresses);
    hostname->address_count = (uint8_t)count;
    hostname->preferred %= hostname->address_count;
    hostname->state = HOSTNAME_RESOLVED;
}

static void start(struct lookup *lookup);

static void on_retry(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    start(context);
}

static bool retry_later(struct lookup *lookup)
{
    struct spider *spider = lookup->dns->spider;
    const struct options *options = conf_for_host(spider->crawl->conf, hostname_name(lookup->hostname));
    if (lookup->failures >= host_health_patience(&spider->scheduler.network, options, false))
        return false;
    if (!lookup->retry)
        lookup->retry = mem_check(evtimer_new(spider->events, on_retry, lookup));
    events_set_timer(lookup->retry, clock_now() + retry_backoff(options, lookup->failures++));
    return true;
}

static void end_lookup(struct lookup *lookup, bool may_pass)
{
    struct hostname *hostname = lookup->hostname;
    if (hostname->state != HOSTNAME_RESOLVED)
        hostname->state = HOSTNAME_UNKNOWN;
    hostname->dns_may_pass = may_pass;
    hostname->expires = clock_now() + LIFETIME;
    hostname->lookup = NULL;
    origin_wake_all(&hostname->waiters);
    hostname_release(hostname);
    if (lookup->retry)
        event_free(lookup->retry);
    free(lookup);
}

static void on_answer(void *context, const struct resolver_answer *answer)
{
    struct lookup *lookup = context;
    if (answer->count)
        set_addresses(lookup->hostname, answer->addresses, answer->count);
    if (lookup->hostname->state == HOSTNAME_RESOLVED || !answer->may_pass || !retry_later(lookup))
        end_lookup(lookup, answer->may_pass);
}

static void start(struct lookup *lookup)
{
    counters_add(lookup->dns->spider->ring, COUNTER_lookups, 1);
    resolver_look_up(lookup->dns->resolver, lookup->hostname->name, on_answer, lookup);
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
    start(hostname->lookup);
    return hostname->state != HOSTNAME_UNRESOLVED;
}

const char *dns_error_text(const struct hostname *hostname)
{
    return hostname->dns_may_pass ? "the name servers gave no answer" : "no such host";
}
