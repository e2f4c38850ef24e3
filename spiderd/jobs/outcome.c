#include "spiderd/jobs/outcome.h"

#include <errno.h>
#include <stdlib.h>

#include "spiderd/jobs/robots_cache.h"
#include "spiderd/publish.h"
#include "spiderd/sched/host_health.h"
#include "web/http/headers.h"

#define LONGEST_RETRY_AFTER DAY

/* A finished transfer on its way to a record. */
struct ending {
    const struct request *request;
    struct fetch_response *response;
    struct job *job;
    struct origin *origin;
    const struct options *options;
    struct fetch_error *error; /* the response's */
    int status;                /* 0 without a head */
    int64_t now, asked_wait;   /* Retry-After, or -1 */
    bool is_in_outage;         /* the host was known to be down behind its gateway */
    struct record record;
};

static void send_record(struct job *job, struct record *record, struct download *body)
{
    struct spider *spider = job->origin->spider;
    record->report.url = job->id;
    record->report.attempts = job->attempts;
    record->report.flags |= job->owner->flags & ORIGIN_OPENED ? REPORT_OPENED : 0;
    record->url = job->url.text;
    record->page.pass = record->note.pass = spider->pass;
    if (job->id)
        publish_add(spider->publish, record, body);
}

static void fail(struct job *job, struct record *record, enum reason reason, const char *detail)
{
    bool may_pass = reason == REASON_DNS || reason == REASON_CONNECT || reason == REASON_TIMEOUT;
    record->report.kind = REPORT_FINAL;
    record->report.flags |= may_pass ? REPORT_TRANSIENT : 0;
    record->report.reason = record->note.reason = (uint8_t)reason;
    record->note.final = true;
    record->detail = str_of(detail);
    send_record(job, record, NULL);

    struct origin *owner = job->owner;
    if (job->purpose == JOB_PROBE)
        owner->is_probing = false;
    /* Without its rules nothing may be fetched from a host, so its URLs share the reason. */
    if (job->purpose == JOB_ROBOTS && !robots_cache_miss(owner) && !host_health_down_until(owner))
        host_health_give_up(owner, reason, detail);
    free(job);
}

void outcome_without_transfer(struct job *job, enum reason reason, unsigned flags, const char *detail)
{
    fail(job, &(struct record){.report.flags = (uint8_t)flags, .note.time = clock_wall()}, reason, detail);
}

static void take_cookies(struct ending *ending, struct buf *saved)
{
    struct domain *domain = ending->origin->hostname->domain;
    bool changed = false;
    for (struct str rest = buf_str(&ending->response->head), value;
         headers_next_named(&rest, STR("Set-Cookie"), &value);)
        changed |= cookie_set(&domain->jar, ending->job->url.text, value, clock_wall());
    if (!changed)
        return;
    cookie_save(&domain->jar, saved);
    ending->record.domain = str_of(domain->name);
    ending->record.cookies = buf_str(saved);
}

static int64_t wait_before_retry(const struct ending *ending)
{
    return ending->asked_wait >= 0 ? ending->asked_wait
                                   : host_health_backoff(ending->options, ending->job->attempts);
}

static void heed_status(struct ending *ending)
{
    struct politeness *politeness = &ending->origin->hostname->politeness;
    int64_t wait;
    bool may_ask_origin_to_wait =
        ending->status / 100 == 3 || ending->status == 403; /* as some rate limits answer */
    if ((may_ask_origin_to_wait || ending->status >= 429) &&
        headers_retry_after(buf_str(&ending->response->head), clock_wall(), &wait))
        ending->asked_wait = MIN(wait, LONGEST_RETRY_AFTER);
    if (ending->status != 429 && ending->status != 503) {
        if (may_ask_origin_to_wait && ending->asked_wait > 0)
            politeness_hold(politeness, ending->now + ending->asked_wait);
        politeness_recover(politeness);
        return;
    }
    politeness_slow_down(politeness, ending->options);
    if (ending->asked_wait >= 0 || ending->job->attempts < ending->options->retries)
        politeness_hold(politeness, ending->now + wait_before_retry(ending));
}

static void begin_rest(struct ending *ending)
{
    struct politeness *politeness = &ending->origin->hostname->politeness;
    struct report *report = &ending->record.report;
    report->rest = politeness_end(politeness, ending->options, robots_cache_crawl_delay(ending->origin),
                                  ending->response->duration, ending->now);
    /* What the server has asked for holds after a restart too. */
    int64_t asked = MAX(robots_cache_crawl_delay(ending->origin), politeness->held_until - ending->now);
    report->rest_until = asked > 0 ? clock_wall() + asked : 0;
}

