#include "spiderd/jobs/outcome.h"

#include <errno.h>

#include "spiderd/jobs/cookies.h"
#include "spiderd/jobs/issuer_job.h"
#include "spiderd/jobs/probe_job.h"
#include "spiderd/origin_cache.h"
#include "spiderd/publish.h"
#include "spiderd/sched/retry.h"
#include "web/http/headers.h"

static void send_record(struct job *job, struct record *record, struct download *body)
{
    if (!job->id)
        return;
    struct buf cookies = {0};
    record->report.url = job->id;
    record->report.attempts = job->attempts;
    record->report.flags |= origin_cached(job->owner)->flags & ORIGIN_OPENED ? REPORT_OPENED : 0;
    record->url = job->url.text;
    record->page.pass = record->note.pass = job->spider->pass;
    cookies_save(origin_cached(job->origin)->cookies, record, &cookies);
    publish_add(job->spider->publish, record, body);
    buf_free(&cookies);
}

static void fail(struct job *job, const struct outcome *outcome, struct record *record, enum reason reason,
                 const char *detail)
{
    bool may_pass = reason == REASON_DNS || reason == REASON_CONNECT || reason == REASON_TIMEOUT;
    record->report.kind = REPORT_FINAL;
    record->report.flags |= may_pass ? REPORT_TRANSIENT : 0;
    record->report.reason = record->note.reason = (uint8_t)reason;
    record->note.final = true;
    record->detail = str_of(detail);
    send_record(job, record, NULL);
    if (job->kind->on_failure)
        job->kind->on_failure(job, outcome, reason, detail);
    job_free(job);
}

void outcome_without_transfer(struct job *job, enum reason reason, unsigned flags, const char *detail)
{
    struct record record = {.report.flags = (uint8_t)flags, .note.time = clock_wall()};
    fail(job, NULL, &record, reason, detail);
}

void outcome_give_up_origin(struct origin *origin, enum reason reason, const char *detail)
{
    if (host_health_give_up(&origin->health, reason, detail, clock_now()))
        log_event("%s has stopped answering (%s); its URLs fail until it is back", origin->name,
                  origin->health.downtime->detail);
}

static void end_flight(struct outcome *outcome)
{
    struct origin *origin = outcome->job->origin;
    struct report *report = &outcome->record.report;
    report->rest = scheduler_end(&outcome->job->spider->scheduler, outcome->flight, outcome->now);
    /* A rest that the server has asked for is stored, so that it holds after a restart too. */
    int64_t asked = MAX(origin_crawl_delay(origin), origin->hostname->politeness.held_until - outcome->now);
    report->rest_since = clock_wall();
    report->rest_until = asked > 0 ? report->rest_since + asked : 0;
}

int64_t outcome_retry_wait(const struct job *job, const struct outcome *outcome, int64_t retries)
{
    if (job->attempts >= retries)
        return OUTCOME_GIVE_UP;
    return outcome->asked_wait != RETRY_NOT_ASKED ? outcome->asked_wait
                                                  : retry_backoff(origin_options(job->origin), job->attempts);
}

static void retry_after(struct outcome *outcome, int64_t wait)
{
    struct job *job = outcome->job;
    struct record *record = &outcome->record;
    end_flight(outcome);
    record->report.kind = REPORT_RETRY;
    record->report.retry_at = clock_wall() + wait;
    record->note.reason = (uint8_t)outcome->response->error.reason;
    record->detail = str_of(outcome->response->error.detail.text);
    send_record(job, record, NULL);
    counters_add(job->spider->ring, COUNTER_retries, job->id != 0);
    pending_keep(job->origin, &job->pending, outcome->now + wait);
}

/* A POST that may have reached the server is not sent again. Failed logins, for one, can lock an account. */
static bool may_have_had_effect(const struct outcome *outcome)
{
    return !fetch_request_is_safe(&outcome->request->fetch) &&
           (outcome->response->has_head || outcome->response->error.connected);
}

/* False if the job has had all its retries. An attempt during an outage of the origin does not use one. */
static bool retry(struct outcome *outcome, enum health_verdict verdict)
{
    struct job *job = outcome->job;
    if (may_have_had_effect(outcome))
        return false;
    if (verdict == HEALTH_OUTAGE) {
        retry_after(outcome, MAX(outcome->asked_wait, 0));
        return true;
    }
    int64_t wait = job->kind->retry_wait
                       ? job->kind->retry_wait(job, outcome)
                       : outcome_retry_wait(job, outcome, origin_options(job->origin)->retries);
    if (wait == OUTCOME_GIVE_UP)
        return false;
    job->attempts++;
    retry_after(outcome, wait);
    return true;
}

