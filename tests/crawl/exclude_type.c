/* exclude-type. */
#include "tests/support/crawl.h"

/* The body never comes, so only a client that stops at the head gets anywhere. */
static void send_only_the_head(struct exchange *exchange, const struct visit *visit)
{
    (void)visit;
    exchange_send(exchange,
                  STR("HTTP/1.1 200 OK\r\nContent-Type: Video/MP4; x=y\r\nContent-Length: 9999\r\n\r\n"));
    clock_sleep(HOUR);
}

TEST(the_transfer_ends_at_the_head_and_the_skip_is_explained)
{
    struct site *site =
        SITE({"/", .body = "<a href=film></a><a href=moved></a><a href=gone></a><img src=a.png>"},
             {"/film", .answer = send_only_the_head}, {"/moved", .location = "/bare", .type = "video/mp4"},
             {"/bare", .type = "", .body = "?"}, {"/gone", .status = 404, .type = "video/mp4"},
             {"/a.png", .body = "PNG"});
    struct test_crawl *crawl = CRAWL("--exclude-type=video/*, text/plain", "--exclude-type=image/png",
                                     "--timeout=1h", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/film")), "skipped type");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/a.png")), "skipped type");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/bare")), "fetched 200");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/gone")), "fetched 404");
    ASSERT_CONTAINS(crawl->run->err, "2 type");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", site_url(site, "/film"))->out,
                    "Video/MP4 is in exclude-type");
    ck_assert_int_eq(site_repeats(site), 0);
}

TEST(robots_txt_is_still_read_and_a_skip_is_no_page)
{
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /no"},
             {"/", .body = "<a href=a.txt></a><a href=no></a><a href=b></a>"}, {"*", .body = "x"});
    struct test_crawl *crawl =
        CRAWL("--exclude-type=text/plain", "--max-pages=2", "--per-host=1", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a.txt /b");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/b")), "fetched 200");
}

TEST(taking_the_option_away_fetches_what_was_skipped)
{
    struct site *site = SITE({"/", .body = "<img src=a.png>"}, {"/a.png", .body = "PNG"});
    struct test_crawl *crawl = CRAWL("--exclude-type=image/*", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--exclude-type=");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/a.png")), "PNG");
}

TEST(a_list_of_endings_is_refused)
{
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_USAGE, "--exclude-type=zip,iso", "http://127.0.0.1:1/");
    ASSERT_CONTAINS(crawl->run->err, "video/*");
}
