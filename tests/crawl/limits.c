/* The user's limits, and ours. */
#include "tests/support/running.h"
#include "web/links/document.h"

static bool is_truncated(struct test_crawl *crawl, const char *url)
{
    return json_is_true(json_object_get(crawl_row(crawl, url), "truncated"));
}

static const struct {
    const char *name, *low;
} limits[] = {{"max-pages", "5"}, {"max-bytes", "5k"}, {"max-duration", "50ms"}};

TEST_ROWS(a_limit_ends_the_crawl_and_a_higher_one_continues_it, COUNT_OF(limits))
{
    struct site *site =
        site_start((struct site_plan){.pages = 20, .page_size = KIB, .delay = 10 * MILLISECOND});
    const char *option = scratch_printf("--%s", limits[_i].name);
    struct test_crawl *crawl = CRAWL("--no-sitemaps", option, limits[_i].low, site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, scratch_printf("%s was reached", limits[_i].name));
    int hits = site_hits(site, "/*");
    ck_assert(_i ? hits < 15 : hits == 6);
    CRAWL_TO_END(crawl, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/*"), hits);

    ASSERT_LACKS(CRAWL_TO_END(crawl, EXIT_DONE, option, "1000000")->run->err, "was reached");
    crawl_assert_whole(crawl, site, 0);
}

TEST(the_summary_names_all_that_were_reached_and_counts_only_pages)
{
    struct site *site = SITE({"/robots.txt", .body = ""}, {"/", .body = "<a href=a></a><a href=b></a>"});
    struct str said =
        CRAWL("--max-pages=1", "--max-bytes=10", "--max-duration=1h", site_url(site, "/"))->run->err;
    ASSERT_CONTAINS(said, "max-pages was reached");
    ASSERT_CONTAINS(said, "max-bytes was reached");
    ASSERT_LACKS(said, "max-duration");
    ASSERT_CONTAINS(said, ": 1 page,");
}

TEST(a_host_sections_limit_that_comes_later_counts_the_pages_before_it)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--per-host=2");
    const char *config = scratch_write("conf", STR("[host 127.0.0.1]\nmax-pages = 25\n"));
    COMMAND(crawl, EXIT_DONE, "add", "--config", config, site_url(site, "/"));
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "/") + site_hits(site, "/page/*"), 25);
}

static void redirect_onwards(struct exchange *exchange, const struct visit *visit)
{
    struct buf next = {0};
    buf_printf(&next, "%sx", visit->path);
    exchange_reply(exchange, (struct site_route){.location = buf_cstr(&next)});
    buf_free(&next);
}

TEST(the_summary_tells_our_limits_from_other_trouble)
{
    struct site *site = SITE({"/", .body = "<a href=hop></a><a href=a/a/a/a/a/></a><a href=cut></a>"},
                             {"/hop*", .answer = redirect_onwards},
                             {"/cut", .raw = STR("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "2 trap");
    ASSERT_CONTAINS(crawl->run->err, "redirects in a row was reached by 1 URL\n");
    ASSERT_CONTAINS(crawl->run->err, "1 truncated");
    ASSERT_LACKS(crawl->run->err, "max-");
    COMMAND(crawl, EXIT_DONE, "check");
}

static void send_without_end(struct exchange *exchange, const struct visit *visit)
{
    static const char filling[16 * KIB];
    bool drips = strcmp(visit->path, "/drip") == 0;
    exchange_send(exchange, STR("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<a href=next></a>"));
    while (exchange_send(exchange, (struct str){filling, drips ? 1 : sizeof filling}))
        clock_sleep(drips ? 10 * MILLISECOND : 0);
}

TEST_ROWS(a_body_without_end_is_kept_up_to_its_limit, 2)
{
    const char *path = _i ? "/drip" : "/flood";
    struct site *site = SITE({path, .answer = send_without_end});
    struct test_crawl *crawl = CRAWL("--robots=ignore", "--retry-delay=1ms", "--retries=50",
                                     _i ? "--max-time=500ms" : "--max-page-size=3M", site_url(site, path));
    ck_assert(is_truncated(crawl, site_url(site, path)));
    ck_assert(_i || crawl_cat(crawl, site_url(site, path)).len == 3 * MIB);
    ASSERT_CONTAINS(crawl->run->err, "1 truncated");
    ASSERT_CONTAINS(crawl->run->err, _i ? "max-time was reached by 1" : "max-page-size was reached by 1");
    ASSERT_LACKS(crawl->run->err, _i ? "max-page-size" : "max-time");
    ck_assert_int_ge(site_hits(site, "/next"), 1);
}

TEST(a_compression_bomb_stays_under_a_memory_cap)
{
    struct buf start = {0}, members = {0};
    buf_add(&start, STR("<a href=next></a>"));
    buf_add_repeated(&start, ' ', MIB);
    struct str member = site_gzip(scratch_take(&start));
    for (int i = 0; i < 1500; i++)
        buf_add(&members, member);
    struct site *site = SITE(
        {"/", .bytes = site_gzip(scratch_take(&members)), .headers = "Content-Encoding: gzip, gzip\r\n"});
    struct test_crawl *crawl = crawl_new();
    /* A sanitizer needs more address space than any cap allows. */
    struct run *run = RUN(EXIT_DONE, "sh", "-c", SANITIZED ? "exec \"$@\"" : "ulimit -d 98304 && exec \"$@\"",
                          "sh", run_program("ringcrawl"), "crawl", "--dir", crawl->dir,
                          "--max-page-size=150M", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "fetched 200");
    ck_assert(is_truncated(crawl, site_url(site, "/")));
    ASSERT_CONTAINS(run->err, "max-page-size was reached");
    ck_assert_int_eq(site_hits(site, "/next"), 1);
}

static const struct {
    const char *before, *repeated, *after;
    size_t times;
    bool is_read_whole;
} excesses[] = {
    {"<a href=/", "x", "></a>", .times = 10 * URL_MAX},
    {"", "<a href=#>", "", .times = DOCUMENT_MAX_LINKS + 1},
    {"", "<div><svg>", "", 100000, .is_read_whole = true},
};

TEST_ROWS(a_page_past_a_limit_is_read_up_to_it_and_the_summary_says_so, COUNT_OF(excesses))
{
    struct buf page = {0};
    buf_printf(&page, "<a href=next></a>%s", excesses[_i].before);
    for (size_t i = 0; i < excesses[_i].times; i++)
        buf_add(&page, str_of(excesses[_i].repeated));
    buf_add(&page, str_of(excesses[_i].after));
    struct site *site = SITE({"/", .bytes = scratch_take(&page)});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /next");
    test_contains(__FILE__, __LINE__, crawl->run->err, "1 with links left out", !excesses[_i].is_read_whole);
}

static const struct {
    const char *hook, *death;
    bool needs_memory_cap;
} gluttons[] = {
    {"RINGCRAWL_SPIN=parserd:/glutton", "CPU time limit exceeded", false},
    {"RINGCRAWL_HOARD=writerd:/glutton", "Aborted", true},
};

TEST_ROWS(a_page_past_a_workers_cap_fails_and_the_crawl_goes_on, COUNT_OF(gluttons))
{
    if (SANITIZED && gluttons[_i].needs_memory_cap)
        test_skip("a sanitizer needs more address space than any cap allows");
    struct site *site = SITE({"/", .body = "<a href=glutton></a><a href=a></a>"},
                             {"/a", .body = "<a href=b>"}, {"/glutton", .body = "x"}, {"/b", .body = "last"});
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(gluttons[_i].hook);
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/glutton")), "failed crash");
    ck_assert_int_eq(running_logged(crawl, gluttons[_i].death), 2);
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/b")), "last");
}

TEST(the_summary_names_the_limit_that_failed_a_url)
{
    struct buf head = {0};
    buf_add(&head, STR("HTTP/1.1 200 OK\r\n"));
    while (head.len < MIB)
        buf_printf(&head, "X-Filling: %01000d\r\n", 0);
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .body = "hi"}, {"/head", .raw = scratch_take(&head)}, {"/*", .held = true}),
        .hosts = 3});
    const char *config =
        scratch_write("conf", STR("[host 127.0.0.2]\nmax-time = 50ms\n[host 127.0.0.3]\ntimeout = 50ms"));
    struct test_crawl *crawl =
        CRAWL("--config", config, "--robots=ignore", "--retries=0", site_url(site, "/"),
              site_url(site, "/head"), site_url(site, "{2}/slow"), site_url(site, "{3}/silent"));
    ASSERT_CONTAINS(crawl->run->err, "headers was reached by 1 URL");
    ASSERT_CONTAINS(crawl->run->err, "max-time was reached by 1 URL");
    ASSERT_CONTAINS(crawl->run->err, "timeout was reached by 1 URL");
}
