#include "spiderd/jobs/probe_job.h"

#include "spiderd/jobs/outcome.h"
#include "spiderd/origin_cache.h"
#include "spiderd/sched/retry.h"
#include "web/robots/robots.h"

/* Asks for robots.txt, unless we have never had it: it may be the one thing that the origin does not answer.
 */
void probe_job_start(struct origin *origin)
{
    const struct cached_origin *cached = origin_cached(origin);
    struct url_entry entry;
    struct buf text = {0};
    if (!cached->of_kind[JOB_robots] && cached->last_answered)
        urls_need(spider_txn(cached->spider), cached->last_answered, &entry);
    else
        entry.url = url_of_robots(&text, str_of(origin->name));
    struct job *job = job_start(origin, &probe_job, entry.url.text, PENDING_NOW);
    job->route.flags = ROUTE_DOWNGRADED; /* we do not know its route, so no secret goes with it over http */
    job_make_precondition(job);
    buf_free(&text);
}

static void prepare(const struct job *job, struct request *request)
{
    (void)job;
    request->fetch.max_size = ROBOTS_MAX_SIZE + 1;
    request->fetch.in_memory = true;
}

static bool is_unanswered(const struct outcome *outcome)
{
    return outcome->status ? host_health_is_gateway_error(outcome->status)
                           : outcome->response->error.is_silence;
}

static int64_t retry_wait(const struct job *job, const struct outcome *outcome)
{
    struct origin *origin = job->origin;
    const struct options *options = origin_options(origin);
    if (!is_unanswered(outcome))
        return OUTCOME_GIVE_UP;
    politeness_hold(&origin->hostname->politeness, outcome->now + outcome->asked_wait);
    unsigned patience =
        host_health_patience(&job->spider->scheduler.network, options, origin->health.has_answered);
    return job->attempts < patience ? retry_backoff(options, job->attempts) : OUTCOME_GIVE_UP;
}

static void on_failure(struct job *job, const struct outcome *outcome, enum reason reason, const char *detail)
{
    host_health_end_probe(&job->origin->health);
    if (outcome && is_unanswered(outcome))
        outcome_give_up_origin(job->origin, reason, detail);
}

static void on_response(struct job *job, struct outcome *outcome)
{
    struct error why;
    host_health_end_probe(&job->origin->health);
    if (!is_unanswered(outcome))
        return;
    error_set(&why, "its gateway answers %d", outcome->status);
    outcome_give_up_origin(job->origin, REASON_CONNECT, why.text);
}

const struct job_kind probe_job = {
    .prepare = prepare, .retry_wait = retry_wait, .on_response = on_response, .on_failure = on_failure};
