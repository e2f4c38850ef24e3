#include "spiderd/steps.h"

#include <stdlib.h>

#include "proc/modules.h"
#include "spiderd/dns.h"
#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/attempt.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/jobs/robots_cache.h"
#include "spiderd/proxy.h"
#include "spiderd/publish.h"
#include "spiderd/sched/host_health.h"
#include "spiderd/sched/ip_limit.h"
#include "spiderd/sched/quota.h"
#include "spiderd/seed_resolver.h"
#include "store/queue.h"

/* So that the first requests of a burst are not kept waiting for the last. */
enum { JOBS_AT_ONCE = 512 };

enum progress { GO_ON, LEAVE };

/* A job on its way through the steps. Its host keeps it until a step ends it or begins its transfer. */
struct candidate {
    struct spider *spider;
    struct origin *origin;
    struct job *job;
    const struct options *options;
    struct fetch_endpoint endpoint;
};

static enum progress end(struct candidate *candidate, enum reason reason, unsigned flags, const char *detail)
{
    origin_release(candidate->job);
    outcome_without_transfer(candidate->job, reason, flags, detail);
    return LEAVE;
}

static enum progress wait_for(struct candidate *candidate, enum origin_wait wait, struct list *waiters,
                              int64_t until)
{
    origin_wait(candidate->origin, wait, waiters, until);
    return LEAVE;
}

/* The rules may have changed since the URL was queued: `block` is meant for just that. */
static enum progress step_rules(struct candidate *candidate)
{
    struct spider *spider = candidate->spider;
    struct job *job = candidate->job;
    if (job->purpose != JOB_URL)
        return GO_ON;
    struct verdict verdict = crawl_judge(spider->crawl, spider_txn(spider), &job->url, &job->route);
    candidate->options =
        origin_options(candidate->origin); /* that may have been the first to see new settings */
    if (verdict.reason)
        return end(candidate, verdict.reason, REPORT_OUT_OF_RULES, spider->crawl->scope.rule);
    struct section_quota *section_quota =
        job_is_page(job) ? quota_of_section(spider->quota, candidate->options) : NULL;
    if (section_quota && section_quota->pages >= candidate->options->max_pages)
        return section_quota->in_flight
                   ? wait_for(candidate, ORIGIN_BUSY, &section_quota->waiters, 0)
                   : end(candidate, REASON_LIMIT, 0, "its [host] section has had its max-pages");
    return GO_ON;
}

static enum progress step_modules(struct candidate *candidate)
{
    const struct job *job = candidate->job;
    struct error why;
    if (!modules_have.accept || job->purpose != JOB_URL || modules_accept(job->url.text, &job->route, &why))
        return GO_ON;
    return end(candidate, REASON_BLOCKED, 0, why.text);
}