static void retry(struct ending *ending, bool counts)
{
    struct job *job = ending->job;
    struct record *record = &ending->record;
    int64_t wait = counts ? wait_before_retry(ending) : MAX(ending->asked_wait, 0);
    job->attempts += counts;
    job->due = ending->now + wait;
    record->report.kind = REPORT_RETRY;
    record->report.retry_at = clock_wall() + wait;
    record->note.reason = (uint8_t)ending->error->reason;
    record->detail = str_of(ending->error->detail.text);
    send_record(job, record, NULL);
    counters_add(ending->origin->spider->ring, COUNTER_retries, 1);
    origin_keep(job);
}

static enum page_truncation truncation_of(const struct fetch_error *error)
{
    if (!error->reason)
        return PAGE_WHOLE;
    if (error->fault == FETCH_BODY_SIZE)
        return PAGE_CUT_LENGTH;
    return error->reason == REASON_TIMEOUT ? PAGE_CUT_TIME : PAGE_CUT_DISCONNECT;
}

static void send_response(struct ending *ending, enum report_kind kind)
{
    const struct request *request = ending->request;
    struct record *record = &ending->record;
    record->report.kind = (uint8_t)kind;
    record->report.flags |= ending->origin->hostname->domain->jar.count ? REPORT_COOKIES : 0;
    record->report.flags |= request->ignores_robots ? REPORT_IGNORES_ROBOTS : 0;
    record->report.max_size = (uint64_t)request->fetch.max_size;
    record->report.old_page = kind == REPORT_PAGE ? ending->job->old_page : 0;
    record->page = (struct page_row){.time = record->note.time,
                                     .duration = record->note.duration,
                                     .status = (uint16_t)ending->status,
                                     .attempts = ending->job->attempts,
                                     .truncation = (uint8_t)truncation_of(ending->error)};
    if (request->fetch.endpoint.has_address)
        record->page.address = request->fetch.endpoint.address;
    record->request = buf_str(&request->stored);
    record->head = buf_str(&ending->response->head);
    send_record(ending->job, record, &ending->response->body);
    counters_add(ending->origin->spider->ring, COUNTER_responses, 1);
}

/* The next hop gets a temporary origin of its own, so that it too passes the address guard and is polite to
 * the server that it goes to. */
static bool follow_robots_redirect(const struct ending *ending)
{
    const struct job *job = ending->job;
    struct str location = headers_get(buf_str(&ending->response->head), STR("Location"));
    struct buf resolved = {0}, bare = {0};
    struct url url;
    bool follows = ending->status / 100 == 3 && location.len && job->route.hops < ROUTE_MAX_HOPS &&
                   url_resolve(&resolved, &job->url, location, NULL, &url) == URL_OK;
    if (follows) {
        url_without_userinfo(&bare, &url, &url);
        struct job *next =
            job_new(origin_add_stand_in(job->origin->spider, url_origin(&url)), JOB_ROBOTS, url.text);
        next->owner = job->owner;
        next->id = job->id;
        next->old_page = job->old_page;
        next->route = job->route;
        next->route.hops++;
        next->route.flags |= url_is_https(&job->url) ? ROUTE_DOWNGRADED : 0;
        origin_keep(next);
    }
    buf_free(&resolved);
    buf_free(&bare);
    return follows;
}

static bool take_response(struct ending *ending)
{
    struct job *job = ending->job;
    bool is_redirect =
        ending->status / 100 == 3 && headers_get(buf_str(&ending->response->head), STR("Location")).len;
    bool is_poor = ending->status == 408 || ending->status == 429 || ending->status / 100 == 5 ||
                   (ending->error->may_pass && !is_redirect);
    bool is_final = job->purpose == JOB_PROBE || !is_poor ||
                    (job->attempts >= ending->options->retries && !ending->is_in_outage);
    bool is_hop = is_final && job->purpose == JOB_ROBOTS && follow_robots_redirect(ending);
    /* Before the rest is measured, since the rules may ask for a longer one. */
    if (is_final && job->purpose == JOB_ROBOTS && !is_hop)
        robots_cache_learn(job->owner, ending->status, buf_str(&ending->response->head),
                           buf_str(&ending->response->body.memory));
    begin_rest(ending);
    if (!is_final) {
        retry(ending, !ending->is_in_outage);
        return false;
    }
    if (job->purpose == JOB_PROBE)
        ending->origin->is_probing = false;
    send_response(ending, is_hop ? REPORT_HOP : REPORT_PAGE);
    free(job);
    return true;
}

/* Whether to send the request again at once, to the host's next address or with the lenient client. Neither
 * counts as a retry. */
static bool has_other_route(struct ending *ending)
{
    const struct fetch_endpoint *endpoint = &ending->request->fetch.endpoint;
    struct hostname *hostname = ending->origin->hostname;
    if (ending->error->is_silence && !ending->error->connected && !endpoint->proxy) {
        hostname->preferred = (uint8_t)((endpoint->choice + 1) % hostname->address_count);
        ending->job->detours = (uint8_t)((ending->job->detours + 1) % hostname->address_count);
        return ending->job->detours > 0;
    }
    if (!ending->error->is_malformed)
        return false;
    if (ending->error->fault != FETCH_HEAD_CUT && hostname->malformed < UINT8_MAX)
        hostname->malformed++;
    return ending->job->lenient = true;
}

