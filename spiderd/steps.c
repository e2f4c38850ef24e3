#include "spiderd/steps.h"

#include <stdlib.h>

#include "proc/modules.h"
#include "spiderd/dns.h"
#include "spiderd/fetch/http.h"
#include "spiderd/fetch/transfer.h"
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
struct attempt {
    struct spider *spider;
    struct origin *origin;
    struct job *job;
    const struct options *options;
    struct endpoint endpoint;
};

static enum progress end(struct attempt *attempt, enum reason reason, unsigned flags, const char *detail)
{
    origin_release(attempt->job);
    outcome_without_transfer(attempt->job, reason, flags, detail);
    return LEAVE;
}

static enum progress wait_for(struct attempt *attempt, enum origin_wait wait, struct list *waiters,
                              int64_t until)
{
    origin_wait(attempt->origin, wait, waiters, until);
    return LEAVE;
}

/* The rules may have changed since the URL was queued: `block` is meant for just that. */
static enum progress step_rules(struct attempt *attempt)
{
    struct spider *spider = attempt->spider;
    struct job *job = attempt->job;
    if (job->purpose != JOB_URL)
        return GO_ON;
    struct verdict verdict = crawl_judge(spider->crawl, spider_txn(spider), &job->url, &job->route);
    attempt->options = origin_options(attempt->origin); /* that may have been the first to see new settings */
    if (verdict.reason)
        return end(attempt, verdict.reason, REPORT_OUT_OF_RULES, spider->crawl->scope.rule);
    struct section_quota *section_quota =
        job_is_page(job) ? quota_of_section(spider->quota, attempt->options) : NULL;
    if (section_quota && section_quota->pages >= attempt->options->max_pages)
        return section_quota->in_flight
                   ? wait_for(attempt, ORIGIN_BUSY, &section_quota->waiters, 0)
                   : end(attempt, REASON_LIMIT, 0, "its [host] section has had its max-pages");
    return GO_ON;
}

static enum progress step_modules(struct attempt *attempt)
{
    const struct job *job = attempt->job;
    struct error why;
    if (!modules_have.accept || job->purpose != JOB_URL || modules_accept(job->url.text, &job->route, &why))
        return GO_ON;
    return end(attempt, REASON_BLOCKED, 0, why.text);
}

static enum progress choose_address(struct attempt *attempt, const struct address *addresses, size_t count,
                                    size_t preferred)
{
    struct origin *origin = attempt->origin;
    const struct options *options = spider_options(attempt->spider);
    if ((origin->flags & ORIGIN_SEED) && !(origin->flags & ORIGIN_OPENED)) {
        attempt->spider->opened |= address_opens(addresses[0]);
        origin->flags |= ORIGIN_OPENED;
    }
    struct address_guard guard = {attempt->spider->opened, options->allow_net.items, options->deny_net.items,
                                  options->allow_net.count, options->deny_net.count};
    for (size_t i = 0; i < count; i++) {
        attempt->endpoint.choice = (uint8_t)((preferred + i) % count);
        attempt->endpoint.address = addresses[attempt->endpoint.choice];
        if (address_allowed(attempt->endpoint.address, &guard)) {
            origin->hostname->politeness.on_loopback =
                address_classify(attempt->endpoint.address) == ADDRESS_LOOPBACK;
            return GO_ON;
        }
    }
    struct list *until_scouted = seed_resolver_waiters(attempt->spider->seed_resolver);
    if (until_scouted)
        return wait_for(attempt, ORIGIN_RESOLVING, until_scouted, 0);
    struct error why;
    char text[ADDRESS_TEXT_SIZE];
    guard.deny_count = 0;
    if (address_allowed(addresses[0], &guard))
        error_set(&why, "%s is in deny-net", address_format(addresses[0], text));
    else
        error_set(&why, "%s is %s, and not in allow-net", address_format(addresses[0], text),
                  address_range_name(address_classify(addresses[0])));
    return end(attempt, REASON_ADDRESS, 0, why.text);
}

