/* No origin keeps the others from being crawled. tests/unit/fairness.c has the scheduler's side at full size.
 */
#include "spiderd/sched/backlog.h"
#include "tests/support/running.h"

TEST(a_good_host_is_crawled_behind_silent_ones)
{
    struct buf seeds = {0};
    struct site *site = site_start((struct site_plan){
        ROUTES({"/silent", .held = true, .body = ""}, {"/good", .body = "<a href=next></a>"}), .hosts = 40});
    for (int host = 1; host <= 40; host++)
        buf_printf(&seeds, "%s\n",
                   site_url(site, scratch_printf("{%d}/%s", host, host < 40 ? "silent" : "good")));
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--connections=32", "--timeout=1h", "--retries=0", "--robots=ignore",
                    "--seeds", scratch_write("seeds", scratch_take(&seeds)));
    WAIT_UNTIL(site_hits(site, "/next"));
    site_release(site);
    ck_assert_uint_eq(rows_count(ROWS(crawl_wait(crawl, EXIT_DONE), "ls", "--json"), "state", "fetched"), 41);
}

/* All names under localhost have one address. In the second row, they have one domain too. */
TEST_ROWS(a_flood_of_hosts_waits_in_the_store_and_none_is_lost, 2)
{
    enum { FLOOD = BACKLOG_GROUP_SIZE + 100 };
    struct buf links = {0};
    for (int i = 0; i < FLOOD; i++)
        buf_printf(&links, "<a href=//s%d.%slocalhost:{port}/sub></a>", i, _i ? "flood." : "");
    struct site *site =
        SITE({"/", .body = buf_cstr(&links)}, {"/sub", .held = true, .raw = STR("HTTP/1.0 200 OK\r\n\r\n")});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--scope=any", "--robots=ignore", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) == 8);
    WAIT_UNTIL(running_counter(crawl, "hosts_at_address") > BACKLOG_GROUP_SIZE - 10);
    WAIT_UNTIL(running_counter(crawl, "hosts") <= BACKLOG_GROUP_SIZE + 1);
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/sub"), FLOOD);
    buf_free(&links);
}
