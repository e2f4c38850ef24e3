#include "spiderd/jobs/outcome.h"

#include <errno.h>
#include <stdlib.h>

#include "spiderd/fetch/fetch_error.h"
#include "spiderd/jobs/robots_cache.h"
#include "spiderd/publish.h"
#include "spiderd/sched/host_health.h"
#include "web/http/headers.h"

#define LONGEST_RETRY_AFTER DAY

/* A finished transfer on its way to a record. */
struct ending {
    struct transfer *transfer;
    struct job *job;
    struct host *host;
    const struct options *options;
    struct trouble trouble;
    int status;              /* 0 without a head */
    int64_t now, asked_wait; /* Retry-After, or -1 */
    bool is_in_outage;       /* the host was known to be down behind its gateway */
    struct record record;
};

static void send_record(struct job *job, struct record *record, struct download *body)
{
    struct spider *spider = job->host->spider;
    record->report.url = job->id;
    record->report.attempts = job->attempts;
    record->report.flags |= job->owner->flags & HOST_OPENED ? REPORT_OPENED : 0;
    record->url = job->url.text;
    record->page.pass = record->note.pass = spider->pass;
    if (job->id)
        outbox_add(spider->outbox, record, body);
}

static void fail(struct job *job, struct record *record, enum reason reason, const char *detail)
{
    bool may_pass = reason == REASON_DNS || reason == REASON_CONNECT || reason == REASON_TIMEOUT;
    record->report.kind = REPORT_FINAL;
    record->report.flags |= may_pass ? REPORT_SETBACK : 0;
    record->report.reason = record->note.reason = (uint8_t)reason;
    record->note.final = true;
    record->detail = str_of(detail);
    send_record(job, record, NULL);

    struct host *owner = job->owner;
    if (job->purpose == JOB_PROBE)
        owner->is_probing = false;
    /* Without its rules nothing may be fetched from a host, so its URLs share the reason. */
    if (job->purpose == JOB_ROBOTS && !rulebook_miss(owner) && !outage_obituary(owner))
        outage_give_up(owner, reason, detail);
    free(job);
}

void outcome_without_transfer(struct job *job, enum reason reason, unsigned flags, const char *detail)
{
    fail(job, &(struct record){.report.flags = (uint8_t)flags, .note.time = clock_wall()}, reason, detail);
}

static void take_cookies(struct ending *ending, struct buf *saved)
{
    struct site *site = ending->host->server->site;
    bool changed = false;
    for (struct str rest = buf_str(&ending->transfer->head), value;
         headers_next_named(&rest, STR("Set-Cookie"), &value);)
        changed |= cookie_set(&site->jar, ending->job->url.text, value, clock_wall());
    if (!changed)
        return;
    cookie_save(&site->jar, saved);
    ending->record.site = str_of(site->domain);
    ending->record.cookies = buf_str(saved);
}

static int64_t wait_before_retry(const struct ending *ending)
{
    return ending->asked_wait >= 0 ? ending->asked_wait
                                   : outage_backoff(ending->options, ending->job->attempts);
}

static void heed_status(struct ending *ending)
{
    struct pace *pace = &ending->host->server->pace;
    int64_t wait;
    bool may_ask_host_to_wait =
        ending->status / 100 == 3 || ending->status == 403; /* as some rate limits answer */
    if ((may_ask_host_to_wait || ending->status >= 429) &&
        headers_retry_after(buf_str(&ending->transfer->head), clock_wall(), &wait))
        ending->asked_wait = MIN(wait, LONGEST_RETRY_AFTER);
    if (ending->status != 429 && ending->status != 503) {
        if (may_ask_host_to_wait && ending->asked_wait > 0)
            pace_hold(pace, ending->now + ending->asked_wait);
        pace_recover(pace);
        return;
    }
    pace_slow_down(pace, ending->options);
    if (ending->asked_wait >= 0 || ending->job->attempts < ending->options->retries)
        pace_hold(pace, ending->now + wait_before_retry(ending));
}

static void begin_rest(struct ending *ending)
{
    struct pace *pace = &ending->host->server->pace;
    struct report *report = &ending->record.report;
    report->rest = pace_end(pace, ending->options, rulebook_crawl_delay(ending->host),
                            ending->now - ending->transfer->began, ending->now);
    /* What the server has asked for holds after a restart too. */
    int64_t asked = MAX(rulebook_crawl_delay(ending->host), pace->held_until - ending->now);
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
    record->note.reason = (uint8_t)ending->trouble.reason;
    record->detail = str_of(ending->trouble.detail.text);
    send_record(job, record, NULL);
    counters_add(ending->host->spider->ring, COUNTER_retries, 1);
    host_keep(job);
}

