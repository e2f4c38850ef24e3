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
    struct host *host;
    struct job *job;
    const struct options *options;
    struct route route;
};

static enum progress end(struct attempt *attempt, enum reason reason, unsigned flags, const char *detail)
{
    host_release(attempt->job);
    outcome_without_transfer(attempt->job, reason, flags, detail);
    return LEAVE;
}

static enum progress wait_for(struct attempt *attempt, enum host_wait wait, struct list *waiters,
                              int64_t until)
{
    host_wait(attempt->host, wait, waiters, until);
    return LEAVE;
}

/* The rules may have changed since the URL was queued: `block` is meant for just that. */
static enum progress step_rules(struct attempt *attempt)
{
    struct spider *spider = attempt->spider;
    struct job *job = attempt->job;
    if (job->purpose != JOB_URL)
        return GO_ON;
    struct verdict verdict = crawl_judge(spider->crawl, spider_txn(spider), &job->url, &job->way);
    attempt->options = host_options(attempt->host); /* that may have been the first to see new settings */
    if (verdict.reason)
        return end(attempt, verdict.reason, REPORT_OUT_OF_RULES, spider->crawl->scope.rule);
    struct share *share = job_is_page(job) ? budget_share(spider->budget, attempt->options) : NULL;
    if (share && share->pages >= attempt->options->max_pages)
        return share->in_flight ? wait_for(attempt, HOST_BUSY, &share->waiters, 0)
                                : end(attempt, REASON_LIMIT, 0, "its [host] section has had its max-pages");
    return GO_ON;
}

static enum progress step_modules(struct attempt *attempt)
{
    const struct job *job = attempt->job;
    struct error why;
    if (!modules_have.accept || job->purpose != JOB_URL || modules_accept(job->url.text, &job->way, &why))
        return GO_ON;
    return end(attempt, REASON_BLOCKED, 0, why.text);
}

static enum progress choose_address(struct attempt *attempt, const struct address *addresses, size_t count,
                                    size_t preferred)
{
    struct host *host = attempt->host;
    const struct options *options = spider_options(attempt->spider);
    if ((host->flags & HOST_SEED) && !(host->flags & HOST_OPENED)) {
        attempt->spider->opened |= address_opens(addresses[0]);
        host->flags |= HOST_OPENED;
    }
    struct address_guard guard = {attempt->spider->opened, options->allow_net.items, options->deny_net.items,
                                  options->allow_net.count, options->deny_net.count};
    for (size_t i = 0; i < count; i++) {
        attempt->route.choice = (uint8_t)((preferred + i) % count);
        attempt->route.address = addresses[attempt->route.choice];
        if (address_allowed(attempt->route.address, &guard)) {
            host->server->pace.on_loopback = address_classify(attempt->route.address) == ADDRESS_LOOPBACK;
            return GO_ON;
        }
    }
    struct list *until_scouted = scout_waiters(attempt->spider->scout);
    if (until_scouted)
        return wait_for(attempt, HOST_RESOLVING, until_scouted, 0);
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
    struct server *server = attempt->host->server;
    const struct obituary *obituary = outage_obituary(attempt->host);
    if (obituary)
        return end(attempt, obituary->reason, 0, obituary->detail);
    attempt->route.proxy = proxy_for(attempt->options, &attempt->job->url);
    attempt->route.has_address = !attempt->route.proxy || !proxy_resolves_names(attempt->route.proxy);
    if (!attempt->route.has_address) {
        /* The guard still sees what it can. */
        struct address fixed[DNS_MOST_FIXED];
        return dns_fixed(server_name(server), fixed) ? choose_address(attempt, fixed, 1, 0) : GO_ON;
    }
    if (!dns_resolve(attempt->spider->dns, server))
        return wait_for(attempt, HOST_RESOLVING, &server->waiters, 0);
    if (server->state == SERVER_UNKNOWN)
        return end(attempt, REASON_DNS, 0, dns_error_text(server));
    return choose_address(attempt, server->addresses, server->address_count, server->preferred);
}

