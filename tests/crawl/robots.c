/* RFC 9309 in a crawl, the sitemaps that robots.txt names, and nofollow. */
#include "store/pages.h"
#include "store/table.h"
#include "tests/support/crawl.h"

#define HOME "<a href=no></a><a href=yes></a>"
#define RULES "User-agent: *\nDisallow: /no\n"
#define SLOW "User-agent: *\nCrawl-delay: 0.1\n"

TEST(follows_redirects_to_any_host)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/robots.txt", 1, .location = "/a"}, {"/a", .location = "{2}/b"}, {"/b", .location = "/c"},
               {"/c", .location = "/d"}, {"/d", .location = "/e"}, {"/e", .body = RULES, .gzip = true},
               {"/", .body = HOME}),
        .hosts = 2});
    ASSERT_STR(crawl_outcome(CRAWL(site_url(site, "/")), site_url(site, "/no")), "skipped robots");
    ASSERT_STR(site_paths(site), "/ /a /yes {2}/b {2}/c {2}/d {2}/e");
}

static const struct site_route no_rules[] = {
    {"/robots.txt", .status = 401, .body = RULES},
    {"/robots.txt", .location = "/robots.txt"},
    {"/robots.txt", .body = RULES "User-agent: ringcrawl\nAllow: /\n"},
};

TEST_ROWS(allows_all_without_rules_for_us, COUNT_OF(no_rules))
{
    struct site *site = SITE(no_rules[_i], {"/", .body = HOME});
    CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /no /yes");
}

TEST(each_port_has_its_own_rules)
{
    struct site *other =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /yes\n"}, {"/", .body = HOME});
    struct site *site = SITE({"/robots.txt", .body = RULES}, {"/", .body = HOME});
    CRAWL(site_url(site, "/"), site_url(other, "/"));
    ASSERT_STR(site_paths(site), "/ /yes");
    ASSERT_STR(site_paths(other), "/ /no");
}

TEST(reads_the_first_megabyte_of_ten)
{
    struct buf text = {0};
    buf_add(&text, STR("User-agent: *\n"));
    while (text.len < 1000 * KIB)
        buf_printf(&text, "Disallow: /filler/%zu\n", text.len);
    buf_add(&text, STR("Disallow: /no\n"));
    buf_add_repeated(&text, '\n', 9 * MIB);
    buf_add(&text, STR("Disallow: /yes\n"));
    struct site *site = SITE({"/robots.txt", .bytes = scratch_take(&text)}, {"/", .body = HOME});
    CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /yes");
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 1);
}

TEST(a_5xx_is_retried_then_forbids_all_until_the_next_run)
{
    struct site *site =
        site_start((struct site_plan){ROUTES({"/robots.txt", 2, .times = 4, .status = 500},
                                             {"/robots.txt", .body = RULES}, {"/", .body = HOME}),
                                      .hosts = 2});
    struct test_crawl *crawl =
        CRAWL("--retries=2", "--retry-delay=1ms", site_url(site, "/"), site_url(site, "{2}/"));
    ASSERT_CONTAINS(crawl->run->err, "robots.txt answers 5xx");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "{2}/")), "skipped robots");
    ck_assert_int_eq(site_hits(site, "{2}/*"), 3);

    ASSERT_LACKS(CRAWL_TO_END(crawl, EXIT_DONE)->run->err, "5xx");
    ASSERT_STR(site_paths(site), "/ /yes {2}/ {2}/yes");
}

TEST(the_urls_of_an_unreachable_host_share_its_reason)
{
    struct site *site = SITE({"/robots.txt", .reset = true});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--retry-delay=1ms", site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed connect");
    ASSERT_STR(site_paths(site), "");
}

TEST(half_of_the_rules_allow_nothing)
{
    struct site *site = SITE({"/robots.txt", .times = 2,
                              .raw = STR("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nUser-agent: *\n")},
                             {"/robots.txt", .body = RULES}, {"/", .body = HOME});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--retries=1", "--retry-delay=1ms", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "a part of robots.txt");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed connect");
    CRAWL_TO_END(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /yes");
}

