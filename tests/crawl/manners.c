/* Rests, places, the rate, and hosts in trouble. A slow machine only lengthens times, so each is a lower
 * bound. */
#include "tests/support/crawl.h"

static int64_t gap(struct site *site, const char *path, int index)
{
    return site_visit(site, path, index + 1)->time - site_visit(site, path, index)->time;
}

TEST_ROWS(rests_for_the_delay_or_by_the_factor, 2)
{
    struct site *site = site_start((struct site_plan){.pages = 3, .delay = _i ? 25 * MILLISECOND : 0});
    CRAWL("--per-host=1", _i ? "--delay=1ms" : "--delay=100ms", "--delay-factor=3", site_url(site, "/"));
    for (int i = 0; i < 3; i++)
        ck_assert_int_ge(gap(site, "/*", i), 100 * MILLISECOND);
}

TEST(no_delay_is_no_rest_whatever_the_factor)
{
    struct site *site =
        site_start((struct site_plan){ROUTES({"/robots.txt", .delay = 300 * MILLISECOND}), .pages = 2});
    crawl_assert_whole(CRAWL("--per-host=1", "--delay-factor=1000", site_url(site, "/")), site, 0);
}

static const struct {
    const char *limit;
    int hosts, at_once;
} places[] = {{"--per-host=3", 1, 3}, {"--per-ip=1", 2, 2}, {"--connections=3", 4, 3}};

TEST_ROWS(fills_its_places_and_no_more, COUNT_OF(places))
{
    struct buf home = {0};
    for (int i = 0; i < 12; i++)
        buf_printf(&home, "<img src={%d}/i%d>", 1 + i % places[_i].hosts, i);
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .body = scratch_take(&home).ptr}, {"/i*", .held = true, .delay = 10 * MILLISECOND}),
        .hosts = places[_i].hosts});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), places[_i].limit, "--robots=ignore", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) >= places[_i].at_once);
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/i*"), 12);
    ck_assert_int_eq(site_most_at_once(site, 0), places[_i].at_once);
}

TEST(keeps_to_the_rate)
{
    struct site *site = site_start((struct site_plan){.pages = 9, .page_size = 64 * KIB});
    int64_t began = clock_now();
    struct test_crawl *crawl = CRAWL("--limit-rate=1M", site_url(site, "/"));
    ck_assert_int_ge(clock_now() - began, 300 * MILLISECOND); /* 562, less a burst and the last reads */
    crawl_assert_whole(crawl, site, 0);
}

/* curl would read it all at once. */
TEST_ROWS(keeps_to_the_rate_within_one_body, 2)
{
    struct site *site = site_start((struct site_plan){.pages = 1, .page_size = 512 * KIB, .tls = _i});
    int64_t began = clock_now();
    struct test_crawl *crawl = CRAWL("--limit-rate=1M", "--insecure", site_url(site, "/"));
    ck_assert_int_ge(clock_now() - began, 350 * MILLISECOND); /* 500, less a burst and the last read */
    crawl_assert_whole(crawl, site, 0);
}

TEST(a_body_that_was_held_back_still_ends_at_its_limit)
{
    struct site *site = site_start((struct site_plan){.pages = 1, .page_size = 512 * KIB});
    struct test_crawl *crawl = CRAWL("--limit-rate=1M", "--max-page-size=200k", site_url(site, "/"));
    ck_assert(str_equal(crawl_cat(crawl, site_url(site, "/")), str_head(site_page_body(site, 0), 200 * KIB)));
}

static const struct site_route refusals[] = {
    {"/page/1", .times = 1, .status = 429, .headers = "Retry-After: 1\r\n"},
    {"/page/1", .times = 1, .status = 503,
     .headers = "Date: Sun, 06 Nov 1994 08:49:37 GMT\r\nRetry-After: Sun, 06 Nov 1994 08:49:38 GMT\r\n"},
};

