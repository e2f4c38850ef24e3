#include "spiderd/jobs/robots_cache.h"

#include <stdlib.h>

#include "archive/body.h"

#define LIFETIME DAY
#define LIFETIME_IN_TROUBLE HOUR

enum { MOST_BYTES = 32 * MIB };

struct rulebook {
    struct list by_use;
    size_t bytes;
    struct body body;
};

struct rulebook *rulebook_new(void)
{
    struct rulebook *rulebook = mem_zalloc(sizeof *rulebook);
    list_init(&rulebook->by_use);
    return rulebook;
}

static uint64_t agent_of(const struct host *host)
{
    return hash_64(str_of(host_options(host)->user_agent), 0);
}

void rulebook_forget(struct host *host)
{
    if (!host->rules)
        return;
    host->spider->rulebook->bytes -= robots_size(host->rules->robots);
    list_remove(&host->rules->node);
    free(host->rules->robots);
    free(host->rules);
    host->rules = NULL;
}

/* RFC 9309: anything but a 2xx, such as a 4xx or an endless redirect, is no rules at all. */
static void keep(struct host *host, int status, struct str text, int64_t lifetime)
{
    struct rulebook *rulebook = host->spider->rulebook;
    rulebook_forget(host);
    while (rulebook->bytes > MOST_BYTES)
        rulebook_forget(CONTAINER_OF(rulebook->by_use.next, struct rules, node)->host);
    struct rules *rules = host->rules = mem_alloc(sizeof *rules);
    *rules =
        (struct rules){robots_new(status / 100 == 2 ? text : STR(""), str_of(host_options(host)->user_agent)),
                       status, .host = host, .expires = clock_now() + lifetime, .agent = agent_of(host)};
    list_init(&rules->node);
    list_append(&rulebook->by_use, &rules->node);
    rulebook->bytes += robots_size(rules->robots);
    host->server->crawl_delay = MAX(host->server->crawl_delay, robots_crawl_delay(rules->robots));
}

static void fetch(struct host *host, const struct url_entry *entry)
{
    host->robots_ticket = entry->row.ticket;
    host->awaits_rules = true;
    host_keep(job_of_entry(host, JOB_ROBOTS, entry));
}

static bool load(struct host *host, struct txn *txn, const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    if (row->state != URL_FETCHED || row->due == DUE_FETCH || row->status >= 500)
        return false;
    struct page page;
    pages_need(txn, row->latest, &page);
    int64_t age = clock_wall() - page.row.time;
    if (age < 0 || age >= LIFETIME)
        return false;
    struct body *body = &host->spider->rulebook->body;
    body_load(body, txn, row->page);
    keep(host, row->status, body_decoded(body, ROBOTS_MAX_SIZE + 1), LIFETIME - age);
    return true;
}

static void load_or_fetch(struct host *host)
{
    struct txn *txn = spider_txn(host->spider);
    struct host_entry stored;
    struct url_entry entry = {0};
    hosts_need(txn, host->id, &stored);
    if (stored.row.robots) {
        urls_need(txn, stored.row.robots, &entry);
        if (!load(host, txn, &entry))
            fetch(host, &entry);
        return;
    }
    /* `robots` has only just been set to obey, and the review has not come to this host. */
    struct buf url = {0};
    entry.url = url_of_robots(&url, str_of(host->origin));
    fetch(host, &entry);
    buf_free(&url);
}

const struct rules *rulebook_get(struct host *host)
{
    if (!host->rules || clock_now() >= host->rules->expires || host->rules->agent != agent_of(host))
        load_or_fetch(host);
    if (host->awaits_rules)
        return NULL;
    list_append(&host->spider->rulebook->by_use, &host->rules->node);
    return host->rules;
}

void rulebook_take_entry(struct host *host, const struct url_entry *entry)
{
    if (entry->row.ticket != host->robots_ticket)
        fetch(host, entry);
}

static void end_wait(struct host *host)
{
    host->awaits_rules = false;
    host_wake(host);
}

void rulebook_learn(struct host *owner, int status, struct str head, struct str body)
{
    bool over;
    struct str text = body_decode(&owner->spider->rulebook->body, head, body, ROBOTS_MAX_SIZE + 1, &over);
    keep(owner, status, text, status >= 500 ? LIFETIME_IN_TROUBLE : LIFETIME);
    end_wait(owner);
}

bool rulebook_miss(struct host *owner)
{
    bool has_older = owner->rules && owner->rules->agent == agent_of(owner);
    if (has_older)
        owner->rules->expires = clock_now() + LIFETIME_IN_TROUBLE;
    end_wait(owner);
    return has_older;
}

int64_t rulebook_crawl_delay(const struct host *host)
{
    /* A stand-in has no rules of its own. */
    int64_t delay = host->rules ? robots_crawl_delay(host->rules->robots)
                    : host->id  ? 0
                                : host->server->crawl_delay;
    return delay && host_options(host)->robots == ROBOTS_OBEY ? delay : 0;
}
