#include "spiderd/jobs/robots_job.h"

#include "spiderd/jobs/outcome.h"
#include "spiderd/jobs/robots_cache.h"
#include "spiderd/origin_cache.h"

static void start(struct origin *origin, const struct url_entry *entry)
{
    origin_cached(origin)->robots_seq = entry->row.seq;
    job_make_precondition(job_start_entry(origin, &robots_job, entry));
}

void robots_job_take_entry(struct origin *origin, const struct url_entry *entry)
{
    if (entry->row.seq != origin_cached(origin)->robots_seq)
        start(origin, entry);
}

/* The origin's rules, or NULL once a job has been started to fetch them. */
static const struct rules *get_rules(struct spider *spider, struct origin *origin)
{
    const struct rules *rules = robots_cache_get(origin);
    if (rules)
        return rules;
    struct txn *txn = spider_txn(spider);
    struct origin_entry stored;
    struct url_entry entry = {0};
    struct buf url = {0};
    origins_need(txn, origin_cached(origin)->id, &stored);
    if (stored.row.robots) {
        urls_need(txn, stored.row.robots, &entry);
        rules = robots_cache_load(origin, txn, &entry.row);
    } else {
        /* `robots` has only just been set to obey, and the rescan has not yet queued this robots.txt. */
        entry.url = url_of_robots(&url, str_of(origin->name));
    }
    if (!rules)
        start(origin, &entry);
    buf_free(&url);
    return rules;
}

static bool admit_others(struct job *other)
{
    if (origin_options(other->origin)->robots == ROBOTS_IGNORE)
        return true;
    const struct rules *rules = get_rules(other->spider, other->origin);
    if (!rules)
        return false;
    struct error why;
    if (rules->status >= 500) {
        error_set(&why, "robots.txt answers %d, and that forbids everything", rules->status);
        outcome_without_transfer(other, REASON_ROBOTS, REPORT_TRANSIENT, why.text);
        return false;
    }
    const struct robots_rule *rule = robots_match(rules->robots, url_path_and_query(&other->url));
    if (!rule || rule->allow)
        return true;
    error_set(&why, "robots.txt line %u: %.*s", rule->line, STR_ARG(rule->text));
    outcome_without_transfer(other, REASON_ROBOTS, 0, why.text);
    return false;
}

static void prepare(const struct job *job, struct request *request)
{
    (void)job;
    request->fetch.max_size = ROBOTS_MAX_SIZE + 1;
    request->fetch.in_memory = true;
    request->fetch.needs_whole = true; /* its first half may allow what the whole forbids */
    request->what = "robots.txt";
}

static int64_t retry_wait(const struct job *job, const struct outcome *outcome)
{
    const struct options *options = origin_options(job->origin);
    int64_t patience = host_health_patience(&job->spider->scheduler.network, options, false);
    return outcome_retry_wait(job, outcome, outcome->status ? options->retries : patience);
}

static void on_response(struct job *job, struct outcome *outcome)
{
    struct str head = buf_str(&outcome->response->head);
    if (job_follow_redirect(job, head)) {
        outcome->record.report.kind = REPORT_HOP;
        outcome->record.report.old_page = 0;
    } else {
        robots_cache_learn(job->owner, outcome->status, head, buf_str(&outcome->response->body.memory));
        if (job->origin != job->owner) /* the rest after this last hop must be as long as the new rules ask */
            job->origin->crawl_delay = job->origin->hostname->crawl_delay;
    }
}

/* Nothing may be fetched from an origin without its rules, so its URLs fail for the same reason. */
static void on_failure(struct job *job, const struct outcome *outcome, enum reason reason, const char *detail)
{
    (void)outcome;
    if (!robots_cache_extend(job->owner) && !host_health_downtime(&job->owner->health, clock_now()))
        outcome_give_up_origin(job->owner, reason, detail);
}

const struct job_kind robots_job = {.admit_others = admit_others,
                                    .prepare = prepare,
                                    .retry_wait = retry_wait,
                                    .on_response = on_response,
                                    .on_failure = on_failure,
                                    .forget = robots_cache_forget};