static void send_response(struct ending *ending, enum report_kind kind)
{
    struct transfer *transfer = ending->transfer;
    struct record *record = &ending->record;
    record->report.kind = (uint8_t)kind;
    record->report.flags |= ending->host->server->site->jar.count ? REPORT_COOKIES : 0;
    record->report.flags |= transfer->ignores_robots ? REPORT_IGNORES_ROBOTS : 0;
    record->report.max_size = (uint64_t)transfer->max_size;
    record->report.old_page = kind == REPORT_PAGE ? ending->job->old_page : 0;
    record->page = (struct page_row){.time = record->note.time,
                                     .duration = record->note.duration,
                                     .status = (uint16_t)ending->status,
                                     .attempts = ending->job->attempts,
                                     .truncation = (uint8_t)ending->trouble.truncation};
    if (transfer->route.has_address)
        record->page.address = transfer->route.address;
    record->request = buf_str(&transfer->request.stored);
    record->head = buf_str(&transfer->head);
    send_record(ending->job, record, &transfer->body);
    counters_add(ending->host->spider->ring, COUNTER_responses, 1);
}

/* The next hop has a stand-in for a host, so that it too passes the guard and waits its turn at its server.
 */
static bool follow_robots_redirect(const struct ending *ending)
{
    const struct job *job = ending->job;
    struct str location = headers_get(buf_str(&ending->transfer->head), STR("Location"));
    struct buf resolved = {0}, bare = {0};
    struct url url;
    bool follows = ending->status / 100 == 3 && location.len && job->way.hops < WAY_MAX_HOPS &&
                   url_resolve(&resolved, &job->url, location, NULL, &url) == URL_OK;
    if (follows) {
        url_without_userinfo(&bare, &url, &url);
        struct job *next =
            job_new(host_add_stand_in(job->host->spider, url_origin(&url)), JOB_ROBOTS, url.text);
        next->owner = job->owner;
        next->id = job->id;
        next->old_page = job->old_page;
        next->way = job->way;
        next->way.hops++;
        next->way.flags |= url_is_https(&job->url) ? WAY_DOWNGRADED : 0;
        host_keep(next);
    }
    buf_free(&resolved);
    buf_free(&bare);
    return follows;
}

static bool take_response(struct ending *ending)
{
    struct job *job = ending->job;
    bool is_redirect =
        ending->status / 100 == 3 && headers_get(buf_str(&ending->transfer->head), STR("Location")).len;
    bool is_poor = ending->status == 408 || ending->status == 429 || ending->status / 100 == 5 ||
                   (ending->trouble.may_pass && !is_redirect);
    bool is_final = job->purpose == JOB_PROBE || !is_poor ||
                    (job->attempts >= ending->options->retries && !ending->is_in_outage);
    bool is_hop = is_final && job->purpose == JOB_ROBOTS && follow_robots_redirect(ending);
    /* Before the rest is measured, since the rules may ask for a longer one. */
    if (is_final && job->purpose == JOB_ROBOTS && !is_hop)
        rulebook_learn(job->owner, ending->status, buf_str(&ending->transfer->head),
                       buf_str(&ending->transfer->body.memory));
    begin_rest(ending);
    if (!is_final) {
        retry(ending, !ending->is_in_outage);
        return false;
    }
    if (job->purpose == JOB_PROBE)
        ending->host->is_probing = false;
    send_response(ending, is_hop ? REPORT_HOP : REPORT_PAGE);
    free(job);
    return true;
}

/* Whether the same request is worth making in another way at once, without counting as a retry. */
static bool has_other_way(struct ending *ending)
{
    const struct transfer *transfer = ending->transfer;
    struct server *server = ending->host->server;
    if (ending->trouble.is_silence && !transfer->connected && !transfer->route.proxy) {
        server->preferred = (uint8_t)((transfer->route.choice + 1) % server->address_count);
        ending->job->detours = (uint8_t)((ending->job->detours + 1) % server->address_count);
        return ending->job->detours > 0;
    }
    if (!ending->trouble.is_oddity || !transfer_could_go_by_hand(transfer))
        return false;
    if (transfer->code != CURLE_OK && server->oddities < UINT8_MAX)
        server->oddities++;
    return ending->job->by_hand = true;
}