TEST_ROWS(retry_after_holds_the_whole_host, COUNT_OF(refusals))
{
    struct site *site = site_start((struct site_plan){ROUTES(refusals[_i]), .pages = 4});
    crawl_assert_whole(CRAWL("--per-host=1", "--retry-delay=1ms", site_url(site, "/")), site, 1);
    ck_assert_int_ge(gap(site, "/page/*", 0), SECOND);
}

TEST(retry_after_puts_off_a_redirect)
{
    struct site *site =
        SITE({"/", .location = "/next", .headers = "Retry-After: 1\r\n"}, {"/next", .body = ""});
    CRAWL("--robots=ignore", site_url(site, "/"));
    ck_assert_int_ge(gap(site, "/*", 0), SECOND);
}

TEST(a_429_slows_the_host_beyond_its_retry)
{
    struct site *site = site_start((struct site_plan){ROUTES({"/", .times = 1, .status = 429}), .pages = 3});
    CRAWL("--no-sitemaps", "--per-host=8", "--retry-delay=200ms", site_url(site, "/"));
    ck_assert_int_ge(gap(site, "/", 0), 200 * MILLISECOND);
    ck_assert_int_ge(gap(site, "/page/*", 0), 40 * MILLISECOND);
}

static const struct site_route hindrances[] = {
    {"/robots.txt", .body = "User-agent: *\nCrawl-delay: 300\n"},
    {"/robots.txt", .status = 503, .headers = "Retry-After: 3600\r\n"},
    {"/*", .held = true},
    {"/*", .reset = true},
};

TEST_ROWS(a_resting_or_dead_host_holds_up_no_other, COUNT_OF(hindrances))
{
    struct site_route hindrance = hindrances[_i];
    hindrance.host = 2;
    struct site *slow = site_start((struct site_plan){ROUTES(hindrance), .hosts = 2});
    struct site *site = site_start((struct site_plan){.pages = 20});
    CRAWL_START(crawl_new(), "--connections=2", "--retry-delay=1h", "--timeout=1h", site_url(slow, "{2}/a"),
                site_url(slow, "{2}/b"), site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/page/*") == 19 && site_hits(slow, "/robots.txt"));
    ASSERT_STR(site_paths(slow), "");
}

TEST(a_host_that_stops_is_probed_and_its_urls_keep_their_retries)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/page/*", .reset = true}, {"/robots.txt", .times = 1, .body = ""},
                                  {"/robots.txt", .times = 4, .reset = true}, {"/robots.txt", .held = true}),
                           .pages = 9});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--per-host=1", "--retries=2", "--retry-delay=10ms", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) == 1);
    ck_assert_int_le(site_hits(site, "/page/*"), 3); /* two, and curl's own repeat on a kept connection */
    ck_assert_int_ge(gap(site, "/robots.txt", 4), 80 * MILLISECOND);
    site_set_routes(site, NULL);
    site_release(site);
    crawl_assert_whole(crawl_wait(crawl, EXIT_DONE), site, 3);
}

TEST(so_is_one_that_stops_behind_its_gateway)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/page/*", .status = 502}, {"/robots.txt", .times = 1, .body = ""},
                                  {"/robots.txt", .times = 1, .status = 502, .headers = "Retry-After: 1\r\n"},
                                  {"/robots.txt", .times = 1, .status = 502}, {"/robots.txt", .held = true}),
                           .pages = 9});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--per-host=1", "--retries=9", "--retry-delay=20ms", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) == 1);
    int hits = site_hits(site, "/page/*");
    ck_assert_int_ge(gap(site, "/robots.txt", 1), SECOND);
    ck_assert_int_ge(gap(site, "/robots.txt", 2), 40 * MILLISECOND);
    ck_assert_int_lt(hits, 4 * (1 + 9)); /* the first page has four links */
    site_set_routes(site, NULL);
    site_release(site);
    crawl_assert_whole(crawl_wait(crawl, EXIT_DONE), site, hits);
}

