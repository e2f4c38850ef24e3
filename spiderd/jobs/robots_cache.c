#include "spiderd/jobs/robots_cache.h"

#include <stdlib.h>

#include "archive/reader.h"
#include "spiderd/origin_cache.h"

#define LIFETIME DAY
#define LIFETIME_IN_TROUBLE HOUR

enum { MOST_BYTES = 32 * MIB };

struct robots_cache {
    struct list by_use;
    size_t bytes;
    struct reader reader;
};

struct robots_cache *robots_cache_new(void)
{
    struct robots_cache *cache = mem_zalloc(sizeof *cache);
    list_init(&cache->by_use);
    return cache;
}

static struct robots_cache *cache_of(const struct origin *origin)
{
    return origin_cached(origin)->spider->robots_cache;
}

static uint64_t agent_of(const struct origin *origin)
{
    return hash_64(str_of(origin_options(origin)->user_agent), 0);
}

/* Whether or not they have expired. */
static struct rules *rules_for_agent(const struct origin *origin)
{
    struct rules *rules = origin_cached(origin)->of_kind[JOB_robots];
    return rules && rules->agent == agent_of(origin) ? rules : NULL;
}

void robots_cache_forget(struct origin *origin)
{
    struct rules *rules = origin_cached(origin)->of_kind[JOB_robots];
    if (!rules)
        return;
    cache_of(origin)->bytes -= robots_size(rules->robots);
    list_remove(&rules->node);
    free(rules->robots);
    free(rules);
    origin_cached(origin)->of_kind[JOB_robots] = NULL;
}

/* Parses the page that the cache's reader has open. By RFC 9309, any status but a 2xx means no rules. */
static const struct rules *keep(struct origin *origin, int status, int64_t lifetime)
{
    struct robots_cache *cache = cache_of(origin);
    robots_cache_forget(origin);
    while (cache->bytes > MOST_BYTES)
        robots_cache_forget(CONTAINER_OF(cache->by_use.next, struct rules, node)->origin);
    cache->reader.max_size = ROBOTS_MAX_SIZE + 1;
    struct str text = status / 100 == 2 ? reader_body(&cache->reader) : STR("");
    struct rules *rules = mem_alloc(sizeof *rules);
    *rules = (struct rules){robots_new(text, str_of(origin_options(origin)->user_agent)), status,
                            .origin = origin, .expires = clock_now() + lifetime, .agent = agent_of(origin)};
    list_init(&rules->node);
    list_append(&cache->by_use, &rules->node);
    cache->bytes += robots_size(rules->robots);
    origin_cached(origin)->of_kind[JOB_robots] = rules;
    origin->crawl_delay = robots_crawl_delay(rules->robots);
    origin->hostname->crawl_delay = MAX(origin->hostname->crawl_delay, origin->crawl_delay);
    return rules;
}

const struct rules *robots_cache_get(struct origin *origin)
{
    struct rules *rules = rules_for_agent(origin);
    if (!rules || clock_now() >= rules->expires)
        return NULL;
    list_append(&cache_of(origin)->by_use, &rules->node);
    return rules;
}

const struct rules *robots_cache_load(struct origin *origin, struct txn *txn, const struct url_row *row)
{
    struct page latest;
    if (row->state != URL_FETCHED || row->due == DUE_FETCH || row->status >= 500 ||
        !pages_get(txn, row->latest, &latest))
        return NULL;
    int64_t age = clock_wall() - latest.row.time;
    if (age < 0 || age >= LIFETIME ||
        !reader_open_fetch(&cache_of(origin)->reader, NULL, txn, row->page, READER_BODY))
        return NULL;
    return keep(origin, row->status, LIFETIME - age);
}

void robots_cache_learn(struct origin *origin, int status, struct str head, struct str body)
{
    struct buf url = {0};
    struct page page = {.url = url_of_robots(&url, str_of(origin->name)).text, .head = head};
    reader_open_fresh(&cache_of(origin)->reader, &page, body);
    keep(origin, status, status >= 500 ? LIFETIME_IN_TROUBLE : LIFETIME);
    buf_free(&url);
}

bool robots_cache_extend(struct origin *origin)
{
    struct rules *rules = rules_for_agent(origin);
    if (rules)
        rules->expires = clock_now() + LIFETIME_IN_TROUBLE;
    return rules != NULL;
}