static enum progress step_address(struct attempt *attempt)
{
    struct hostname *hostname = attempt->origin->hostname;
    const struct down_until *down_until = host_health_down_until(attempt->origin);
    if (down_until)
        return end(attempt, down_until->reason, 0, down_until->detail);
    attempt->endpoint.proxy = proxy_for(attempt->options, &attempt->job->url);
    attempt->endpoint.has_address =
        !attempt->endpoint.proxy || !proxy_resolves_names(attempt->endpoint.proxy);
    if (!attempt->endpoint.has_address) {
        /* The guard still sees what it can. */
        struct address fixed[DNS_MOST_FIXED];
        return dns_fixed(hostname_name(hostname), fixed) ? choose_address(attempt, fixed, 1, 0) : GO_ON;
    }
    if (!dns_resolve(attempt->spider->dns, hostname))
        return wait_for(attempt, ORIGIN_RESOLVING, &hostname->waiters, 0);
    if (hostname->state == HOSTNAME_UNKNOWN)
        return end(attempt, REASON_DNS, 0, dns_error_text(hostname));
    return choose_address(attempt, hostname->addresses, hostname->address_count, hostname->preferred);
}

static enum progress step_robots(struct attempt *attempt)
{
    if (attempt->job->purpose != JOB_URL || attempt->options->robots == ROBOTS_IGNORE)
        return GO_ON;
    const struct rules *rules = robots_cache_get(attempt->origin);
    if (!rules)
        return LEAVE;
    struct error why;
    if (rules->status >= 500) {
        error_set(&why, "robots.txt answers %d, and that forbids everything", rules->status);
        return end(attempt, REASON_ROBOTS, REPORT_TRANSIENT, why.text);
    }
    const struct robots_rule *rule = robots_match(rules->robots, url_path_and_query(&attempt->job->url));
    if (!rule || rule->allow)
        return GO_ON;
    error_set(&why, "robots.txt line %u: %.*s", rule->line, STR_ARG(rule->text));
    return end(attempt, REASON_ROBOTS, 0, why.text);
}

static enum progress step_rest(struct attempt *attempt)
{
    struct spider *spider = attempt->spider;
    struct hostname *hostname = attempt->origin->hostname;
    int64_t when = politeness_next(&hostname->politeness, attempt->options,
                                   robots_cache_crawl_delay(attempt->origin), clock_now());
    if (when == POLITENESS_WHEN_ONE_ENDS)
        return wait_for(attempt, ORIGIN_BUSY, &hostname->waiters, 0);
    if (when != POLITENESS_NOW)
        return wait_for(attempt, ORIGIN_RESTING, &hostname->waiters, when);
    struct ip_limit *full =
        attempt->endpoint.proxy
            ? NULL
            : ip_limit_if_full(spider->ip_limits, attempt->endpoint.address, spider_options(spider)->per_ip);
    return full ? wait_for(attempt, ORIGIN_BUSY, &full->waiters, 0) : GO_ON;
}

static enum progress step_transfer(struct attempt *attempt)
{
    origin_release(attempt->job);
    transfer_begin(attempt->spider->transfers, attempt->job, &attempt->endpoint);
    return LEAVE;
}

static const struct {
    enum step step;
    enum progress (*run)(struct attempt *attempt);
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
    struct attempt attempt = {spider, origin, .options = origin_options(origin)};
    if (origin->hostname->politeness.in_flight >=
        attempt.options->per_host) { /* the usual case, and it needs no job */
        origin_wait(origin, ORIGIN_BUSY, &origin->hostname->waiters, 0);
        return;
    }
    attempt.job = next_job(origin);
    if (!attempt.job)
        return;
    origin_refresh(origin);
    workers_url(spider->ring, attempt.job->url.text);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        workers_step(spider->ring, steps[i].step);
        if (steps[i].run(&attempt) == LEAVE)
            return;
    }
}

bool steps_has_room(const struct spider *spider)
{
    size_t in_flight = transfer_count(spider->transfers);
    return !publish_has_plenty(spider->publish, in_flight) &&
           in_flight + publish_count(spider->publish) < http_connections(spider->http) &&
           !http_is_over_rate(spider->http) && !quota_limit_reached(spider->quota);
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
