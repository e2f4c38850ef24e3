#include "spiderd/steps.h"

#include "spiderd/dns.h"
#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/attempt.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/jobs/robots_job.h"
#include "spiderd/jobs/script_job.h"
#include "spiderd/origin_cache.h"
#include "spiderd/proxy.h"
#include "spiderd/publish.h"
#include "spiderd/queue_watch.h"
#include "spiderd/seed_resolver.h"
#include "store/queue_cursor.h"
#include "web/url/url_variant.h"

/* So that the first requests of a burst are not kept waiting for the last. */
enum { JOBS_AT_ONCE = 512 };

enum progress { GO_ON, LEAVE };

/* A job on its way through the steps. Its origin keeps it until a step ends it or begins its transfer. */
struct candidate {
    struct spider *spider;
    struct origin *origin;
    struct job *job;
    int64_t now;
    struct fetch_endpoint endpoint;
};

static enum progress end(struct candidate *candidate, enum reason reason, const char *detail)
{
    outcome_without_transfer(candidate->job, reason, 0, detail);
    return LEAVE;
}

static enum progress wait_for_dns(struct candidate *candidate, struct list *waiters)
{
    origin_wait(candidate->origin, ORIGIN_RESOLVING, waiters, 0);
    return LEAVE;
}

static enum progress step_rules(struct candidate *candidate)
{
    struct job *job = candidate->job;
    return !job->kind->admit || job->kind->admit(job) ? GO_ON : LEAVE;
}

static enum progress choose_address(struct candidate *candidate, const struct address *addresses,
                                    size_t count, size_t preferred)
{
    struct origin *origin = candidate->origin;
    const struct options *options = spider_options(candidate->spider);
    uint8_t *flags = &origin_cached(origin)->flags;
    if ((*flags & ORIGIN_SEED) && !(*flags & ORIGIN_OPENED)) {
        candidate->spider->opened |= address_opens(addresses[0]);
        *flags |= ORIGIN_OPENED;
    }
    struct address_guard guard = {candidate->spider->opened, options->allow_net.items,
                                  options->deny_net.items, options->allow_net.count, options->deny_net.count};
    for (size_t i = 0; i < count; i++) {
        candidate->endpoint.choice = (uint8_t)((preferred + i) % count);
        candidate->endpoint.address = addresses[candidate->endpoint.choice];
        if (address_allowed(candidate->endpoint.address, &guard)) {
            origin->hostname->politeness.on_loopback =
                address_classify(candidate->endpoint.address) == ADDRESS_LOOPBACK;
            return GO_ON;
        }
    }
    struct list *seed_waiters = seed_resolver_waiters(candidate->spider->seed_resolver);
    if (seed_waiters)
        return wait_for_dns(candidate, seed_waiters);
    struct error why;
    char text[ADDRESS_TEXT_SIZE];
    guard.deny_count = 0;
    if (address_allowed(addresses[0], &guard))
        error_set(&why, "%s is in deny-net", address_format(addresses[0], text));
    else
        error_set(&why, "%s is %s, and not in allow-net", address_format(addresses[0], text),
                  address_range_name(address_classify(addresses[0])));
    return end(candidate, REASON_ADDRESS, why.text);
}

static enum progress step_address(struct candidate *candidate)
{
    struct hostname *hostname = candidate->origin->hostname;
    const struct downtime *downtime = host_health_downtime(&candidate->origin->health, candidate->now);
    if (downtime)
        return end(candidate, downtime->reason, downtime->detail);
    candidate->endpoint.proxy = proxy_for(origin_options(candidate->origin), &candidate->job->url);
    candidate->endpoint.has_address =
        !candidate->endpoint.proxy || !proxy_resolves_names(candidate->endpoint.proxy);
    if (!candidate->endpoint.has_address) {
        /* The proxy resolves names, but the guard still applies to a literal address and to localhost. */
        struct address fixed[DNS_MOST_FIXED];
        return dns_fixed(hostname_name(hostname), fixed) ? choose_address(candidate, fixed, 1, 0) : GO_ON;
    }
    if (!dns_resolve(candidate->spider->dns, hostname))
        return wait_for_dns(candidate, &hostname->waiters);
    if (hostname->state == HOSTNAME_UNKNOWN)
        return end(candidate, REASON_DNS, dns_error_text(hostname));
    return choose_address(candidate, hostname->addresses, hostname->address_count, hostname->preferred);
}

static enum progress step_backlog(struct candidate *candidate)
{
    const struct address *address = candidate->endpoint.has_address ? &candidate->endpoint.address : NULL;
    return origin_cache_place(candidate->origin, candidate->job, address) ? GO_ON : LEAVE;
}

/* robots.txt, and whatever else a kind of job requires of the others. */
static enum progress step_preconditions(struct candidate *candidate)
{
    if (job_is_precondition(candidate->job))
        return GO_ON;
    for (size_t i = 0; i < JOB_KIND_COUNT; i++)
        if (job_kinds[i]->admit_others && !job_kinds[i]->admit_others(candidate->job))
            return LEAVE;
    return GO_ON;
}

