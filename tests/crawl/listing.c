/* What ls, cat, status, shmdump and the summary say of a crawl. */
#include <sys/stat.h>

#include "tests/support/crawl.h"

static struct site *small_site(void)
{
    return SITE({"/docs/", .body = "<a href=a.txt></a><a href=gone></a><a href=/other>"},
                {"/docs/a.txt", .headers = "X-Colour: green\r\n", .body = "twelve bytes"});
}

TEST(ls_lists_what_was_fetched_and_with_all_the_rest)
{
    struct site *site = small_site();
    struct test_crawl *crawl = CRAWL(site_url(site, "/docs/"));
    struct str fetched = COMMAND(crawl, EXIT_DONE, "ls")->out;
    ASSERT_CONTAINS(fetched, site_url(site, "/docs/a.txt\n"));
    ASSERT_CONTAINS(fetched, site_url(site, "/docs/gone\n"));
    ASSERT_LACKS(fetched, "/other");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "ls", "--all")->out, site_url(site, "/other"));
}

TEST(ls_as_json_describes_each_url)
{
    struct site *site = small_site();
    const json_t *row = crawl_row(CRAWL(site_url(site, "/docs/")), site_url(site, "/docs/a.txt"));
    ASSERT_STR(field_text(row, "state"), "fetched");
    ASSERT_STR(field_text(row, "type"), "text/plain");
    ASSERT_STR(field_text(row, "via"), site_url(site, "/docs/"));
    ASSERT_STR(field_text(row, "reason"), "");
    ck_assert_int_eq(field_int(row, "status"), 200);
    ck_assert_int_eq(field_int(row, "bytes"), 12);
    ck_assert_int_eq(field_int(row, "depth"), 1);
    ck_assert(!json_is_true(json_object_get(row, "truncated")));
}

TEST(cat_shows_the_headers_on_request)
{
    struct site *site = small_site();
    struct test_crawl *crawl = CRAWL(site_url(site, "/docs/"));
    const char *url = site_url(site, "/docs/a.txt");
    ASSERT_STR(crawl_cat(crawl, url), "twelve bytes");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "cat", "--headers", url)->out, "X-Colour: green");
}

TEST(status_and_summary_of_a_finished_crawl)
{
    struct test_crawl *crawl = CRAWL(site_url(small_site(), "/docs/"));
    ASSERT_STR(crawl->run->out, "");
    ASSERT_CONTAINS(crawl->run->err, "scope");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, "finished");

    const json_t *status = crawl_status(crawl);
    ASSERT_STR(field_text(status, "state"), "finished");
    ck_assert_int_ge(field_int(status, "fetched"), 3);
    ck_assert_int_eq(field_int(status, "queued"), 0);
    ck_assert_int_eq(field_int(status, "failed"), 0);
    ck_assert_int_eq(field_int(status, "skipped"), 1);
    ck_assert_uint_eq(json_array_size(json_object_get(status, "workers")), 0);
}

static void assert_pools(const json_t *workers)
{
    ck_assert_uint_eq(rows_count(workers, "role", "spider"), 1);
    ck_assert_uint_eq(rows_count(workers, "role", "writer"), 2);
    ck_assert_uint_eq(rows_count(workers, "role", "parser"), 3);
}

static bool is_at_rest(const json_t *ring)
{
    return ring && rows_count(json_object_get(ring, "slots"), "state", "idle") == 16;
}

TEST(running_crawl_can_be_read)
{
    struct site *site = SITE({"/", .body = "<a href=slow>"}, {"/slow", .held = true});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--writers=2", "--parsers=3", "--slots=16",
                                           "--bound=12", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) == 1 && crawl_is(crawl, "running") && is_at_rest(crawl_ring(crawl)));
    ck_assert(crawl_has_segment(crawl));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "<a href=slow>");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/slow")), "queued");
    assert_pools(json_object_get(crawl_status(crawl), "workers"));

    const json_t *ring = crawl_ring(crawl);
    assert_pools(json_object_get(ring, "workers"));
    ck_assert_int_eq(field_int(ring, "bound"), 12);
    ck_assert_uint_eq(json_array_size(json_object_get(ring, "slots")), 16);
    ck_assert_ptr_nonnull(json_object_get(ring, "counters"));
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump"), EXIT_DONE)->out, "parser");

    site_release(site);
    ck_assert(!crawl_has_segment(crawl_wait(crawl, EXIT_DONE)));
}

static const json_t *written_slot(struct test_crawl *crawl, const char *url)
{
    const json_t *slot = rows_find(json_object_get(crawl_ring(crawl), "slots"), "url", url);
    return str_equal(field_text(slot, "state"), STR("written")) ? slot : NULL;
}

TEST(shmdump_shows_a_page_that_waits_for_a_parser)
{
    struct site *site = SITE({"/", .body = "in the ring"});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--robots=ignore", site_url(site, "/"));
    struct run *writer = CRAWL_SPAWN(crawl, "writerd"), *spider = CRAWL_SPAWN(crawl, "spiderd");
    const json_t *slot;
    WAIT_UNTIL((slot = written_slot(crawl, site_url(site, "/"))));
    const char *id = scratch_printf("%d", (int)field_int(slot, "id"));
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump", "--slot", id), EXIT_DONE)->out, "in the ring");

    run_expect(CRAWL_SPAWN(crawl, "parserd"), EXIT_DONE);
    run_expect(writer, EXIT_DONE);
    run_expect(spider, EXIT_DONE);
    ck_assert(!crawl_has_segment(crawl));
}

TEST(directory_is_private_and_can_be_moved)
{
    struct site *site = site_start((struct site_plan){.pages = 5});
    struct test_crawl *crawl = CRAWL(site_url(site, "/")), *moved = crawl_new();
    struct stat status;
    ck_assert_int_eq(stat(crawl->dir, &status), 0);
    ck_assert_int_eq(status.st_mode & 0777, 0700);
    RUN(0, "mv", crawl->dir, moved->dir);
    crawl_assert_whole(CRAWL_TO_END(moved, EXIT_DONE), site, 0);
}

TEST(the_summary_counts_error_statuses_but_not_a_missing_robots_file)
{
    struct site *site =
        SITE({"/", .body = "<a href=lost></a><a href=gone></a><a href=shut></a>"}, {"/shut", .status = 403});
    struct test_crawl *crawl = crawl_new();
    struct str summary = COMMAND(crawl, EXIT_DONE, "crawl", site_url(site, "/"))->err;
    ASSERT_CONTAINS(summary, "error    2 answered 404\n  error    1 answered another 4xx or 5xx\n");
    ASSERT_CONTAINS(summary, "ringcrawl links --broken");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "recrawl")->err, "2 answered 404");
    COMMAND(crawl, EXIT_DONE, "check");
}
