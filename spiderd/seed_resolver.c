#include "spiderd/seed_resolver.h"

#include "spiderd/dns.h"
#include "spiderd/proxy.h"
#include "spiderd/sched/origin.h"

enum { SEEDS_AT_ONCE = 512 };

struct scout {
    struct spider *spider;
    struct list waiters;
    uint32_t generation; /* of the seeds that it is going through */
    uint64_t seed;       /* the last one taken */
    bool has_more;
    size_t count, resolved;
    struct errand {
        uint32_t host;
        struct server *server;
    } errands[SEEDS_AT_ONCE];
};

struct scout *scout_new(struct spider *spider)
{
    if (!spider_options(spider)->cluster.name)
        return NULL;
    struct scout *scout = mem_zalloc(sizeof *scout);
    scout->spider = spider;
    scout->generation = spider->crawl->generation - 1;
    list_init(&scout->waiters);
    return scout;
}

static void take_seed(struct scout *scout, const struct url_entry *seed)
{
    struct spider *spider = scout->spider;
    struct host_entry host;
    if (seed->row.state != URL_ELSEWHERE || !hosts_find(spider_txn(spider), url_origin(&seed->url), &host) ||
        (host.row.flags & HOST_OPENED))
        return;
    struct str name = url_hostname(&seed->url);
    const char *proxy = proxy_for(conf_for_host(spider->crawl->conf, name), &seed->url);
    struct address fixed[DNS_MOST_FIXED];
    if (proxy && proxy_resolves_names(proxy) && !dns_fixed(name, fixed))
        return;
    struct server *server = server_hold(spider, name);
    scout->errands[scout->count++] = (struct errand){host.id, server};
    dns_resolve(spider->dns, server);
}

static void take_seeds(struct scout *scout)
{
    struct url_entry seed = {.id = scout->seed};
    for (int i = 0; i < SEEDS_AT_ONCE && scout->has_more; i++) {
        scout->has_more = urls_next_seed(spider_txn(scout->spider), &seed);
        if (scout->has_more)
            take_seed(scout, &seed);
    }
    scout->seed = seed.id;
    scout->spider->again = true;
}

/* This is stored, so that a name which later leads elsewhere opens nothing more. */
static void open_ranges(struct scout *scout)
{
    struct spider *spider = scout->spider;
    struct txn txn;
    spider_end_txn(spider);
    store_write(spider->crawl->store, &txn);
    for (const struct errand *errand = scout->errands; errand < scout->errands + scout->count; errand++) {
        struct host_entry host;
        if (errand->server->state == SERVER_RESOLVED) {
            txn.tally.opened |= address_opens(errand->server->addresses[0]);
            hosts_need(&txn, errand->host, &host);
            host.row.flags |= HOST_OPENED;
            hosts_save(&txn, &host);
        }
        server_release(spider, errand->server);
    }
    store_end(&txn);
    spider->opened |= txn.tally.opened;
    scout->count = scout->resolved = 0;
}

void scout_run(struct scout *scout)
{
    if (!scout)
        return;
    struct spider *spider = scout->spider;
    if (scout->generation != spider->crawl->generation) {
        scout->generation = spider->crawl->generation;
        scout->seed = 0;
        scout->has_more = true;
    }
    while (scout->resolved < scout->count && dns_resolve(spider->dns, scout->errands[scout->resolved].server))
        scout->resolved++;
    if (scout->resolved < scout->count || (!scout->count && !scout->has_more))
        return;
    if (scout->count)
        open_ranges(scout);
    take_seeds(scout);
    host_wake_all(&scout->waiters);
}

struct list *scout_waiters(struct scout *scout)
{
    bool is_busy =
        scout && (scout->count || scout->has_more || scout->generation != scout->spider->crawl->generation);
    return is_busy ? &scout->waiters : NULL;
}