TEST(rules_are_whole_at_their_last_chunk)
{
    struct site *site =
        SITE({"/robots.txt",
              .raw = STR("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1c\r\n" RULES "\r\n0\r\n")},
             {"/", .body = HOME});
    CRAWL("--retries=0", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /yes");
}

static void age_pages(const struct test_crawl *crawl, int64_t age)
{
    struct error error;
    struct txn txn;
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    ck_assert_msg(store != NULL, "%s", error.text);
    store_write(store, &txn);
    for (struct page page = {0}; pages_next(&txn, &page);) {
        page.row.time -= age;
        table_patch(&txn, TABLE_PAGES, key_of_id(page.id), VALUE_OF(page.row));
    }
    store_end(&txn);
    store_close(store);
}

TEST_ROWS(rules_last_a_day_across_restarts, 2)
{
    struct site *site = SITE({"/robots.txt", .times = 1, .body = RULES}, {"/", .body = ""});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    age_pages(crawl, _i ? 25 * HOUR : 23 * HOUR);
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/no"));
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 1 + _i);
    ck_assert_int_eq(site_hits(site, "/no"), _i);
}

/* The second time, the rules come by a redirect. */
TEST_ROWS(crawl_delay_holds_with_one_transfer_at_a_time, 2)
{
    struct site *site = SITE({"/robots.txt", .location = _i ? "/rules" : NULL, .body = SLOW},
                             {"/rules", .body = SLOW}, {"/", .body = HOME});
    CRAWL("--delay=0", "--per-host=8", site_url(site, "/"));
    for (int i = _i; i < _i + 3; i++)
        ck_assert_int_ge(site_visit(site, "/*", i + 1)->time - site_visit(site, "/*", i)->time,
                         100 * MILLISECOND);
}

TEST(nofollow_holds_links_but_not_embeds_until_robots_are_ignored)
{
    struct site *site =
        SITE({"/", .body = "<a href=meta></a><a href=header></a><a href=others></a>"},
             {"/robots.txt", .body = RULES},
             {"/meta", .body = "<a href=1></a><img src=i><meta name=robots content=NOFOLLOW>"},
             {"/header", .body = "<a href=2></a>", .headers = "X-Robots-Tag: none\r\n"},
             {"/others", .body = "<a href=no></a><a href=3></a>", .headers = "X-Robots-Tag: bot: none\r\n"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /3 /header /i /meta /others");
    CRAWL_TO_END(crawl, EXIT_DONE, "--robots=ignore");
    ASSERT_STR(site_paths(site), "/ /1 /2 /3 /header /i /meta /no /others");
}

TEST(follows_sitemaps_of_each_format)
{
    struct site *site = site_start((struct site_plan){0});
    struct str packed = site_gzip(str_of(
        site_expand(site, "<urlset><url><loc>{1}/d/1</loc></url><url><loc>{1}/out</loc></url></urlset>")));
    site_set_routes(
        site,
        ROUTES({"/robots.txt", .body = "Sitemap: {1}/index\nSitemap: {1}/list.txt\nSitemap: {1}/moved\n"},
               {"/index", .body = "<sitemapindex><sitemap><loc>{1}/a.bin</loc></sitemap></sitemapindex>"},
               {"/a.bin", .bytes = packed}, {"/list.txt", .body = "{1}/d/2\r\n"},
               {"/moved", .location = "/feed.xml"},
               {"/feed.xml", .body = "<rss><channel><item><link>{1}/d/3</link></item></channel></rss>"}));
    CRAWL("--max-pages=5", site_url(site, "/d/"));
    ASSERT_STR(site_paths(site), "/a.bin /d/ /d/1 /d/2 /d/3 /feed.xml /index /list.txt /moved");
}
