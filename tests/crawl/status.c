/* `status` and shmdump. tests/unit/waiting.c has every cause of a wait. */
#include "tests/support/crawl.h"

static bool waits_on(struct test_crawl *crawl, const char *words)
{
    return str_find(field_text(crawl_status(crawl), "waiting_on"), str_of(words)) != STR_NONE;
}

TEST(counts_a_finished_crawl)
{
    struct site *site =
        SITE({"/in/", .body = "<a href=/out></a><a href=cut></a>"}, {"/in/cut", .raw = STR("?\r\n\r\n")});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/in/"));
    json_t *status = crawl_status(crawl), *rows = ROWS(crawl, "ls", "--all", "--json");
    ASSERT_STR(field_text(status, "state"), "finished");
    for (const char *const *state = ARGS("queued", "fetched", "failed", "skipped"); *state; state++)
        ck_assert_int_eq(field_int(status, *state), rows_count(rows, "state", *state));
    ck_assert(json_is_null(json_object_get(status, "waiting_on")));
    ck_assert(json_is_array(json_object_get(status, "workers")));

    struct str text = COMMAND(crawl, EXIT_DONE, "status")->out;
    ASSERT_CONTAINS(text, "failed     1 (1 protocol)\nskipped    1 (1 scope)\n");
    ASSERT_LACKS(text, "\033");
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump"), EXIT_TROUBLE)->err, "no crawl is running");
}

/* The site rests for an hour after its first page, which the frozen worker never takes. */
TEST_ROWS(names_a_worker_that_is_frozen_while_idle, 2)
{
    const char *role = _i ? "writer" : "parser";
    struct site *site = SITE({"/a", .held = true, .body = ""});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--parsers=1", "--writers=1", "--robots=ignore", "--per-host=1",
                    "--delay=1h", site_url(site, "/a"), site_url(site, "/b"));
    WAIT_UNTIL(site_held(site) && crawl_is(crawl, "running"));
    WAIT_UNTIL(str_equal(
        field_text(rows_find(json_object_get(crawl_status(crawl), "workers"), "role", role), "step"),
        STR("wait")));
    kill(crawl_worker(crawl, role), SIGSTOP);
    site_release(site);
    WAIT_UNTIL(waits_on(crawl, scratch_printf("%ss (serial", role)));
}

TEST(names_a_spider_that_is_frozen_while_idle)
{
    struct site *site = site_start((struct site_plan){.pages = 50});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--delay=1h", site_url(site, "/"));
    WAIT_UNTIL(waits_on(crawl, "politeness for") && !field_int(crawl_status(crawl), "active"));
    pid_t spider = crawl_worker(crawl, "spider");
    kill(spider, SIGSTOP);
    WAIT_UNTIL(waits_on(crawl, "the spider (serial"));
    kill(spider, SIGCONT);
    WAIT_UNTIL(waits_on(crawl, "politeness for"));
}

TEST(names_the_limit)
{
    struct test_crawl *crawl =
        CRAWL("--max-pages=3", site_url(site_start((struct site_plan){.pages = 50}), "/"));
    ASSERT_STR(field_text(crawl_status(crawl), "limit"), "max-pages");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, "finished at max-pages");
}

TEST(follows_a_run_through_its_states)
{
    struct site *site = site_start((struct site_plan){.pages = 50});
    site_hold_after(site, 10);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--connections=1", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0 && waits_on(crawl, "all 1 connections"));
    struct run *watcher = CRAWL_SPAWN(crawl, "ringcrawl", "status", "--watch", "--json");
    WAIT_UNTIL(!run_has_ended(watcher) && watcher->out.len);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, "ringcrawl set connections=N");

    run_kill(crawl->run);
    ck_assert(crawl_is(crawl, "stopped"));
    json_t *seen = crawl_parse_rows(run_expect(watcher, EXIT_DONE)->out);
    ASSERT_STR(field_text(json_array_get(seen, 0), "state"), "running");
    ASSERT_STR(field_text(json_array_get(seen, json_array_size(seen) - 1), "state"), "stopped");
}

TEST(names_the_host_that_rests)
{
    struct site *site = site_start((struct site_plan){.pages = 50});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--delay=1h", site_url(site, "/"));
    WAIT_UNTIL(waits_on(crawl, "politeness for") && waits_on(crawl, "127.0.0.1"));
    COMMAND(crawl, EXIT_DONE, "pause");
    ck_assert(crawl_is(crawl, "paused") && waits_on(crawl, "pause"));
}

TEST(shows_a_page_that_waits_for_a_parser)
{
    struct site *site = SITE({"/", .body = "a body to find"});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--robots=ignore", "--slots=8", "--bound=5", site_url(site, "/"));
    struct run *writer = CRAWL_SPAWN(crawl, "writerd");
    WAIT_UNTIL(waits_on(crawl, "the spider (none is alive)"));
    struct run *spider = CRAWL_SPAWN(crawl, "spiderd");
    WAIT_UNTIL(waits_on(crawl, "parsers (none is alive)"));
    json_t *slot;
    WAIT_UNTIL((slot = rows_find(json_object_get(crawl_ring(crawl), "slots"), "url", site_url(site, "/"))) &&
               str_equal(field_text(slot, "state"), STR("written")));
    ck_assert_int_eq(field_int(slot, "bytes"), strlen("a body to find"));
    ck_assert(json_is_null(json_object_get(slot, "held_by")));

    kill(spider->pid, SIGSTOP);
    kill(writer->pid, SIGSTOP);
    json_t *ring = crawl_ring(crawl);
    ck_assert_int_eq(field_int(ring, "bound"), 5);
    ck_assert_uint_eq(json_array_size(json_object_get(ring, "slots")), 8);
    ck_assert_int_eq(field_int(rows_find(json_object_get(ring, "workers"), "role", "writer"), "pid"),
                     writer->pid);
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump"), EXIT_DONE)->out,
                    site_expand(site, "14 B {1}/\n"));
    const char *id = scratch_printf("--slot=%d", (int)field_int(slot, "id"));
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump", id), EXIT_DONE)->out, "a body to find");
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump", "--slot=8"), EXIT_USAGE)->err, "0 to 7");
}
