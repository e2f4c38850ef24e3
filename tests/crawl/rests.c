/* What a server has asked for outlasts the run that heard it. */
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