TEST(a_gateway_that_answers_the_probe_itself_is_probed_once)
{
    struct buf home = {0};
    for (int i = 0; i < 8; i++)
        buf_printf(&home, "<a href=page/%d></a>", i);
    struct site *site = SITE({"/", .body = scratch_take(&home).ptr}, {"/page/*", .status = 502});
    CRAWL("--per-host=1", "--retries=0", site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/page/*"), 8);
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 2);
}

TEST(a_host_that_drops_robots_txt_is_probed_where_it_has_answered)
{
    struct site *site = SITE({"/", .body = "<a href=a></a><a href=b></a><a href=page></a>"},
                             {"/page", .body = "here"}, {"/*", .reset = true});
    struct test_crawl *crawl =
        CRAWL("--robots=ignore", "--per-host=1", "--retry-delay=1ms", site_url(site, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/page")), "here");
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 0);
}

/* With one retry, a host alone gets 5 probes. */
TEST(hosts_that_stop_together_are_probed_for_longer)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/robots.txt", .times = 2, .body = ""},
                                  {"/robots.txt", .held = true, .reset = true}, {"/*", .reset = true}),
                           .hosts = 2});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--retries=1", "--retry-delay=1ms", site_url(site, "/a"),
                    site_url(site, "/b"), site_url(site, "{2}/a"), site_url(site, "{2}/b"));
    WAIT_UNTIL(site_held(site) == 2);
    site_release(site);
    crawl_wait(crawl, EXIT_TROUBLE);
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 2 * (1 + 8));
}

TEST(a_host_that_stays_down_fails_its_urls_for_the_next_run)
{
    struct site *site = site_start((struct site_plan){.pages = 30});
    site_hold_after(site, 7);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--retry-delay=1ms", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) == 2);
    site_stop(site);
    ASSERT_CONTAINS(crawl_wait(crawl, EXIT_DONE)->run->err, " connect");
    site_release(site);
    site_restart(site);
    crawl_assert_whole(CRAWL_TO_END(crawl, EXIT_DONE), site, 2);
}

TEST(a_rerun_tries_only_what_failed_for_a_passing_cause)
{
    struct site *site =
        SITE({"/", .body = "<a href=404></a><a href=500></a><a href=junk></a><a href=reset></a>"},
             {"/500", .status = 500}, {"/junk", .raw = STR("this is not a web server at all\n")},
             {"/reset", .reset = true});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/reset")), "failed connect");
    int before = site_hits(site, "/*");
    site_set_routes(site, ROUTES({"/reset", .body = "back"}));
    ASSERT_STR(crawl_cat(CRAWL_TO_END(crawl, EXIT_DONE), site_url(site, "/reset")), "back");
    ck_assert_int_eq(site_hits(site, "/*"), before + 1);
}

TEST(silence_is_a_timeout)
{
    struct site *site = SITE({"/", .held = true});
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--robots=ignore", "--retries=0",
                                            "--timeout=50ms", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed timeout");
}

TEST(a_host_section_holds_for_fetching_and_parsing)
{
    struct site *site = site_start((struct site_plan){
        ROUTES(
            {"/",
             .body =
                 "<a href=1></a><a href=x></a><a href=2></a><a href=3></a><meta name=robots content=none>"}),
        .hosts = 2});
    const char *config = scratch_write("conf", STR("[host 127.0.0.2]\nrobots = ignore\nuser-agent = other/1\n"
                                                   "exclude = /x\nmax-pages = 3\nper-host = 1\n"));
    struct test_crawl *crawl = CRAWL("--config", config, site_url(site, "/"), site_url(site, "{2}/"));
    ASSERT_STR(site_paths(site), "/ {2}/ {2}/1 {2}/2");
    ASSERT_STR(visit_header(site_visit(site, "{2}/", 0), "User-Agent"), "other/1");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{2}/3")), "skipped limit");
    ASSERT_CONTAINS(crawl->run->err, "max-pages was reached in a [host] section");
}
