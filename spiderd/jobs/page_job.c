/* page_job - fetch a URL from the queue: a page, something that a page embeds, or a sitemap. */
#include "frontier/junk/junk.h"
#include "proc/modules.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/origin_cache.h"
#include "store/pages.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

enum { LONGEST_REFERER = 4096 };

static bool skip(struct job *job, enum reason reason, unsigned flags, const char *detail)
{
    outcome_without_transfer(job, reason, flags, detail);
    return false;
}

/* What a page in the browser waits for is fetched even past max-pages, or that page could not be rendered. */
static bool is_awaited(const struct job *job)
{
    struct url_entry entry;
    return job->spider->crawl->conf->renders && urls_get(spider_txn(job->spider), job->id, &entry) &&
           entry.row.band == BAND_URGENT;
}

static bool fits_quota(struct job *job)
{
    if (!job_is_page(job) || is_awaited(job))
        return true;
    if (job->spider->only_for_renderers)
        return skip(job, REASON_LIMIT, 0, "the crawl has had its max-pages");
    const struct options *options = origin_options(job->origin);
    struct section_quota *section = quota_of_section(&job->spider->quota, options);
    if (!section || section->used.pages < options->max_pages)
        return true;
    if (!section->used.in_flight)
        return skip(job, REASON_LIMIT, 0, "its [host] section has had its max-pages");
    origin_wait(job->origin, ORIGIN_BUSY, &section->waiters, 0);
    return false;
}

static bool passes_as_no_junk(struct job *job, const struct verdict *verdict)
{
    struct txn *txn = spider_txn(job->spider);
    struct url_entry entry;
    if (job->old_page || !junk_may_be(&job->route) || !urls_get(txn, job->id, &entry))
        return true;
    enum junk_advice advice = junk_advise(txn, &entry.row, verdict);
    if (advice == JUNK_RETURN)
        return skip(job, REASON_JUNK, 0, "");
    struct trial *trial = &origin_cached(job->origin)->trial;
    int64_t until = advice == JUNK_ON_TRIAL ? trial_wait_until(trial, txn, job->id, clock_now()) : 0;
    if (until)
        origin_wait(job->origin, ORIGIN_BUSY, NULL, until);
    return !until;
}

/* The rules may have changed since the URL was queued, as when the user runs `block`. */
static bool admit(struct job *job)
{
    struct spider *spider = job->spider;
    struct verdict verdict = crawl_judge(spider->crawl, spider_txn(spider), &job->url, &job->route);
    if (spider->generation != spider->crawl->generation)
        return false; /* that has found new settings, which the loop must apply first */
    if (verdict.reason)
        return skip(job, verdict.reason, REPORT_OUT_OF_RULES, spider->crawl->scope.rule);
    if (!passes_as_no_junk(job, &verdict) || !fits_quota(job))
        return false;
    struct error why;
    return !modules_have.accept || modules_accept(job->url.text, &job->route, &why) ||
           skip(job, REASON_BLOCKED, 0, why.text);
}

/* As a browser does: the whole URL to the same origin, only the origin to another, and nothing from https to
 * http. */
static void add_referer(const struct job *job, struct request *request, struct txn *txn)
{
    struct url_entry from;
    if (!job->route.via || !urls_get(txn, job->route.via, &from) ||
        (url_is_https(&from.url) && !url_is_https(&job->url)))
        return;
    from.url = url_without_variant(&from.url);
    bool is_whole = url_same_origin(&from.url, &job->url) && from.url.text.len <= LONGEST_REFERER;
    request_add_header(request, STR("Referer"),
                       is_whole ? from.url.text : str_head(from.url.text, from.url.path + 1));
}

static void add_conditions(const struct job *job, struct request *request, struct txn *txn)
{
    struct page old;
    if (!job->old_page || !pages_get(txn, job->old_page, &old) || old.row.status != 200 || old.row.truncation)
        return;
    struct url_entry entry;
    if (urls_get(txn, job->id, &entry) && (entry.row.flags & URL_BODY_DAMAGED))
        return;
    request_add_header(request, STR("If-None-Match"), headers_get(old.head, STR("ETag")));
    request_add_header(request, STR("If-Modified-Since"), headers_get(old.head, STR("Last-Modified")));
}

static void prepare(const struct job *job, struct request *request)
{
    struct txn *txn = spider_txn(job->spider);
    if (job_is_page(job) && !job->route.embeds)
        request_add_header(request, STR("Accept"), STR(REQUEST_ACCEPT_HTML));
    if (job->route.role == ROLE_PAGE)
        add_referer(job, request, txn);
    add_conditions(job, request, txn);
}

const struct job_kind page_job = {.admit = admit, .prepare = prepare};
