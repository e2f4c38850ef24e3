/* A site goes through the ring into the store: whole, once, and within the limits that were set. */
#include "tests/support/crawl.h"

TEST(stores_a_whole_site_and_asks_for_each_page_once)
{
    struct site *site = site_start((struct site_plan){.pages = 600, .hosts = 6, .page_size = 4000});
    struct test_crawl *crawl = CRAWL("--scope=any", "--writers=2", "--parsers=2", site_url(site, "/"));
    crawl_assert_whole(crawl, site, 0);
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 6);
    ck_assert_msg(site_connections(site) < 150, "%d connections are not kept alive", site_connections(site));
}

TEST(finished_crawl_run_again_asks_for_nothing)
{
    struct site *site = site_start((struct site_plan){.pages = 20});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    int requests = site_hits(site, "*");
    CRAWL_TO_END(crawl, EXIT_DONE);
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "*"), requests);
    crawl_assert_whole(crawl, site, 0);
}

TEST(keeps_every_byte_and_follows_links_in_html_and_css)
{
    char every_byte[256];
    for (size_t i = 0; i < sizeof every_byte; i++)
        every_byte[i] = (char)i;
    struct str picture = {every_byte, sizeof every_byte};
    struct site *site =
        SITE({"/", .body = "<link rel=stylesheet href=a.css><a href=empty#top></a><a href=a.txt>"},
             {"/a.css", .body = "p { background: url(a.png) }"}, {"/a.png", .bytes = picture},
             {"/empty", .body = ""}, {"/a.txt", .body = "<a href=not-a-link>"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a.css /a.png /a.txt /empty");
    ck_assert(str_equal(crawl_cat(crawl, site_url(site, "/a.png")), picture));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/empty")), "");
}

TEST(asks_for_gzip_and_reads_it)
{
    struct site *site = SITE({"/", .body = "<a href=next>", .gzip = true}, {"/next", .body = "plain"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_CONTAINS(visit_header(site_visit(site, "/", 0), "Accept-Encoding"), "gzip");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "<a href=next>");
    ASSERT_STR(site_paths(site), "/ /next");
}

TEST(crawls_https_only_with_a_trusted_certificate)
{
    struct site *site = site_start((struct site_plan){.pages = 10, .tls = true});
    struct test_crawl *doubtful = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--retries=0", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(doubtful, site_url(site, "/")), "failed tls");
    ck_assert_int_eq(site_hits(site, "*"), 0);
    crawl_assert_whole(CRAWL("--ca-certificate", site_certificate(), site_url(site, "/")), site, 0);
}

static const int redirect_statuses[] = {301, 302, 303, 307, 308};

TEST_ROWS(each_hop_of_a_redirect_is_a_url_and_adds_no_depth, COUNT_OF(redirect_statuses))
{
    int status = redirect_statuses[_i];
    struct site *site = SITE({"/", .body = "<a href=old>"}, {"/old", .status = status, .location = "older"},
                             {"/older", .status = status, .location = "{1}/new"}, {"/new", .body = "here"});
    struct test_crawl *crawl = CRAWL("--max-depth=1", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /new /old /older");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/old")), scratch_printf("fetched %d", status));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/new")), "here");
    ck_assert_int_eq(field_int(crawl_row(crawl, site_url(site, "/new")), "depth"), 1);
}

static const struct site_route passing_faults[] = {
    {"/flaky", .times = 2, .status = 500},
    {"/flaky", .times = 2, .status = 503},
    {"/flaky", .times = 2, .status = 429},
    {"/flaky", .times = 2, .reset = true},
    {"/flaky", .times = 2, .raw = STR_INIT("HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\ncut short")},
};

TEST_ROWS(retries_what_may_pass, COUNT_OF(passing_faults))
{
    struct site *site =
        SITE({"/", .body = "<a href=flaky>"}, passing_faults[_i], {"/flaky", .body = "at last"});
    struct test_crawl *crawl = CRAWL("--retry-delay=10ms", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /flaky /flaky /flaky");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/flaky")), "at last");
}

TEST(keeps_the_last_error_when_retries_run_out_and_does_not_retry_a_404)
{
    struct site *site = SITE({"/", .body = "<a href=down></a><a href=missing>"}, {"/down", .status = 500});
    struct test_crawl *crawl = CRAWL("--retries=2", "--retry-delay=10ms", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /down /down /down /missing");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/down")), "fetched 500");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/missing")), "fetched 404");
}

