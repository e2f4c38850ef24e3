#include "tests/support/crawl.h"

#define HOME "<a href=a></a><a href=b></a><a href=c.txt></a><a href=feed></a><a href=d></a><img src=i.png>"
#define PAGE(n, text)                                                                                    \
    "<meta name=csrf content=" n "><nav>Visitor " n "</nav><main><h1>Fees</h1><p>" text "<p><a href='/?" \
    "_wpnonce=" n "&t=171000000" n "#top'></a><b class=views>Seen</b></main><!-- " n " -->"
#define FEED(n) \
    "<rss><channel><lastBuildDate>" n "</lastBuildDate><item><link>{1}/a</link></item></channel></rss>"

/* A site in which every file differs in the second pass. Only /b, /c.txt and /d differ for a reader. */
static struct test_crawl *crawl_twice(struct site **site)
{
    *site = SITE({"/", .body = HOME}, {"/a", .body = PAGE("1", "Ten pounds")},
                 {"/b", .body = PAGE("1", "Ten pounds")}, {"/c.txt", .body = "one\n"},
                 {"/feed", .type = "application/rss+xml", .body = FEED("1")},
                 {"/d", .body = "<a href=a>Fees</a>"}, {"/i.png", .body = "1"});
    struct test_crawl *crawl = CRAWL("--exclude=nonce", site_url(*site, "/"));
    site_set_routes(*site, ROUTES({"/", .body = HOME}, {"/a", .body = PAGE("2", "Ten <em>pounds</em>")},
                                  {"/b", .body = PAGE("2", "Nine pounds")}, {"/c.txt", .body = "two\x1b\n"},
                                  {"/feed", .type = "application/rss+xml", .body = FEED("2")},
                                  {"/d", .body = "<a href=b>Fees</a>"}, {"/i.png", .body = "2"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    return crawl;
}

TEST(tells_content_from_markup)
{
    struct site *site;
    struct test_crawl *crawl = crawl_twice(&site);
    struct run *content = COMMAND(crawl, EXIT_DONE, "changes", "--content");
    ASSERT_STR(content->out, site_expand(site, "changed {1}/b\nchanged {1}/c.txt\nchanged {1}/d\n"));
    ASSERT_CONTAINS(content->err, "embedded files that are new, changed or gone (1)");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "changes")->err, "2 pages differ only in markup");
    json_t *rows = ROWS(crawl, "changes", "--json");
    ck_assert_uint_eq(rows_count(rows, "what", "content"), 3);
    ck_assert_uint_eq(rows_count(rows, "what", "markup"), 3);

    struct str diff = COMMAND(crawl, EXIT_DONE, "changes", "--diff")->out;
    ASSERT_CONTAINS(diff,
                    site_expand(site, "changed {1}/b\n--- {1}/b\tpass 1\n+++ {1}/b\tpass 2\n@@ -1,4 +1,4 @@\n"
                                      " Fees\n-Ten pounds\n+Nine pounds\n Seen\n link: {1}/#top\n"));
    ASSERT_CONTAINS(diff, "\n-one\n+two\n");
    ASSERT_CONTAINS(diff, site_expand(site, "\n-link: {1}/a\n+link: {1}/b\n"));
    ASSERT_LACKS(diff, "Visitor");
}

#define ANSWER(secret, text) "{\"html\":\"<p data-secret=\\\"" secret "\\\">" text "\"}"

TEST_ROWS(a_token_in_the_html_of_an_apis_answer_is_markup, 2)
{
    static const char home[] = "<a href=a></a><a href=b></a>", json[] = "application/json";
    struct site *site = SITE({"/", .body = home}, {"/*", .type = json, .body = ANSWER("x1", "Ten")});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    site_set_routes(site, ROUTES({"/", .body = home}, {"/b", .type = json, .body = ANSWER("y2", "Nine")},
                                 {"/*", .type = json, .body = ANSWER("y2", "Ten")}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    json_t *rows = ROWS(crawl, "changes", "--json", "--content", _i ? "--diff" : "--all");
    ck_assert_uint_eq(json_array_size(rows), 1);
    ck_assert_ptr_nonnull(rows_find(rows, "url", site_url(site, "/b")));
}

TEST(the_user_says_what_the_text_is)
{
    struct site *site;
    struct test_crawl *crawl = crawl_twice(&site);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes", "--content", "--match=/[ab]$", "--whole")->out,
               site_expand(site, "changed {1}/a\nchanged {1}/b\n"));
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes", "--content", "--match=/[ab]$", "--drop=h1 + p")->out, "");
    struct run *selected =
        COMMAND(crawl, EXIT_DONE, "changes", "--content", "--type=text/html", "--select=.views");
    ASSERT_STR(selected->out, "");
    ASSERT_CONTAINS(selected->err, "--select matches nothing in some pages whose bytes have changed (1)");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "changes", "--select=a:hover")->err, "not supported");
}

TEST(compares_with_any_earlier_pass)
{
    struct site_route home = {"/", .body = "<a href=a></a><a href=b></a><a href=c></a>"};
    struct site *site = SITE(home, {"/a", .body = "one"}, {"/b", .body = "one"}, {"/c", .body = "one"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    site_set_routes(site, ROUTES(home, {"/a", .body = "two"}, {"/b", .body = "two"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    site_set_routes(site, ROUTES(home, {"/a", .body = "two"}, {"/b", .body = "one"}));
    COMMAND(crawl, EXIT_DONE, "recrawl");

    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes", "--since=2")->out, site_expand(site, "changed {1}/b\n"));
    ASSERT_STR(
        COMMAND(crawl, EXIT_DONE, "changes", "--since=1", "--diff")->out,
        site_expand(site, "changed {1}/a\n--- {1}/a\tpass 1\n+++ {1}/a\tpass 3\n@@ -1,1 +1,1 @@\n-one\n+two\n"
                          "gone    {1}/c\n--- {1}/c\tpass 1\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-one\n"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "changes", "--since=3")->err, "nothing to compare");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "changes", "--since=4")->err, "the latest is 3");
}