static enum progress step_robots(struct attempt *attempt)
{
    if (attempt->job->purpose != JOB_URL || attempt->options->robots == ROBOTS_IGNORE)
        return GO_ON;
    const struct rules *rules = rulebook_get(attempt->host);
    if (!rules)
        return LEAVE;
    struct error why;
    if (rules->status >= 500) {
        error_set(&why, "robots.txt answers %d, and that forbids everything", rules->status);
        return end(attempt, REASON_ROBOTS, REPORT_SETBACK, why.text);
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
    struct server *server = attempt->host->server;
    int64_t when =
        pace_next(&server->pace, attempt->options, rulebook_crawl_delay(attempt->host), clock_now());
    if (when == PACE_WHEN_ONE_ENDS)
        return wait_for(attempt, HOST_BUSY, &server->waiters, 0);
    if (when != PACE_NOW)
        return wait_for(attempt, HOST_RESTING, &server->waiters, when);
    struct gate *full = attempt->route.proxy ? NULL
                                             : gate_if_full(spider->gates, attempt->route.address,
                                                            spider_options(spider)->per_ip);
    return full ? wait_for(attempt, HOST_BUSY, &full->waiters, 0) : GO_ON;
}

static enum progress step_transfer(struct attempt *attempt)
{
    host_release(attempt->job);
    transfer_begin(attempt->spider->transfers, attempt->job, &attempt->route);
    return LEAVE;
}

static const struct {
    enum step step;
    enum progress (*run)(struct attempt *attempt);
} steps[] = {
    {STEP_RULES, step_rules},   {STEP_RULES, step_modules}, {STEP_ADDRESS, step_address},
    {STEP_ROBOTS, step_robots}, {STEP_REST, step_rest},     {STEP_TRANSFER, step_transfer},
};

static bool take_from_queue(struct host *host)
{
    struct txn *txn = spider_txn(host->spider);
    struct url_entry entry;
    if (!host->id || host_is_behind(host) || !queue_next(txn, host->id, &host->ticket, &entry.id))
        return false;
    urls_need(txn, entry.id, &entry);
    if (entry.row.way.role == ROLE_ROBOTS)
        rulebook_take_entry(host, &entry);
    else
        host_keep(job_of_entry(host, JOB_URL, &entry));
    return true;
}

/* The job that is due, or NULL once the host has been told to wait. */
static struct job *next_job(struct host *host)
{
    int64_t now = clock_now();
    struct job *job;
    bool is_held;
    do {
        is_held = host->awaits_rules || host->is_probing;
        job =
            is_held || list_is_empty(&host->later) ? NULL : CONTAINER_OF(host->later.next, struct job, node);
        job = host->urgent ? host->urgent : job;
        if (job && (job->due <= now || outage_obituary(host)))
            return job;
    } while (!is_held && take_from_queue(host));

    if (job)
        host_wait(host, HOST_RETRYING, NULL, job->due);
    else
        host_wait(host, is_held || host->in_flight ? HOST_BUSY : HOST_IDLE, NULL, 0);
    return NULL;
}

static void advance(struct host *host)
{
    struct spider *spider = host->spider;
    struct attempt attempt = {spider, host, .options = host_options(host)};
    if (host->server->pace.in_flight >= attempt.options->per_host) { /* the usual case, and it needs no job */
        host_wait(host, HOST_BUSY, &host->server->waiters, 0);
        return;
    }
    attempt.job = next_job(host);
    if (!attempt.job)
        return;
    host_refresh(host);
    workers_url(spider->ring, attempt.job->url.text);
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        workers_step(spider->ring, steps[i].step);
        if (steps[i].run(&attempt) == LEAVE)
            return;
    }
}

bool chain_has_room(const struct spider *spider)
{
    size_t in_flight = transfer_count(spider->transfers);
    return !outbox_has_plenty(spider->outbox, in_flight) &&
           in_flight + outbox_count(spider->outbox) < http_connections(spider->http) &&
           !http_is_over_rate(spider->http) && !budget_limit_reached(spider->budget);
}

void chain_run(struct spider *spider)
{
    for (int i = 0; i < JOBS_AT_ONCE && chain_has_room(spider); i++) {
        /* Those who wait at an address go first, or the host that has just left it would take it again. */
        struct host *host = gate_next_waiter(spider->gates, spider_options(spider)->per_ip);
        if (host)
            host_wake(host);
        else
            host = host_first_ready(spider);
        if (!host)
            return;
        advance(host);
    }
    spider->again |= chain_has_room(spider);
}
