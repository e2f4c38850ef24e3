#include "spiderd/jobs/robots_cache.h"

#include <stdlib.h>

#include "archive/body.h"

#define LIFETIME DAY
#define LIFETIME_IN_TROUBLE HOUR

enum { MOST_BYTES = 32 * MIB };

struct robots_cache {
    struct list by_use;
    size_t bytes;
    struct body body;
};

struct robots_cache *robots_cache_new(void)
{
    struct robots_cache *robots_cache = mem_zalloc(sizeof *robots_cache);
    list_init(&robots_cache->by_use);
    return robots_cache;
}

static uint64_t agent_of(const struct origin *origin)
{
    return hash_64(str_of(origin_options(origin)->user_agent), 0);
}

void robots_cache_forget(struct origin *origin)
{
    if (!origin->rules)
        return;
    origin->spider->robots_cache->bytes -= robots_size(origin->rules->robots);
    list_remove(&origin->rules->node);
    free(origin->rules->robots);
    free(origin->rules);
    origin->rules = NULL;
}

/* RFC 9309: anything but a 2xx, such as a 4xx or an endless redirect, is no rules at all. */
static void keep(struct origin *origin, int status, struct str text, int64_t lifetime)
{
    struct robots_cache *robots_cache = origin->spider->robots_cache;
    robots_cache_forget(origin);
    while (robots_cache->bytes > MOST_BYTES)
        robots_cache_forget(CONTAINER_OF(robots_cache->by_use.next, struct rules, node)->origin);
    struct rules *rules = origin->rules = mem_alloc(sizeof *rules);
    *rules = (struct rules){
        robots_new(status / 100 == 2 ? text : STR(""), str_of(origin_options(origin)->user_agent)), status,
        .origin = origin, .expires = clock_now() + lifetime, .agent = agent_of(origin)};
    list_init(&rules->node);
    list_append(&robots_cache->by_use, &rules->node);
    robots_cache->bytes += robots_size(rules->robots);
    origin->hostname->crawl_delay = MAX(origin->hostname->crawl_delay, robots_crawl_delay(rules->robots));
}

static void fetch(struct origin *origin, const struct url_entry *entry)
{
    origin->robots_seq = entry->row.seq;
    origin->awaits_rules = true;
    origin_keep(job_of_entry(origin, JOB_ROBOTS, entry));
}

static bool load(struct origin *origin, struct txn *txn, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    if (row->state != URL_FETCHED || row->due == DUE_FETCH || row->status >= 500)
        return false;
    struct page page;
    pages_need(txn, row->latest, &page);
    int64_t age = clock_wall() - page.row.time;
    if (age < 0 || age >= LIFETIME)
        return false;
    struct body *body = &origin->spider->robots_cache->body;
    body_load(body, txn, row->page);
    keep(origin, row->status, body_decoded(body, ROBOTS_MAX_SIZE + 1), LIFETIME - age);
    return true;
}

static void load_or_fetch(struct origin *origin)
{
    struct txn *txn = spider_txn(origin->spider);
    struct origin_entry stored;
    struct url_entry entry = {0};
    origins_need(txn, origin->id, &stored);
    if (stored.row.robots) {
        urls_need(txn, stored.row.robots, &entry);
        if (!load(origin, txn, &entry))
            fetch(origin, &entry);
        return;
    }
    /* `robots` has only just been set to obey, and the rescan has not come to this host. */
    struct buf url = {0};
    entry.url = url_of_robots(&url, str_of(origin->name));
    fetch(origin, &entry);
    buf_free(&url);
}

const struct rules *robots_cache_get(struct origin *origin)
{
    if (!origin->rules || clock_now() >= origin->rules->expires || origin->rules->agent != agent_of(origin))
        load_or_fetch(origin);
    if (origin->awaits_rules)
        return NULL;
    list_append(&origin->spider->robots_cache->by_use, &origin->rules->node);
    return origin->rules;
}

void robots_cache_take_entry(struct origin *origin, const struct url_entry *entry)
{
    if (entry->row.seq != origin->robots_seq)
        fetch(origin, entry);
}

static void end_wait(struct origin *origin)
{
    origin->awaits_rules = false;
    origin_wake(origin);
}

void robots_cache_learn(struct origin *owner, int status, struct str head, struct str body)
{
    bool over;
    struct str text = body_decode(&owner->spider->robots_cache->body, head, body, ROBOTS_MAX_SIZE + 1, &over);
    keep(owner, status, text, status >= 500 ? LIFETIME_IN_TROUBLE : LIFETIME);
    end_wait(owner);
}

bool robots_cache_miss(struct origin *owner)
{
    bool has_older = owner->rules && owner->rules->agent == agent_of(owner);
    if (has_older)
        owner->rules->expires = clock_now() + LIFETIME_IN_TROUBLE;
    end_wait(owner);
    return has_older;
}

int64_t robots_cache_crawl_delay(const struct origin *origin)
{
    /* A stand-in has no rules of its own. */
    int64_t delay = origin->rules ? robots_crawl_delay(origin->rules->robots)
                    : origin->id  ? 0
                                  : origin->hostname->crawl_delay;
    return delay && origin_options(origin)->robots == ROBOTS_OBEY ? delay : 0;
}
