#include "spiderd/seed_resolver.h"

#include "spiderd/dns.h"
#include "spiderd/proxy.h"
#include "spiderd/publish.h"
#include "store/origins.h"

enum { SEEDS_AT_ONCE = 512 };

struct seed_resolver {
    struct spider *spider;
    struct list waiters;
    uint32_t generation; /* of the seeds that it is going through */
    uint64_t seed;       /* the last one taken */
    bool has_more;
    size_t count, resolved;
    struct foreign_seed {
        uint64_t id;
        struct hostname *hostname;
    } batch[SEEDS_AT_ONCE];
};

struct seed_resolver *seed_resolver_new(struct spider *spider)
{
    if (!spider_options(spider)->cluster.name)
        return NULL;
    struct seed_resolver *seed_resolver = mem_zalloc(sizeof *seed_resolver);
    seed_resolver->spider = spider;
    seed_resolver->generation = spider->crawl->generation - 1;
    list_init(&seed_resolver->waiters);
    return seed_resolver;
}

static void take_seed(struct seed_resolver *seed_resolver, const struct url_entry *seed)
{
    struct spider *spider = seed_resolver->spider;
    struct origin_entry origin;
    if (seed->row.state != URL_ELSEWHERE ||
        !origins_find(spider_txn(spider), url_origin(&seed->url), &origin) ||
        (origin.row.flags & ORIGIN_OPENED))
        return;
    struct str name = url_hostname(&seed->url);
    const char *proxy = proxy_for(conf_for_host(spider->crawl->conf, name), &seed->url);
    struct address fixed[DNS_MOST_FIXED];
    if (proxy && proxy_resolves_names(proxy) && !dns_fixed(name, fixed))
        return;
    struct hostname *hostname = hostname_hold(&spider->scheduler.origins.hostnames, name);
    seed_resolver->batch[seed_resolver->count++] = (struct foreign_seed){seed->id, hostname};
    dns_resolve(spider->dns, hostname);
}

static void take_seeds(struct seed_resolver *seed_resolver)
{
    struct url_entry seed = {.id = seed_resolver->seed};
    for (int i = 0; i < SEEDS_AT_ONCE && seed_resolver->has_more; i++) {
        seed_resolver->has_more = urls_next_seed(spider_txn(seed_resolver->spider), &seed);
        if (seed_resolver->has_more)
            take_seed(seed_resolver, &seed);
    }
    seed_resolver->seed = seed.id;
    seed_resolver->spider->again = true;
}

/* The writer stores that the seed has opened its range. If its name leads elsewhere later, it opens no other.
 */
static void open_range(struct spider *spider, const struct foreign_seed *foreign)
{
    struct url_entry seed;
    urls_need(spider_txn(spider), foreign->id, &seed);
    spider->opened |= address_opens(foreign->hostname->addresses[0]);
    struct record record = {.report = {.url = seed.id, .kind = REPORT_SEED_RESOLVED}, .url = seed.url.text};
    publish_add(spider->publish, &record, NULL);
}

static void open_ranges(struct seed_resolver *seed_resolver)
{
    for (const struct foreign_seed *foreign = seed_resolver->batch;
         foreign < seed_resolver->batch + seed_resolver->count; foreign++) {
        if (foreign->hostname->state == HOSTNAME_RESOLVED)
            open_range(seed_resolver->spider, foreign);
        hostname_release(foreign->hostname);
    }
    seed_resolver->count = seed_resolver->resolved = 0;
}

void seed_resolver_run(struct seed_resolver *seed_resolver)
{
    if (!seed_resolver)
        return;
    struct spider *spider = seed_resolver->spider;
    if (seed_resolver->generation != spider->crawl->generation) {
        seed_resolver->generation = spider->crawl->generation;
        seed_resolver->seed = 0;
        seed_resolver->has_more = true;
    }
    while (seed_resolver->resolved < seed_resolver->count &&
           dns_resolve(spider->dns, seed_resolver->batch[seed_resolver->resolved].hostname))
        seed_resolver->resolved++;
    if (seed_resolver->resolved < seed_resolver->count || (!seed_resolver->count && !seed_resolver->has_more))
        return;
    if (publish_count(spider->publish))
        return; /* the ring is full */
    if (seed_resolver->count)
        open_ranges(seed_resolver);
    take_seeds(seed_resolver);
    origin_wake_all(&seed_resolver->waiters);
}

struct list *seed_resolver_waiters(struct seed_resolver *seed_resolver)
{
    bool is_busy = seed_resolver && (seed_resolver->count || seed_resolver->has_more ||
                                     seed_resolver->generation != seed_resolver->spider->crawl->generation);
    return is_busy ? &seed_resolver->waiters : NULL;
}