TEST(page_that_timed_out_is_tried_again_by_the_next_run)
{
    struct site *site = SITE({"/", .body = "<a href=slow>"}, {"/slow", .held = true, .body = "late"});
    struct test_crawl *crawl = CRAWL("--timeout=3", "--retries=0", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/slow")), "failed timeout");
    ASSERT_CONTAINS(crawl->run->err, "timeout");
    site_release(site);
    CRAWL_TO_END(crawl, EXIT_DONE, "--timeout=60");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/slow")), "late");
    ASSERT_STR(site_paths(site), "/ /slow /slow");
}

static const struct {
    const char *option, *paths;
    const char *left_out, *outcome;
} limits[] = {
    {"--scope=folder", "/docs/ /docs/a /docs/b /docs/deep {2}/logo.png", "/other", "skipped scope"},
    {"--scope=host", "/docs/ /docs/a /docs/b /docs/deep /other {2}/logo.png", "{2}/away", "skipped scope"},
    {"--scope=any", "/docs/ /docs/a /docs/b /docs/deep /other {2}/away {2}/logo.png", NULL, NULL},
    {"--max-depth=0", "/docs/ {2}/logo.png", "/docs/a", "skipped depth"},
    {"--max-depth=1", "/docs/ /docs/a /docs/b {2}/logo.png", "/docs/deep", "skipped depth"},
    {"--exclude=/(?:a|logo\\.png)$", "/docs/ /docs/b", NULL, NULL},
    {"--include=(?:/docs/b?|\\.png)$", "/docs/ /docs/b {2}/logo.png", NULL, NULL},
};

TEST_ROWS(stays_within_scope_depth_and_patterns, COUNT_OF(limits))
{
    const char *index =
        "<a href=a></a><a href=b></a><a href=../other></a><a href={2}/away></a><img src={2}/logo.png>";
    struct site *site = site_start((struct site_plan){
        ROUTES({"/docs/", .body = index}, {"/docs/a", .body = "<a href=deep>"}), .hosts = 2});
    struct test_crawl *crawl = CRAWL(limits[_i].option, site_url(site, "/docs/"));
    ASSERT_STR(site_paths(site), limits[_i].paths);
    if (limits[_i].left_out)
        ASSERT_STR(crawl_outcome(crawl, site_url(site, limits[_i].left_out)), limits[_i].outcome);
}

static struct site *site_with_a_private_folder(void)
{
    return SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /private/\nAllow: /private/open\n"},
                {"/", .body = "<a href=private/shut></a><a href=private/open>"});
}

TEST(reads_robots_txt_first_and_obeys_it)
{
    struct site *site = site_with_a_private_folder();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ck_assert_str_eq(site_visit(site, "*", 0)->path, "/robots.txt");
    ASSERT_CONTAINS(visit_header(site_visit(site, "*", 0), "User-Agent"), "ringcrawl");
    ASSERT_STR(site_paths(site), "/ /private/open");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/private/shut")), "skipped robots");
}

TEST(ignores_robots_txt_when_told_to)
{
    struct site *site = site_with_a_private_folder();
    CRAWL("--robots=ignore", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /private/open /private/shut");
}

static const struct {
    const char *option;
    int on_a_host, in_all;
} crowds[] = {
    {"--scope=any", 2, 4}, {"--per-host=1", 1, 2}, {"--per-host=3", 3, 6}, {"--connections=3", 2, 3}};

TEST_ROWS(has_as_many_transfers_in_flight_as_allowed_and_no_more, COUNT_OF(crowds))
{
    const char *index = "<a href=p1></a><a href=p2></a><a href=p3></a><a href=p4></a><a href=p5></a>"
                        "<a href={2}/p1></a><a href={2}/p2></a><a href={2}/p3></a><a href={2}/p4></a>";
    struct site *site =
        site_start((struct site_plan){ROUTES({"/", .body = index}, {"/p*", .held = true}), .hosts = 2});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--scope=any", crowds[_i].option, site_url(site, "/"));
    WAIT_UNTIL(site_held(site) >= crowds[_i].in_all);
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/p*"), 9);
    ck_assert_int_eq(site_most_at_once(site, 0), crowds[_i].in_all);
    ck_assert_int_eq(MAX(site_most_at_once(site, 1), site_most_at_once(site, 2)), crowds[_i].on_a_host);
}

/* A slow machine can only make the gaps longer. */
TEST(rests_between_requests_to_a_host)
{
    struct site *site = site_start((struct site_plan){.pages = 4});
    CRAWL("--delay=100ms", "--per-host=1", site_url(site, "/"));
    for (int i = 1; i < 3; i++)
        ck_assert_int_ge(site_visit(site, "/page/*", i)->time - site_visit(site, "/page/*", i - 1)->time,
                         100 * MILLISECOND);
}

static const size_t page_sizes[] = {63 * (size_t)KIB, 64 * (size_t)KIB, 3 * (size_t)MIB};

TEST_ROWS(pages_may_be_larger_than_a_slot_or_the_ring, COUNT_OF(page_sizes))
{
    struct site *site = site_start((struct site_plan){.pages = 7, .page_size = page_sizes[_i]});
    crawl_assert_whole(CRAWL("--slots=4", "--slot-size=64k", "--bound=2", site_url(site, "/")), site, 0);
}
