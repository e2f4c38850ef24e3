/* What a server has asked for outlasts the run that heard it. */
#include "store/notes.h"
#include "store/origins.h"
#include "tests/support/crawl.h"

static const struct site_route requests[] = {
    {"/robots.txt", .body = "User-agent: *\nCrawl-delay: 300\n"},
    {"/a", .status = 429, .headers = "Retry-After: 3600\r\n"},
};

/* The second run crawls another site whole, which is time enough to ask the resting one too soon. */
TEST_ROWS(a_rest_holds_across_a_restart, COUNT_OF(requests))
{
    struct site *resting = site_start((struct site_plan){ROUTES(requests[_i]), .hosts = 2});
    struct site *site = site_start((struct site_plan){.pages = 10});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--per-host=1", site_url(resting, "{2}/a"), site_url(resting, "{2}/b"));
    WAIT_UNTIL(site_hits(resting, requests[_i].path));
    crawl_signal(crawl, SIGTERM);
    crawl_wait(crawl, EXIT_STOPPED);
    int hits = site_hits(resting, "/*");

    CRAWL_START(crawl, site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/page/*") == 9);
    ck_assert_int_eq(site_hits(resting, "/*"), hits);
    ASSERT_STR(crawl_outcome(crawl, site_url(resting, "{2}/b")), "queued");
}

/* Moves the dates of a URL's retry and of its origin's rest ahead, as they look once the clock is set back.
 */
static void postdate(struct test_crawl *crawl, const char *text, int64_t by)
{
    struct error error;
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    struct txn txn;
    struct url url;
    struct url_entry entry;
    struct origin_entry origin;
    struct note note;
    ck_assert(store && url_split(str_of(text), &url));
    store_write(store, &txn);
    ck_assert(urls_find(&txn, &url, &entry) && entry.row.retry_at && notes_last(&txn, entry.id, &note));
    entry.row.retry_at += by;
    note.row.time += by;
    note.detail = STR("");
    urls_save(&txn, &entry);
    notes_put(&txn, entry.id, &note);
    origins_need(&txn, entry.row.origin, &origin);
    ck_assert(origin.row.rest_until);
    origin.row.rest_since += by;
    origin.row.rest_until += by;
    origins_save(&txn, &origin);
    store_end(&txn);
    store_close(store);
}

TEST(a_clock_that_is_set_back_makes_no_wait_longer)
{
    struct site *site = SITE({"/", .status = 503, .headers = "Retry-After: 1\r\n"});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--retries=100", site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/"));
    crawl_signal(crawl, SIGTERM);
    crawl_wait(crawl, EXIT_STOPPED);
    postdate(crawl, site_url(site, "/"), 365 * DAY);
    site_set_routes(site, ROUTES({"/", .body = "back"}));
    ASSERT_STR(crawl_cat(CRAWL_TO_END(crawl, EXIT_DONE), site_url(site, "/")), "back");
}
