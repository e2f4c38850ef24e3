/* page_job - fetch a URL from the queue: a page, something that a page embeds, or a sitemap. */
#include "frontier/junk/junk.h"
#include "proc/modules.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/origin_cache.h"
#include "store/pages.h"
#include "web/http/headers.h"
#include "web/http/referrer.h"
#include "web/url/url_variant.h"

/* Of a link that is only checked. A small body costs less than the new connection that dropping it would. A
 * page is read for its anchors and its refresh. */
enum { SMALL_BODY = 64 * KIB, LARGEST_CHECKED_PAGE = 8 * MIB };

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

/* As in a browser, it names the page before any redirects, and reveals no more than each of them was told. */
static void add_referer(const struct job *job, struct request *request, struct txn *txn)
{
    struct url_entry hops[ROUTE_MAX_HOPS + 1], page;
    size_t count = 1;
    hops[0] = (struct url_entry){.row.route = job->route, .url = job->url};
    for (; hops[count - 1].row.route.step == ROUTE_REDIRECT; count++)
        if (count == COUNT_OF(hops) || !urls_get(txn, hops[count - 1].row.route.via, &hops[count]))
            return;
    if (!hops[count - 1].row.route.via || !urls_get(txn, hops[count - 1].row.route.via, &page))
        return;
    enum referrer_extent extent = REFERRER_WHOLE_URL;
    for (size_t i = 0; i < count; i++)
        extent = MIN(extent, referrer_extent(hops[i].row.route.referrer_policy, &page.url, &hops[i].url));
    request_add_header(request, STR("Referer"), referrer_text(&page.url, extent));
}

static bool check_needs_body(struct str head, struct str unused)
{
    (void)unused;
    uint64_t length;
    bool has_length = str_to_u64(headers_get(head, STR("Content-Length")), &length);
    struct str type = headers_content_type(head).media;
    if (str_equal_nocase(type, STR("text/html")) || str_equal_nocase(type, STR("application/xhtml+xml")))
        return !has_length || length <= LARGEST_CHECKED_PAGE;
    return has_length ? length <= SMALL_BODY : headers_status(head) / 100 != 2;
}

static bool is_only_checked(const struct job *job, struct txn *txn)
{
    struct url_entry entry;
    return spider_options(job->spider)->check_links && urls_get(txn, job->id, &entry) &&
           entry.row.follow == FOLLOW_REDIRECTS;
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
    if (job_is_page(job) && is_only_checked(job, txn))
        request->fetch.wants_body = check_needs_body;
}

/* A guessed sitemap is not asked for again after a 500, which is how some sites say "not found". */
static int64_t retry_wait(const struct job *job, const struct outcome *outcome)
{
    bool is_wrong_guess = job->route.is_guess && outcome->status == 500;
    return outcome_retry_wait(job, outcome, is_wrong_guess ? 0 : origin_options(job->origin)->retries);
}

const struct job_kind page_job = {.admit = admit, .prepare = prepare, .retry_wait = retry_wait};
