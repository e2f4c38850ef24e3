/* The order of a crawl, and what it says of the links that it leaves out: embeds first, `prefer`, `nofollow`,
 * `drop-param` and the user's patterns. */
#include "tests/support/crawl.h"

static int64_t time_of(struct site *site, const char *path)
{
    return site_visit(site, path, 0)->time;
}

TEST(embeds_go_first_and_then_what_is_preferred)
{
    struct site *site = SITE({"/", .body = "<a href=a></a><a href=b></a><a href=best></a><img src=i.png>"});
    CRAWL("--per-host=1", "--prefer=best", site_url(site, "/"));
    ck_assert(time_of(site, "/i.png") < time_of(site, "/best") &&
              time_of(site, "/best") < time_of(site, "/a") && time_of(site, "/a") < time_of(site, "/b"));
}

TEST(a_later_prefer_moves_what_is_queued)
{
    struct site *site = SITE({"/", .body = "<a href=a></a><a href=b></a><a href=c></a>"});
    struct test_crawl *crawl = CRAWL("--max-pages=1", site_url(site, "/"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--max-pages=2", "--prefer=/c$");
    ASSERT_STR(site_paths(site), "/ /c");
    COMMAND(crawl, EXIT_DONE, "check");
}

#define NOFOLLOW "<meta name=robots content=nofollow>"

TEST(nofollow_is_explained_and_can_be_ignored_alone)
{
    struct site *site = SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /no"},
                             {"/", .body = NOFOLLOW "<a href=a></a><a href=no></a>"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "1 page had new links but said nofollow");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "why", site_url(site, "/a"))->err,
                    site_expand(site, "{1}/ links to it, but says nofollow"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "why", site_url(site, "/b"))->err,
                    "is unknown to this crawl");

    CRAWL_TO_END(crawl, EXIT_DONE, "--nofollow=ignore");
    ASSERT_STR(site_paths(site), "/ /a");
    ck_assert(str_find(crawl->run->err, STR("nofollow")) == STR_NONE);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(nofollow_can_be_obeyed_alone_and_is_not_blamed_for_known_links)
{
    struct site *site =
        SITE({"/", .body = "<a href=a></a><a href=b></a>"}, {"/a", .body = NOFOLLOW "<a href=c></a>"},
             {"/b", .body = NOFOLLOW "<a href=/></a><a href=//else.test/></a>"});
    struct test_crawl *crawl = CRAWL("--robots=ignore", "--nofollow=obey", site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a /b");
    ASSERT_CONTAINS(crawl->run->err, "1 page had new links");
}

TEST(each_pattern_is_counted_and_each_skip_names_its_rule)
{
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /in/no"},
             {"/", .body = "<a href=1.pdf></a><a href=2.pdf></a><a href=cart></a><a href=out></a>"
                           "<a href=in/no></a><a href=in/a></a>"});
    struct test_crawl *crawl =
        CRAWL("--exclude=\\.pdf", "--block=cart", "--include=/in/", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "exclude  2 URLs removed by \\.pdf\n");
    ASSERT_CONTAINS(crawl->run->err, "block    1 URL removed by cart\n");
    ASSERT_CONTAINS(crawl->run->err, "include  1 URL matched none of its patterns\n");
    ASSERT_STR(field_text(crawl_row(crawl, site_url(site, "/1.pdf")), "rule"),
               "it matches a pattern of exclude: \\.pdf");
    ASSERT_CONTAINS(field_text(crawl_row(crawl, site_url(site, "/in/no")), "rule"), "Disallow: /in/no");
    ASSERT_STR(field_text(crawl_row(crawl, site_url(site, "/in/a")), "rule"), "");
}

static const struct {
    const char *option, *paths;
} drops[] = {
    {"--delay=0", "/ /a /a?n=1 /a?ref=x"},
    {"--drop-param=ref", "/ /a /a?n=1"},
    {"--drop-param=", "/ /a?fbclid=2&n=1&utm_term=3 /a?ref=x /a?utm_source=1"},
};

TEST_ROWS(dropped_parameters_do_not_make_another_url, COUNT_OF(drops))
{
    struct site *site = SITE(
        {"/",
         .body = "<a href=a?utm_source=1></a><a href='a?fbclid=2&n=1&utm_term=3'></a><a href=a?ref=x></a>"},
        {"/a*", .body = "hi"});
    struct test_crawl *crawl = CRAWL(drops[_i].option, site_url(site, "/"));
    ASSERT_STR(site_paths(site), drops[_i].paths);
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/a?utm_source=1")), "hi");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_site_that_insists_on_such_a_parameter_gets_it)
{
    struct site *site = SITE({"/", .body = "<a href=a?utm_id=1></a>"}, {"/a", .location = "/a?utm_id=1"},
                             {"/a?utm_id=1", .body = "hi"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    ASSERT_STR(site_paths(site), "/ /a /a?utm_id=1");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/a?utm_id=1")), "hi");
}
