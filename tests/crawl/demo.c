/* What `make run` does once it has built the programs. */
#include "tests/support/crawl.h"

static struct run *run_demo(struct test_crawl *crawl, const char *url)
{
    const char *build = scratch_printf("%s/..", run_program("."));
    return RUN(0, run_source("demo/run"), build, crawl->dir, url);
}

TEST(crawls_the_bundled_site_and_shows_it)
{
    struct test_crawl *crawl = crawl_new();
    struct str shown = run_demo(crawl, "")->out;
    ASSERT_CONTAINS(shown, "/bullet.svg");
    ASSERT_CONTAINS(shown, scratch_read(run_source("demo/site/planets/saturn.html")).ptr);
    const json_t *rows = ROWS(crawl, "ls", "--all", "--json");
    ck_assert_uint_eq(rows_count(rows, "reason", "robots"), 1);
    ck_assert_uint_eq(rows_count(rows, "reason", "scope"), 1);
}

TEST(crawls_the_url_that_it_is_given)
{
    struct site *site = site_start((struct site_plan){.pages = 30});
    struct test_crawl *crawl = crawl_new();
    ASSERT_CONTAINS(run_demo(crawl, site_url(site, "/"))->out, site_url(site, "/page/"));
    crawl_assert_whole(crawl, site, 0);
}