static enum progress choose_address(struct candidate *candidate, const struct address *addresses,
                                    size_t count, size_t preferred)
{
    struct origin *origin = candidate->origin;
    const struct options *options = spider_options(candidate->spider);
    if ((origin->flags & ORIGIN_SEED) && !(origin->flags & ORIGIN_OPENED)) {
        candidate->spider->opened |= address_opens(addresses[0]);
        origin->flags |= ORIGIN_OPENED;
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
    struct list *until_scouted = seed_resolver_waiters(candidate->spider->seed_resolver);
    if (until_scouted)
        return wait_for(candidate, ORIGIN_RESOLVING, until_scouted, 0);
    struct error why;
    char text[ADDRESS_TEXT_SIZE];
    guard.deny_count = 0;
    if (address_allowed(addresses[0], &guard))
        error_set(&why, "%s is in deny-net", address_format(addresses[0], text));
    else
        error_set(&why, "%s is %s, and not in allow-net", address_format(addresses[0], text),
                  address_range_name(address_classify(addresses[0])));
    return end(candidate, REASON_ADDRESS, 0, why.text);
}

static enum progress step_address(struct candidate *candidate)
{
    struct hostname *hostname = candidate->origin->hostname;
    const struct down_until *down_until = host_health_down_until(candidate->origin);
    if (down_until)
        return end(candidate, down_until->reason, 0, down_until->detail);
    candidate->endpoint.proxy = proxy_for(candidate->options, &candidate->job->url);
    candidate->endpoint.has_address =
        !candidate->endpoint.proxy || !proxy_resolves_names(candidate->endpoint.proxy);
    if (!candidate->endpoint.has_address) {
        /* The guard still sees what it can. */
        struct address fixed[DNS_MOST_FIXED];
        return dns_fixed(hostname_name(hostname), fixed) ? choose_address(candidate, fixed, 1, 0) : GO_ON;
    }
    if (!dns_resolve(candidate->spider->dns, hostname))
        return wait_for(candidate, ORIGIN_RESOLVING, &hostname->waiters, 0);
    if (hostname->state == HOSTNAME_UNKNOWN)
        return end(candidate, REASON_DNS, 0, dns_error_text(hostname));
    return choose_address(candidate, hostname->addresses, hostname->address_count, hostname->preferred);
}

static enum progress step_robots(struct candidate *candidate)
{
    if (candidate->job->purpose != JOB_URL || candidate->options->robots == ROBOTS_IGNORE)
        return GO_ON;
    const struct rules *rules = robots_cache_get(candidate->origin);
    if (!rules)
        return LEAVE;
    struct error why;
    if (rules->status >= 500) {
        error_set(&why, "robots.txt answers %d, and that forbids everything", rules->status);
        return end(candidate, REASON_ROBOTS, REPORT_TRANSIENT, why.text);
    }
    const struct robots_rule *rule = robots_match(rules->robots, url_path_and_query(&candidate->job->url));
    if (!rule || rule->allow)
        return GO_ON;
    error_set(&why, "robots.txt line %u: %.*s", rule->line, STR_ARG(rule->text));
    return end(candidate, REASON_ROBOTS, 0, why.text);
}

static enum progress step_rest(struct candidate *candidate)
{
    struct spider *spider = candidate->spider;
    struct hostname *hostname = candidate->origin->hostname;
    int64_t when = politeness_next(&hostname->politeness, candidate->options,
                                   robots_cache_crawl_delay(candidate->origin), clock_now());
    if (when == POLITENESS_WHEN_ONE_ENDS)
        return wait_for(candidate, ORIGIN_BUSY, &hostname->waiters, 0);
    if (when != POLITENESS_NOW)
        return wait_for(candidate, ORIGIN_RESTING, &hostname->waiters, when);
    struct ip_limit *full = candidate->endpoint.proxy
                                ? NULL
                                : ip_limit_if_full(spider->ip_limits, candidate->endpoint.address,
                                                   spider_options(spider)->per_ip);
    return full ? wait_for(candidate, ORIGIN_BUSY, &full->waiters, 0) : GO_ON;
}

static enum progress step_transfer(struct candidate *candidate)
{
    origin_release(candidate->job);
    attempt_begin(candidate->job, &candidate->endpoint);
    return LEAVE;
}

static const struct {
    enum step step;
    enum progress (*run)(struct candidate *candidate);
} steps[] = {
    {STEP_RULES, step_rules},   {STEP_RULES, step_modules}, {STEP_ADDRESS, step_address},
    {STEP_ROBOTS, step_robots}, {STEP_REST, step_rest},     {STEP_TRANSFER, step_transfer},
};

static bool take_from_queue(struct origin *origin)
{
    struct txn *txn = spider_txn(origin->spider);
    struct url_entry entry;
    if (!origin->id || origin_is_behind(origin) || !queue_next(txn, origin->id, &origin->seq, &entry.id))
        return false;
    urls_need(txn, entry.id, &entry);
    if (entry.row.route.role == ROLE_ROBOTS)
        robots_cache_take_entry(origin, &entry);
    else
        origin_keep(job_of_entry(origin, JOB_URL, &entry));
    return true;
}

/* The job that is due, or NULL once the host has been told to wait. */
static struct job *next_job(struct origin *origin)
{
    int64_t now = clock_now();
    struct job *job;
    bool is_held;
    do {
        is_held = origin->awaits_rules || origin->is_probing;
        job = is_held || list_is_empty(&origin->later) ? NULL
                                                       : CONTAINER_OF(origin->later.next, struct job, node);
        job = origin->urgent ? origin->urgent : job;
        if (job && (job->due <= now || host_health_down_until(origin)))
            return job;
    } while (!is_held && take_from_queue(origin));

    if (job)
        origin_wait(origin, ORIGIN_RETRYING, NULL, job->due);
    else
        origin_wait(origin, is_held || origin->in_flight ? ORIGIN_BUSY : ORIGIN_IDLE, NULL, 0);
    return NULL;
}

static void advance(struct origin *origin)
{
    struct spider *spider = origin->spider;
    struct candidate candidate = {spider, origin, .options = origin_options(origin)};
    if (origin->hostname->politeness.in_flight >=
        candidate.options->per_host) { /* the usual case, and it needs no job */
        origin_wait(origin, ORIGIN_BUSY, &origin->hostname->waiters, 0);
        return;
    }
    candidate.job = next_job(origin);
    if (!candidate.job)
        return;
    origin_refresh(origin);
    workers_url(spider->ring, candidate.job->url.text);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        workers_step(spider->ring, steps[i].step);
        if (steps[i].run(&candidate) == LEAVE)
            return;
    }
}

bool steps_has_room(const struct spider *spider)
{
    size_t in_flight = fetch_count(spider->fetch);
    return !publish_has_plenty(spider->publish, in_flight) &&
           in_flight + publish_count(spider->publish) < fetch_connections(spider->fetch) &&
           !fetch_is_over_rate(spider->fetch) && !quota_limit_reached(spider->quota);
}

void steps_run(struct spider *spider)
{
    for (int i = 0; i < JOBS_AT_ONCE && steps_has_room(spider); i++) {
        /* Those who wait at an address go first, or the host that has just left it would take it again. */
        struct origin *origin = ip_limit_next_waiter(spider->ip_limits, spider_options(spider)->per_ip);
        if (origin)
            origin_wake(origin);
        else
            origin = origin_first_ready(spider);
        if (!origin)
            return;
        advance(origin);
    }
    spider->again |= steps_has_room(spider);
}