/* Where nothing listens, or there is no route at all, a host that has never answered will not do so soon. */
static bool is_hopeless(const struct ending *ending)
{
    const struct spider *spider = ending->host->spider;
    return ending->transfer->code == CURLE_PEER_FAILED_VERIFICATION ||
           (ending->transfer->code == CURLE_COULDNT_CONNECT && !ending->host->has_answered &&
            !spider->hosts_silenced && (ending->transfer->os_error == ECONNREFUSED || !spider->has_answer));
}

static void take_failure(struct ending *ending)
{
    struct job *job = ending->job;
    struct host *host = ending->host;
    struct trouble *trouble = &ending->trouble;
    if (job->purpose == JOB_ROBOTS && ending->transfer->has_head && trouble->truncation) {
        struct error cause = trouble->detail;
        error_set(&trouble->detail, "only a part of robots.txt came: %s", cause.text);
    }
    begin_rest(ending);
    if (has_other_way(ending)) {
        retry(ending, false);
        return;
    }
    if (job->purpose == JOB_PROBE && trouble->is_silence) {
        outage_probe_failed(job, trouble->reason, trouble->detail.text);
        return;
    }
    bool hopeless = is_hopeless(ending);
    if (hopeless)
        outage_give_up(host, trouble->reason, trouble->detail.text);
    bool is_known = job->purpose == JOB_URL && trouble->is_silence &&
                    outage_note_silence(host, ending->transfer->connected);
    int64_t retries = job->purpose == JOB_ROBOTS ? outage_patience(host->spider, ending->options, false)
                                                 : ending->options->retries;
    if (!hopeless && trouble->may_pass && job->purpose != JOB_PROBE && (is_known || job->attempts < retries))
        retry(ending, !is_known);
    else
        fail(job, &ending->record, trouble->reason, trouble->detail.text);
}

static void take_failed_probe(struct ending *ending)
{
    struct error why;
    pace_hold(&ending->host->server->pace, ending->now + ending->asked_wait);
    begin_rest(ending);
    error_set(&why, "its gateway answers %d", ending->status);
    outage_probe_failed(ending->job, REASON_CONNECT, why.text);
}

/* Half of a robots.txt may allow what the whole forbids, so that is no answer. */
static bool has_response(const struct ending *ending)
{
    const struct transfer *transfer = ending->transfer;
    if (!transfer->has_head || ending->trouble.is_proxys ||
        (ending->trouble.is_oddity && transfer_could_go_by_hand(transfer)))
        return false;
    return ending->job->purpose != JOB_ROBOTS || !ending->trouble.reason || transfer->cutoff == CUTOFF_SIZE ||
           headers_status(buf_str(&transfer->head)) / 100 != 2;
}

bool outcome_of_transfer(struct transfer *transfer)
{
    struct ending ending = {
        transfer,           transfer->job,   transfer->job->host, host_options(transfer->job->host),
        .now = clock_now(), .asked_wait = -1};
    trouble_of(transfer, &ending.trouble);
    ending.record.report.limit = (uint8_t)ending.trouble.limit;
    ending.record.note =
        (struct note_row){.time = transfer->began_wall, .duration = ending.now - transfer->began};
    ending.host->server->avoid_http2 |= transfer->code == CURLE_HTTP2 || transfer->code == CURLE_HTTP2_STREAM;
    if (!has_response(&ending)) {
        take_failure(&ending);
        return false;
    }
    struct buf cookies = {0};
    ending.status = headers_status(buf_str(&transfer->head));
    ending.record.note.status = (uint16_t)ending.status;
    heed_status(&ending);
    if (!outage_is_gateways(ending.status)) {
        outage_note_answer(ending.job);
    } else if (ending.job->purpose == JOB_PROBE) {
        take_failed_probe(&ending);
        return false;
    } else {
        ending.is_in_outage = outage_note_gateway(ending.job);
    }
    take_cookies(&ending, &cookies);
    bool fetched = take_response(&ending);
    buf_free(&cookies);
    return fetched;
}

bool outcome_of_drop(struct transfer *transfer)
{
    struct host *host = transfer->job->host;
    pace_end(&host->server->pace, host_options(host), rulebook_crawl_delay(host), 0, clock_now());
    host_keep(transfer->job);
    return false;
}