/* Whether to give up on the whole origin without retries: its certificate is bad, or it has never answered
 * and either refuses connections or cannot be reached while no other host can. */
static bool is_hopeless(const struct ending *ending)
{
    const struct spider *spider = ending->origin->spider;
    return ending->error->fault == FETCH_CERTIFICATE ||
           (ending->error->fault == FETCH_UNREACHABLE && !ending->origin->has_answered &&
            !spider->origins_silenced && (ending->error->os_error == ECONNREFUSED || !spider->has_answer));
}

static void take_failure(struct ending *ending)
{
    struct job *job = ending->job;
    struct origin *origin = ending->origin;
    struct fetch_error *error = ending->error;
    if (job->purpose == JOB_ROBOTS && ending->response->has_head && error->fault) {
        struct error cause = error->detail;
        error_set(&error->detail, "only a part of robots.txt came: %s", cause.text);
    }
    begin_rest(ending);
    if (has_other_route(ending)) {
        retry(ending, false);
        return;
    }
    if (job->purpose == JOB_PROBE && error->is_silence) {
        host_health_probe_failed(job, error->reason, error->detail.text);
        return;
    }
    bool hopeless = is_hopeless(ending);
    if (hopeless)
        host_health_give_up(origin, error->reason, error->detail.text);
    bool is_known = job->purpose == JOB_URL && error->is_silence &&
                    host_health_note_silence(origin, ending->error->connected);
    int64_t retries = job->purpose == JOB_ROBOTS
                          ? host_health_patience(origin->spider, ending->options, false)
                          : ending->options->retries;
    if (!hopeless && error->may_pass && job->purpose != JOB_PROBE && (is_known || job->attempts < retries))
        retry(ending, !is_known);
    else
        fail(job, &ending->record, error->reason, error->detail.text);
}

static void take_failed_probe(struct ending *ending)
{
    struct error why;
    politeness_hold(&ending->origin->hostname->politeness, ending->now + ending->asked_wait);
    begin_rest(ending);
    error_set(&why, "its gateway answers %d", ending->status);
    host_health_probe_failed(ending->job, REASON_CONNECT, why.text);
}

/* Whether there is a response to store. A robots.txt that was cut short is none, since its first half may
 * allow what the whole forbids. */
static bool has_response(const struct ending *ending)
{
    if (!ending->response->has_head || ending->error->fault == FETCH_PROXY_LOGIN ||
        ending->error->is_malformed)
        return false;
    return ending->job->purpose != JOB_ROBOTS || !ending->error->reason ||
           ending->error->fault == FETCH_BODY_SIZE ||
           headers_status(buf_str(&ending->response->head)) / 100 != 2;
}

static enum url_limit limit_of(enum fetch_fault fault)
{
    static const enum url_limit limits[] = {[FETCH_BODY_SIZE] = URL_LIMIT_PAGE_SIZE,
                                            [FETCH_HEAD_SIZE] = URL_LIMIT_HEAD_SIZE,
                                            [FETCH_MAX_TIME] = URL_LIMIT_MAX_TIME,
                                            [FETCH_TIMEOUT] = URL_LIMIT_TIMEOUT};
    return fault < COUNT_OF(limits) ? limits[fault] : URL_LIMIT_NONE;
}

static void take_back(struct job *job)
{
    struct origin *origin = job->origin;
    politeness_end(&origin->hostname->politeness, origin_options(origin), robots_cache_crawl_delay(origin), 0,
                   clock_now());
    origin_keep(job);
}

bool outcome_of_response(struct job *job, const struct request *request, struct fetch_response *response)
{
    if (response->error.fault == FETCH_CANCELLED) {
        take_back(job);
        return false;
    }
    struct ending ending = {request,
                            response,
                            job,
                            job->origin,
                            origin_options(job->origin),
                            &response->error,
                            .now = clock_now(),
                            .asked_wait = -1};
    ending.record.report.limit = (uint8_t)limit_of(response->error.fault);
    ending.record.note = (struct note_row){.time = response->began_wall, .duration = response->duration};
    ending.origin->hostname->avoid_http2 |= response->error.fault == FETCH_HTTP2;
    if (!has_response(&ending)) {
        take_failure(&ending);
        return false;
    }
    struct buf cookies = {0};
    ending.status = headers_status(buf_str(&response->head));
    ending.record.note.status = (uint16_t)ending.status;
    heed_status(&ending);
    if (!host_health_is_gateways(ending.status)) {
        host_health_note_answer(ending.job);
    } else if (ending.job->purpose == JOB_PROBE) {
        take_failed_probe(&ending);
        return false;
    } else {
        ending.is_in_outage = host_health_note_gateway(ending.job);
    }
    take_cookies(&ending, &cookies);
    bool fetched = take_response(&ending);
    buf_free(&cookies);
    return fetched;
}
