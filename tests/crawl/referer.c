/* The Referer is what a browser would send. tests/unit/referrer.c has every policy. */
#include "tests/support/crawl.h"

static void assert_referer(struct site *site, const char *path, const char *expected)
{
    ASSERT_STR(visit_header(site_visit(site, path, 0), "Referer"), site_expand(site, expected));
}

TEST(stays_that_of_the_page_through_redirects)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/start", .location = "/page"},
               {"/page", .body = "<img src=near><img src={2}/far><img src=shy>"},
               {"/near", .location = "/near2"}, {"/near2", .location = "/near3"},
               {"/far", .location = "{1}/back"},
               {"/shy", .location = "/shy2", .headers = "Referrer-Policy: no-referrer\r\n"},
               {"/shy2", .location = "/shy3"}),
        .hosts = 2});
    CRAWL(site_url(site, "/start"));
    assert_referer(site, "/page", "");
    assert_referer(site, "/near3", "{1}/page");
    assert_referer(site, "/back", "{1}/"); /* what one hop was not told, no later one is */
    assert_referer(site, "/shy", "{1}/page");
    assert_referer(site, "/shy3", "");
}

TEST(obeys_the_header_the_meta_tag_and_the_link)
{
    struct site *site = site_start(
        (struct site_plan){ROUTES({"/", .headers = "Referrer-Policy: origin\r\n",
                                   .body = "<a href=a></a><a href=b rel=noreferrer></a>"},
                                  {"/a", .headers = "Referrer-Policy: unsafe-url\r\n",
                                   .body = "<a href=c></a><meta name=referrer content=no-referrer><img "
                                           "src={2}/d referrerpolicy=unsafe-url>"},
                                  {"/c", .location = "/e"}),
                           .hosts = 2});
    CRAWL(site_url(site, "/"));
    assert_referer(site, "/a", "{1}/");
    assert_referer(site, "/b", "");
    assert_referer(site, "/c", "");
    assert_referer(site, "/d", "{1}/a");
    assert_referer(site, "/e", "");
}