/* After silence or a gateway's error. A precondition needs no probe, since it holds up the origin anyway. */
static enum health_verdict note_no_answer(const struct outcome *outcome)
{
    const struct job *job = outcome->job;
    struct origin *origin = job->origin;
    if (job_is_precondition(job) || (pending_has_preconditions(origin) && !origin->health.is_suspect))
        return HEALTH_OWN_FAULT;
    enum health_verdict verdict =
        outcome->status ? host_health_note_gateway_error(&origin->health, job->attempts > 0)
                        : host_health_note_silence(&origin->health, &job->spider->scheduler.network,
                                                   outcome->response->error.connected);
    if (verdict == HEALTH_PROBE)
        probe_job_start(origin);
    return verdict;
}

static enum health_verdict note_answer(const struct outcome *outcome)
{
    const struct job *job = outcome->job;
    if (host_health_is_gateway_error(outcome->status))
        return note_no_answer(outcome);
    host_health_note_answer(&job->origin->health, &job->spider->scheduler.network, !job_is_precondition(job));
    if (job->id && !job_is_precondition(job))
        origin_cached(job->origin)->last_answered = job->id;
    return HEALTH_OWN_FAULT;
}

static enum page_truncation truncation_of(const struct fetch_error *error)
{
    if (error->fault == FETCH_UNWANTED)
        return PAGE_ONLY_HEAD;
    if (!error->reason)
        return PAGE_WHOLE;
    if (error->fault == FETCH_BODY_SIZE)
        return PAGE_CUT_LENGTH;
    return error->reason == REASON_TIMEOUT ? PAGE_CUT_TIME : PAGE_CUT_DISCONNECT;
}

static void describe_response(struct outcome *outcome)
{
    const struct job *job = outcome->job;
    const struct request *request = outcome->request;
    struct record *record = &outcome->record;
    record->report.kind = REPORT_PAGE;
    record->report.flags |= origin_cached(job->origin)->cookies->jar.count ? REPORT_COOKIES : 0;
    record->report.flags |= request->ignores_robots ? REPORT_IGNORES_ROBOTS : 0;
    record->report.max_size = (uint64_t)request->fetch.max_size;
    record->report.old_page = job->old_page;
    record->page = (struct page_row){.time = record->note.time,
                                     .duration = record->note.duration,
                                     .status = (uint16_t)outcome->status,
                                     .attempts = job->attempts,
                                     .truncation = (uint8_t)truncation_of(&outcome->response->error)};
    if (request->fetch.endpoint.has_address)
        record->page.address = request->fetch.endpoint.address;
    record->request = buf_str(&request->stored);
    record->head = buf_str(&outcome->response->head);
}

static bool is_rejected(const struct outcome *outcome)
{
    for (size_t i = 0; i < JOB_KIND_COUNT && !job_is_precondition(outcome->job); i++)
        if (job_kinds[i]->reject_others && job_kinds[i]->reject_others(outcome->job, outcome))
            return true;
    return false;
}

/* Whether the server has answered Basic authentication, which is sent unasked, with a Digest challenge. */
static bool asks_for_digest(const struct outcome *outcome)
{
    const struct fetch_request *request = &outcome->request->fetch;
    if (outcome->status != 401 || !request->user || request->uses_digest)
        return false;
    for (struct str rest = buf_str(&outcome->response->head), value;
         headers_next_named(&rest, STR("WWW-Authenticate"), &value);)
        while (value.len)
            if (str_starts_nocase(headers_cut_item(&value), STR("Digest ")))
                return true;
    return false;
}

static void skip_for_type(struct outcome *outcome)
{
    struct error *why = &outcome->response->error.detail;
    error_set(why, "%.*s is in exclude-type",
              STR_ARG(headers_content_type(buf_str(&outcome->response->head)).media));
    end_flight(outcome);
    fail(outcome->job, outcome, &outcome->record, REASON_TYPE, why->text);
}

/* Returns whether it is the final one. */
static bool take_response(struct outcome *outcome)
{
    struct job *job = outcome->job;
    struct str head = buf_str(&outcome->response->head);
    outcome->status = headers_status(head);
    outcome->record.note.status = (uint16_t)outcome->status;
    outcome->asked_wait = retry_asked_wait(outcome->status, head, clock_wall());
    retry_heed_status(&job->origin->hostname->politeness, origin_options(job->origin), outcome->status,
                      outcome->asked_wait, job->attempts, outcome->now);
    if (!outcome->request->is_anonymous)
        cookies_take(origin_cached(job->origin)->cookies, job->url.text, head);
    enum health_verdict verdict = note_answer(outcome);
    bool is_redirect = outcome->status / 100 == 3 && headers_get(head, STR("Location")).len;
    bool went_badly = retry_may_help(outcome->status) || (outcome->response->error.may_pass && !is_redirect);
    if (went_badly && retry(outcome, verdict))
        return false;
    bool needs_digest = asks_for_digest(outcome);
    job->origin->hostname->wants_digest |= needs_digest;
    if (needs_digest || is_rejected(outcome)) {
        retry_after(outcome, 0);
        return false;
    }
    if (request_was_excluded(outcome->request, outcome->response)) {
        skip_for_type(outcome);
        return false;
    }

    describe_response(outcome);
    if (job->kind->on_response)
        job->kind->on_response(job, outcome);
    end_flight(outcome); /* only now, since a robots.txt may have asked for a longer rest */
    send_record(job, &outcome->record, &outcome->response->body);
    counters_add(job->spider->ring, COUNTER_responses, 1);
    job_free(job);
    return true;
}