/* `status` names one of the origins that wait for a time. */
static void show_wait(struct spider *spider, const struct origin *origin)
{
    if (origin->wait == ORIGIN_RESTING || origin->wait == ORIGIN_RETRYING)
        run_state_set_waiting_for(spider->ring, hostname_name(origin->hostname));
}

static enum progress step_rest(struct candidate *candidate)
{
    const struct address *address = candidate->endpoint.proxy ? NULL : &candidate->endpoint.address;
    bool may_begin =
        scheduler_may_begin(&candidate->spider->scheduler, candidate->origin, address, candidate->now);
    show_wait(candidate->spider, candidate->origin);
    return may_begin ? GO_ON : LEAVE;
}

static enum progress step_transfer(struct candidate *candidate)
{
    attempt_begin(candidate->job, &candidate->endpoint, candidate->now);
    return LEAVE;
}

static const struct {
    enum step step;
    enum progress (*run)(struct candidate *candidate);
} steps[] = {
    {STEP_RULES, step_rules},          {STEP_ADDRESS, step_address}, {STEP_ADDRESS, step_backlog},
    {STEP_ROBOTS, step_preconditions}, {STEP_REST, step_rest},       {STEP_TRANSFER, step_transfer},
};

static bool has_urgent_entry(struct txn *txn, const struct cached_origin *cached)
{
    struct queue_place place = {cached->id, BAND_URGENT, cached->cursor.passed[BAND_URGENT] + 1};
    return queue_seek(txn, &place, &(uint64_t){0}) && place.band == BAND_URGENT;
}

static bool take_from_queue(struct origin *origin)
{
    struct cached_origin *cached = origin_cached(origin);
    struct txn *txn = spider_txn(cached->spider);
    struct url_entry entry;
    if (!cached->id || (cached->spider->only_for_renderers && !has_urgent_entry(txn, cached)) ||
        !queue_cursor_take(txn, cached->id, &cached->cursor, &entry))
        return false;
    if (entry.row.route.role == ROLE_ROBOTS)
        robots_job_take_entry(origin, &entry);
    else if (entry.row.route.step == ROUTE_SCRIPT)
        script_job_start(origin, &entry);
    else
        job_start_entry(origin, url_names_route(entry.url.text) ? &route_job : &page_job, &entry);
    return true;
}

/* The job that is due, or NULL once the origin has been told to wait. */
static struct job *next_job(struct origin *origin, int64_t now)
{
    do {
        struct pending *job = pending_next(origin, now);
        if (job)
            return CONTAINER_OF(job, struct job, pending);
    } while (pending_has_room(origin) && take_from_queue(origin));
    pending_wait(origin);
    show_wait(origin_cached(origin)->spider, origin);
    if (origin->wait == ORIGIN_IDLE)
        origin_cache_note_idle(origin);
    return NULL;
}

static void advance(struct spider *spider, struct origin *origin, int64_t now)
{
    /* The usual case, so it is checked before any work is spent on a job. */
    if (origin->hostname->politeness.in_flight >= origin_options(origin)->per_host) {
        origin_wait(origin, ORIGIN_BUSY, &origin->hostname->waiters, 0);
        return;
    }
    struct candidate candidate = {spider, origin, next_job(origin, now), .now = now};
    if (!candidate.job)
        return;
    origin_cache_refresh(origin);
    workers_url(spider->ring, candidate.job->url.text);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        workers_step(spider->ring, steps[i].step);
        if (steps[i].run(&candidate) == LEAVE)
            return;
    }
}

/* A transfer counts against `connections` until its result has a slot. */
static bool has_room(const struct spider *spider, int64_t now)
{
    size_t in_flight = fetch_count(spider->fetch);
    return !publish_has_plenty(spider->publish, in_flight) &&
           in_flight + publish_count(spider->publish) < fetch_connections(spider->fetch) &&
           !fetch_is_over_rate(spider->fetch) &&
           (!spider_limit_reached(spider, now) || spider->only_for_renderers);
}

/* Origins go idle with URLs in their queues while only renderers are served, so afterwards all are looked at
 * again. */
static void follow_page_limit(struct spider *spider, int64_t now)
{
    bool was_set = spider->only_for_renderers;
    spider->only_for_renderers =
        spider->crawl->conf->renders && spider_limit_reached(spider, now) == LIMIT_PAGES;
    if (was_set && !spider->only_for_renderers) {
        queue_watch_begin_run(spider->queue_watch);
        spider->again = true;
    }
}

void steps_run(struct spider *spider)
{
    for (int i = 0; i < JOBS_AT_ONCE && spider->generation == spider->crawl->generation; i++) {
        int64_t now = clock_now();
        follow_page_limit(spider, now);
        struct origin *origin = has_room(spider, now) ? scheduler_next(&spider->scheduler, now) : NULL;
        if (!origin)
            return;
        advance(spider, origin, now);
    }
    spider->again = true;
}
