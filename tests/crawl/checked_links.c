/* A link that check-links only checks costs its head, unless it leads to a page. */
#include "tests/support/crawl.h"

enum { LARGE = 200 * KIB };

static struct str large_body(void)
{
    return (struct str){memset(scratch_alloc(LARGE), 'x', LARGE), LARGE};
}

TEST(a_large_file_costs_its_head_until_it_is_wanted)
{
    struct site *site =
        SITE({"/in/", .body = "<a href=/file.iso></a><a href=/page></a><a href=/small.txt></a>"},
             {"/in/more", .body = "<img src=/file.iso>"},
             {"/file.iso", .type = "application/octet-stream", .bytes = large_body()},
             {"/page", .bytes = large_body()}, {"/small.txt", .body = "small"});
    const char *file = site_url(site, "/file.iso");
    struct test_crawl *crawl = CRAWL("--check-links", site_url(site, "/in/"));
    ASSERT_CONTAINS(crawl->run->err, "only checked was reached by 1 URL");
    ASSERT_STR(crawl_outcome(crawl, file), "fetched 200");
    ASSERT_STR(crawl_cat(crawl, file), "");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", file)->out, "only its head");
    ck_assert_uint_eq(crawl_cat(crawl, site_url(site, "/page")).len, LARGE);
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/small.txt")), "small");
    COMMAND(crawl, EXIT_DONE, "links", "--broken");

    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/in/more"));
    ck_assert_uint_eq(crawl_cat(crawl, file).len, LARGE);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_file_that_becomes_wanted_during_its_check_is_fetched_whole)
{
    struct site *site = SITE({"/in/", .body = "<a href=/file.png></a>"},
                             {"/in/more", .body = "<img src=/file.png><a href=last></a>"},
                             {"/file.png", .held = true, .bytes = large_body()});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--check-links", site_url(site, "/in/"));
    WAIT_UNTIL(site_held(site));
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/in/more"));
    WAIT_UNTIL(site_hits(site, "/in/last"));
    site_release(site);
    ck_assert_uint_eq(crawl_cat(crawl_wait(crawl, EXIT_DONE), site_url(site, "/file.png")).len, LARGE);
}

TEST(what_was_only_checked_stays_out_of_a_copy_and_a_corpus)
{
    struct site *site = SITE(
        {"/in/", .body = "<a href=/file.pdf></a><a href=/page></a><a href=/back></a><img src=/logo.png>"},
        {"/file.pdf", .type = "application/pdf", .bytes = large_body()},
        {"/page", .body = "<title>Theirs</title>"}, {"/back", .location = "/in/ours"},
        {"/in/ours", .body = "ours"}, {"/logo.png", .body = "logo"});
    struct test_crawl *crawl = CRAWL("--check-links", site_url(site, "/in/"));
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "export", "--format=mirror", "--out=copy")->err, "truncated");
    struct str copy = RUN(0, "sh", "-c", "cat copy/*/in/index.html")->out;
    ASSERT_CONTAINS(copy, site_url(site, "/file.pdf"));
    ASSERT_CONTAINS(copy, site_url(site, "/page"));
    ASSERT_CONTAINS(copy, "ours.html");
    ASSERT_STR(RUN(0, "sh", "-c", "ls copy/*/")->out, "in\nlogo.png\n");
    ck_assert_uint_eq(
        json_array_size(ROWS(crawl, "export", "--format=jsonl", "--type=text/html,application/pdf")), 2);

    CRAWL_TO_END(crawl, EXIT_DONE, "--scope=host");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "export", "--format=jsonl")->out, "Theirs");
}
