/* Sitemaps that robots.txt does not name, or names on another host. */
#include "tests/support/crawl.h"

#define URLSET(url) "<urlset><url><loc>" url "</loc></url></urlset>"

TEST(tries_sitemap_xml_only_on_a_seeds_host)
{
    struct site *site = site_start((struct site_plan){
        ROUTES({"/", .body = "<a href={2}/other></a>"}, {"/sitemap.xml", .location = "/wp-sitemap.xml"},
               {"/wp-sitemap.xml", .body = URLSET("{1}/orphan")}),
        .hosts = 2});
    CRAWL("--scope=any", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /orphan /wp-sitemap.xml {2}/other");
    ck_assert_int_eq(site_hits(site, "{2}/sitemap.xml"), 0);
}

static const struct {
    struct site_route route;
    int hits;
} absences[] = {
    {{"/sitemap.xml", .status = 404}, 1},
    {{"/sitemap.xml", .status = 500}, 1},
    {{"/sitemap.xml", .location = "/"}, 1},
    {{"/sitemap.xml", .type = "text/html", .body = "<!doctype html><html><a href=/search>No such page</a>"},
     1},
    {{"/robots.txt", .body = "User-agent: *\nDisallow: /site\n"}, 0},
};

TEST_ROWS(says_nothing_if_there_is_none, COUNT_OF(absences))
{
    struct site *site = SITE(absences[_i].route, {"/", .body = "home"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "/sitemap.xml"), absences[_i].hits);
    ASSERT_STR(site_paths(site), "/");
    ASSERT_CONTAINS(crawl->run->err, ": 1 page,");
    for (const char *const *word = ARGS("error", "failed", "skipped"); *word; word++)
        ASSERT_LACKS(crawl->run->err, *word);
    COMMAND(crawl, EXIT_DONE, "links", "--broken");
}

TEST(reads_those_that_robots_txt_names_on_another_host)
{
    struct site *site = site_start((struct site_plan){
        ROUTES(
            {"/robots.txt", .host = 1, .body = "Sitemap: {2}/index.xml\n"},
            {"/robots.txt", .host = 2, .body = "Sitemap: {2}/theirs.xml\n"},
            {"/index.xml", .body = "<sitemapindex><sitemap><loc>{2}/part.xml</loc></sitemap></sitemapindex>"},
            {"/part.xml",
             .body = "<urlset><url><loc>{1}/ours</loc></url><url><loc>{2}/not-ours</loc></url></urlset>"},
            {"/", .body = ""}),
        .hosts = 2});
    CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /ours {2}/index.xml {2}/part.xml");
    ck_assert_int_eq(site_hits(site, "/sitemap.xml"), 0);
}
