#include "spiderd/origin_cache.h"

#include <stdlib.h>

#include "spiderd/jobs/cookies.h"
#include "spiderd/jobs/secrets.h"
#include "spiderd/sched/retry.h"
#include "web/url/domain.h"

enum { EVICTIONS_AT_ONCE = 64 };

struct origin *origin_cache_find(struct spider *spider, uint32_t id)
{
    struct cached_origin *cached = map_get(&spider->origins, MAP_KEY(id));
    return cached ? &cached->origin : NULL;
}

static struct cached_origin *new_origin(struct spider *spider, struct str name)
{
    struct cached_origin *cached = mem_zalloc(sizeof *cached + name.len + 1);
    origin_add(&spider->scheduler.origins, &cached->origin, str_copy_to(cached->name, name.len + 1, name));
    cached->spider = spider;
    cached->generation = spider->crawl->generation - 1;
    cached->cookies = cookies_hold(spider, hostname_in_origin(name));
    return cached;
}

static struct page_count stored_pages(const struct txn *txn, const struct origin_entry *entry)
{
    return (struct page_count){.pages = entry->row.pass == txn->totals.pass ? (int64_t)entry->row.pages : 0};
}

/* A rest that the server has asked for holds in any run. One of our own holds in the run that began it, even
 * if the origin has been out of memory since. */
static void resume_rests(struct origin *origin, const struct origin_row *row, uint32_t run)
{
    struct politeness *politeness = &origin->hostname->politeness;
    int64_t now = clock_now(), wall = clock_wall();
    politeness_hold(politeness, now + retry_time_left(row->rest_since, row->rest_until, wall));
    int64_t left = retry_time_left(row->rest_since, row->rest_since + row->rest, wall);
    if (left && row->rest_fetch >> REPORT_RUN_SHIFT == run)
        politeness_rest_all(politeness, origin_options(origin), now + left - row->rest, now + left);
}

struct origin *origin_cache_add(struct spider *spider, const struct origin_entry *entry)
{
    struct cached_origin *cached = new_origin(spider, entry->name);
    cached->id = entry->id;
    if (entry->row.flags & ORIGIN_SEED)
        origin_make_seed(&cached->origin);
    cached->used = stored_pages(spider_txn(spider), entry);
    map_put(&spider->origins, MAP_KEY(cached->id), cached);
    resume_rests(&cached->origin, &entry->row, spider_txn(spider)->totals.run);
    return &cached->origin;
}

struct origin *origin_cache_add_temporary(struct spider *spider, struct str name)
{
    struct origin *origin = &new_origin(spider, name)->origin;
    origin->crawl_delay = origin->hostname->crawl_delay;
    return origin;
}

static void leave_groups(struct cached_origin *cached)
{
    if (cached->at_domain)
        backlog_leave(&cached->spider->scheduler.backlog, cached->at_domain);
    if (cached->at_address)
        backlog_leave(&cached->spider->scheduler.backlog, cached->at_address);
    cached->at_domain = cached->at_address = NULL;
    cached->spider->again |= !list_is_empty(&cached->spider->scheduler.backlog.relieved);
}

static void free_origin(struct cached_origin *cached)
{
    leave_groups(cached);
    for (size_t i = 0; i < JOB_KIND_COUNT; i++)
        if (cached->of_kind[i])
            job_kinds[i]->forget(&cached->origin);
    map_remove(&cached->spider->origins, MAP_KEY(cached->id));
    cookies_release(cached->spider, cached->cookies);
    queue_cursor_reset(&cached->cursor);
    origin_remove(&cached->origin);
    conf_free(cached->secrets);
    free(cached);
}

static struct backlog_group *group_of_domain(struct spider *spider, struct str origin)
{
    return backlog_group(&spider->scheduler.backlog, domain_of(hostname_in_origin(origin)));
}

void origin_cache_offer(struct spider *spider, const struct origin_entry *entry, struct backlog_group *place)
{
    struct backlog *backlog = &spider->scheduler.backlog;
    struct backlog_group *domain = group_of_domain(spider, entry->name);
    if (domain != place && backlog_defer(backlog, domain, entry->id, entry->row.flags & ORIGIN_SEED)) {
        if (place)
            backlog_leave(backlog, place);
        return;
    }
    struct cached_origin *cached = origin_cached(origin_cache_add(spider, entry));
    cached->at_domain = domain;
    if (domain != place) {
        backlog_enter(domain);
        cached->at_address = place;
    }
}

/* Frees the origin and its one job if the group is full. Both are read from the store again when there is
 * room. */