/* Whether to send the request again: to the host's next address, with a certificate that was missing, over
 * HTTP/1.1, or with the lenient client. None of these counts as a retry. */
static bool has_other_way(struct outcome *outcome)
{
    const struct fetch_endpoint *endpoint = &outcome->request->fetch.endpoint;
    const struct fetch_error *error = &outcome->response->error;
    struct job *job = outcome->job;
    struct hostname *hostname = job->origin->hostname;
    if (error->is_silence && !error->connected && !endpoint->proxy) {
        hostname->preferred = (uint8_t)((endpoint->choice + 1) % hostname->address_count);
        job->detours = (uint8_t)((job->detours + 1) % hostname->address_count);
        return job->detours > 0;
    }
    if (error->issuer_url.len)
        return issuer_job_start(job, buf_str(&error->issuer_url));
    if (!error->is_malformed)
        return error->needs_http1;
    if (error->fault != FETCH_HEAD_CUT && hostname->malformed < UINT8_MAX)
        hostname->malformed++;
    return job->lenient = true;
}

/* Whether to give up on the whole origin without retries. */
static bool is_hopeless(const struct job *job, const struct fetch_error *error)
{
    return error->fault == FETCH_CERTIFICATE ||
           (error->fault == FETCH_UNREACHABLE &&
            host_health_is_hopeless(&job->origin->health, &job->spider->scheduler.network,
                                    error->os_error == ECONNREFUSED));
}

static void take_failure(struct outcome *outcome)
{
    struct job *job = outcome->job;
    struct fetch_error *error = &outcome->response->error;
    if (outcome->request->fetch.needs_whole && outcome->response->has_head && error->fault) {
        struct error cause = error->detail;
        error_set(&error->detail, "only a part of %s came: %s", outcome->request->what, cause.text);
    }
    if (has_other_way(outcome)) {
        retry_after(outcome, 0);
        return;
    }
    if (is_hopeless(job, error))
        outcome_give_up_origin(job->origin, error->reason, error->detail.text);
    else if (error->may_pass &&
             retry(outcome, error->is_silence ? note_no_answer(outcome) : HEALTH_OWN_FAULT))
        return;
    end_flight(outcome);
    fail(job, outcome, &outcome->record, error->reason, error->detail.text);
}

static bool is_usable(const struct request *request, const struct fetch_response *response)
{
    const struct fetch_error *error = &response->error;
    if (!response->has_head || error->fault == FETCH_PROXY_LOGIN || error->is_malformed || error->needs_http1)
        return false;
    bool was_cut = error->reason && error->fault != FETCH_BODY_SIZE;
    return !(was_cut && request->fetch.needs_whole && headers_status(buf_str(&response->head)) / 100 == 2);
}

static enum url_limit limit_of(enum fetch_fault fault)
{
    static const enum url_limit limits[] = {[FETCH_BODY_SIZE] = URL_LIMIT_PAGE_SIZE,
                                            [FETCH_HEAD_SIZE] = URL_LIMIT_HEAD_SIZE,
                                            [FETCH_MAX_TIME] = URL_LIMIT_MAX_TIME,
                                            [FETCH_TIMEOUT] = URL_LIMIT_TIMEOUT};
    return fault < COUNT_OF(limits) ? limits[fault] : URL_LIMIT_NONE;
}

/* A login is kept even if its form was sent, since its failure would turn a pause or a stop into an error. */
static void take_cancellation(struct outcome *outcome)
{
    struct job *job = outcome->job;
    scheduler_cancel(&job->spider->scheduler, outcome->flight, outcome->now);
    if (may_have_had_effect(outcome) && !job_is_precondition(job))
        fail(job, outcome, &outcome->record, REASON_TIMEOUT, "the crawl was halted before the answer came");
    else
        pending_keep(job->origin, &job->pending, job->pending.due);
}

bool outcome_of_response(struct job *job, struct flight *flight, const struct request *request,
                         struct fetch_response *response)
{
    struct outcome outcome = {request,    response,        .asked_wait = RETRY_NOT_ASKED, .now = clock_now(),
                              .job = job, .flight = flight};
    outcome.record.report.limit = (uint8_t)limit_of(response->error.fault);
    outcome.record.note = (struct note_row){.time = response->began_wall, .duration = response->duration};
    if (response->error.fault == FETCH_CANCELLED) {
        take_cancellation(&outcome);
        return false;
    }
    job->origin->hostname->avoid_http2 |= response->error.fault == FETCH_HTTP2;
    if (is_usable(request, response))
        return take_response(&outcome);
    take_failure(&outcome);
    return false;
}
