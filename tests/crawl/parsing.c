/* What a parser makes of a response: the links outside its anchors, a cut coding, and whose options hold. */
#include "tests/support/crawl.h"

TEST(follows_refresh_and_link_headers_to_idn_hosts_too)
{
    struct site *proxy =
        SITE({"http://a.test/", .body = "<meta http-equiv=refresh content='5; url=tag'>"},
             {"http://a.test/tag", .headers = "Refresh: 0; URL='header'\r\n"},
             {"http://a.test/header", .headers = "Link: <next>; rel=next, <s.css>; rel=stylesheet\r\n"},
             {"http://a.test/next", .body = "<a href=//B\xc3\xbc"
                                            "cher.test/></a>"});
    CRAWL("--scope=any", "--delay=0", "--robots=ignore", "--proxy", site_url(proxy, "/"), "http://a.test/");
    ASSERT_STR(site_paths(proxy),
               "http://a.test/ http://a.test/header http://a.test/next http://a.test/s.css "
               "http://a.test/tag http://xn--bcher-kva.test/");
}

TEST(a_coding_that_ends_early_is_truncated_and_an_empty_body_is_not)
{
    struct buf page = {0};
    buf_add(&page, STR("<a href=whole></a><a href=empty></a>"));
    for (int i = 0; i < 1000; i++)
        buf_printf(&page, "<p>%d", i);
    buf_add(&page, STR("<a href=lost></a>"));
    struct str coded = site_gzip(scratch_take(&page));
    struct site *site =
        SITE({"/", .headers = "Content-Encoding: gzip\r\n", .bytes = str_head(coded, coded.len / 2)},
             {"/whole", .body = "hi", .gzip = true},
             {"/empty", .headers = "Content-Encoding: gzip\r\n", .body = ""});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /empty /whole");
    ASSERT_LACKS(crawl->run->err, "max-page-size");
    ck_assert(json_is_true(json_object_get(crawl_row(crawl, site_url(site, "/")), "truncated")));
    for (const char *const *path = ARGS("/whole", "/empty"); *path; path++)
        ck_assert(json_is_false(json_object_get(crawl_row(crawl, site_url(site, *path)), "truncated")));
}

static const struct {
    const char *before, *after, *paths;
} changes[] = {
    {"--max-page-size=1M", "max-page-size=10", "/ /next"},
    {"--user-agent=one", "user-agent=shy", "/ /next"},
    {"--user-agent=shy", "user-agent=one", "/"},
    {"--user-agent=shy", "robots=ignore", "/ /next"},
};

TEST_ROWS(a_page_is_parsed_under_the_options_of_its_fetch, COUNT_OF(changes))
{
    struct site *site =
        SITE({"/", .held = true, .gzip = true, .body = "<meta name=shy content=nofollow><a href=next></a>"});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--timeout=1h", changes[_i].before, site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    COMMAND(crawl, EXIT_DONE, "set", changes[_i].after);
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), changes[_i].paths);
}

TEST(html_that_stands_in_for_an_asset_gives_no_links)
{
    struct site *site =
        SITE({"/b/moved", .location = "to/x"}, {"/robots.txt", .status = 404},
             {"/b/", .body = "<img src=moved><script src=js/a></script><iframe src=f/></iframe>"},
             {"/*", .body = "<link rel=stylesheet href=css/a><img src=img/a>"});
    CRAWL("--max-pages=20", site_url(site, "/b/"));
    ASSERT_STR(site_paths(site), "/b/ /b/f/ /b/f/css/a /b/f/img/a /b/js/a /b/moved /b/to/x");
}

static const char *const ways_to_a_page[] = {"<a href=moved></a>", "<iframe src=moved></iframe>",
                                             NULL /* a seed */};

TEST_ROWS(an_asset_that_turns_out_to_be_a_page_is_read_with_no_second_fetch, COUNT_OF(ways_to_a_page))
{
    struct site *site =
        SITE({"/", .body = "<img src=moved><a href=late></a>"}, {"/moved", .location = "/page"},
             {"/page", .body = "<a href=next></a>"}, {"/late", .held = true, .body = ways_to_a_page[_i]});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--timeout=1h", site_url(site, "/"));
    WAIT_UNTIL(site_hits(site, "/page") &&
               str_equal(crawl_outcome(crawl, site_url(site, "/page")), STR("fetched 200")));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/next")), "unknown");
    if (!ways_to_a_page[_i])
        COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/moved"));
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /late /moved /next /page");
    ck_assert_int_eq(site_hits(site, "/moved") + site_hits(site, "/page"), 2);
}

TEST(nofollow_spares_an_instant_refresh_and_a_named_sitemap)
{
    const char *nofollow = "X-Robots-Tag: noindex, nofollow\r\n";
    struct site *site = SITE(
        {"/robots.txt", .body = "Sitemap: /s.xml\nSitemap: /html\n"}, {"/", .body = "<a href=feed.xml></a>"},
        {"/feed.xml", .headers = nofollow,
         .body = "<rss><channel><item><link>{1}/no</link></item></channel></rss>"},
        {"/html", .headers = nofollow, .body = "<a href=no></a>"},
        {"/s.xml", .headers = nofollow, .body = "<urlset><url><loc>{1}/listed</loc></url></urlset>"},
        {"/listed", .headers = nofollow, .body = "<meta http-equiv=refresh content=0;now>"},
        {"/now", .headers = nofollow, .body = "<meta http-equiv=refresh content=1;no>"});
    CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /feed.xml /html /listed /now /s.xml");
}