static bool send_back(struct cached_origin *cached, struct job *job, struct backlog_group *group)
{
    struct origin *origin = &cached->origin;
    if (!cached->id || !job->id || origin->pending_count > 1 || origin->in_flight ||
        !backlog_defer(&cached->spider->scheduler.backlog, group, cached->id, origin->is_seed))
        return false;
    cached->spider->again = true; /* there is room for another */
    job_free(job);
    free_origin(cached);
    return true;
}

/* After its stay in the working set, an origin makes way for those in the backlog, or endless ones would keep
 * them out for ever. None of its URLs may be in the ring, since that would be fetched again. */
static bool makes_way(struct cached_origin *cached, struct job *job)
{
    const struct origin *origin = &cached->origin;
    struct backlog_group *group =
        backlog_is_waited_for(cached->at_domain) ? cached->at_domain : cached->at_address;
    return origin->stay.began && !origin->stay.requests && backlog_is_waited_for(group) && !origin->is_seed &&
           !job_is_precondition(job) &&
           queue_cursor_unsettled(spider_txn(cached->spider), &cached->cursor) == 1 &&
           send_back(cached, job, group);
}

bool origin_cache_place(struct origin *origin, struct job *job, const struct address *address)
{
    struct cached_origin *cached = origin_cached(origin);
    bool has_done_nothing = !cached->has_had_address;
    cached->has_had_address = true;
    if (!cached->at_domain)
        backlog_enter(cached->at_domain = group_of_domain(cached->spider, str_of(origin->name)));
    if (cached->at_address || !address)
        return !makes_way(cached, job);
    struct backlog_group *group = backlog_group(&cached->spider->scheduler.backlog, MAP_KEY(*address));
    if (has_done_nothing && send_back(cached, job, group))
        return false;
    backlog_enter(cached->at_address = group);
    return true;
}

void origin_cache_note_idle(struct origin *origin)
{
    leave_groups(origin_cached(origin));
    if (origin_cached(origin)->id)
        return;
    int64_t rested_at = politeness_rested_at(&origin->hostname->politeness);
    if (origin->hostname->holders == 1 && rested_at > origin->table->now)
        origin_wait(origin, ORIGIN_BUSY, NULL, rested_at);
    else
        free_origin(origin_cached(origin));
}

void origin_cache_evict(struct spider *spider, size_t keep)
{
    struct origin_table *table = &spider->scheduler.origins;
    for (int i = 0; i < EVICTIONS_AT_ONCE && table->waiting[ORIGIN_IDLE] > keep; i++) {
        struct cached_origin *cached = CONTAINER_OF(table->idle.next, struct cached_origin, origin.node);
        struct origin_entry entry;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what is freed has left the list */
        origins_need(spider_txn(spider), cached->id, &entry);
        /* A URL stays queued while it is in the ring. Only the origin's cursor keeps us from fetching that
         * URL again. */
        if (entry.row.due)
            list_append(&table->idle, &cached->origin.node);
        else
            free_origin(cached);
    }
}

void origin_cache_refresh(struct origin *origin)
{
    struct cached_origin *cached = origin_cached(origin);
    if (cached->generation == cached->spider->crawl->generation)
        return;
    cached->generation = cached->spider->crawl->generation;
    struct txn *txn = spider_txn(cached->spider);
    struct origin_entry entry;
    if (origins_find(txn, str_of(origin->name), &entry))
        cached->flags |= entry.row.flags;
    origin->is_seed = cached->flags & ORIGIN_SEED;
    conf_free(cached->secrets);
    cached->secrets = secrets_load(txn, str_of(origin->name));
}

/* The store does not count a page that is in flight or in the ring, but its origin is then in memory. */
static void count_pages_of_sections(struct spider *spider)
{
    struct txn *txn = spider_txn(spider);
    for (struct origin_entry entry = {0}; origins_next(txn, &entry);) {
        const struct options *options = conf_for_host(spider->crawl->conf, hostname_in_origin(entry.name));
        struct section_quota *section = quota_of_section(&spider->quota, options);
        if (!section)
            continue;
        const struct origin *origin = origin_cache_find(spider, entry.id);
        struct page_count used = origin ? origin_cached(origin)->used : stored_pages(txn, &entry);
        section->used.pages += used.pages;
        section->used.in_flight += used.in_flight;
    }
}

void origin_cache_follow_settings(struct spider *spider)
{
    struct cached_origin *cached;
    for (size_t position = 0; (cached = map_next(&spider->origins, &position));)
        origin_follow_settings(&cached->origin);
    if (quota_follow_settings(&spider->quota, spider->crawl->conf))
        count_pages_of_sections(spider);
}
