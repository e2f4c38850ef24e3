/* pause, resume, stop and the signals; set, add and block on a crawl that runs. */
#include "tests/support/running.h"

/* All that the site has answered is stored, and two transfers are held. */
static struct test_crawl *start_and_settle(struct site *site, const char *const *options)
{
    struct test_crawl *crawl = running_start(crawl_new(), site, options);
    WAIT_UNTIL(field_int(crawl_status(crawl), "fetched") == RUNNING_HELD_AFTER && site_held(site) == 2);
    return crawl;
}

/* The lines of the log that are one word. */
static struct str states_logged(const struct test_crawl *crawl)
{
    struct buf states = {0};
    for (struct str lines = running_log(crawl); lines.len;) {
        struct str line = str_cut(&lines, '\n');
        str_cut(&line, ' ');
        str_cut(&line, ' ');
        if (str_find_char(line, ' ') == STR_NONE)
            buf_printf(&states, "%s%.*s", states.len ? " " : "", STR_ARG(line));
    }
    return scratch_take(&states);
}

TEST(pause_finishes_what_is_in_flight_and_begins_no_more)
{
    struct site *site = running_site();
    struct test_crawl *crawl = start_and_settle(site, NULL);
    struct run *pause = CRAWL_SPAWN(crawl, "ringcrawl", "pause");
    WAIT_UNTIL(str_ends(field_text(crawl_status(crawl), "waiting_on"), STR("may finish)")));
    ck_assert(!run_has_ended(pause));
    site_release(site);
    run_expect(pause, EXIT_DONE);
    const json_t *status = crawl_status(crawl);
    ASSERT_STR(field_text(status, "state"), "paused");
    ASSERT_CONTAINS(field_text(status, "advice"), "resume");
    ck_assert_int_eq(field_int(status, "fetched"), RUNNING_HELD_AFTER + 2);

    pid_t spider = crawl_worker(crawl, "spider");
    kill(spider, SIGKILL);
    WAIT_UNTIL(crawl_worker(crawl, "spider") != spider);
    COMMAND(crawl, EXIT_DONE, "pause");
    ck_assert_int_eq(site_hits(site, "*"), RUNNING_HELD_AFTER + 2);
    COMMAND(crawl, EXIT_DONE, "resume");
    running_finish(crawl, site, 0);
    ASSERT_STR(states_logged(crawl), "starting running paused running finished");
}

static void by_command(struct test_crawl *crawl)
{
    CRAWL_SPAWN(crawl, "ringcrawl", "stop");
}

static void by_sigint(struct test_crawl *crawl)
{
    crawl_signal(crawl, SIGINT);
}

static void by_sigterm(struct test_crawl *crawl)
{
    crawl_signal(crawl, SIGTERM);
}

static void by_sigterm_to_the_spider(struct test_crawl *crawl)
{
    kill(crawl_worker(crawl, "spider"), SIGTERM);
}

/* As systemd and timeout(1) do. */
static void by_sigterm_to_all(struct test_crawl *crawl)
{
    killpg(crawl->run->pid, SIGTERM);
}

static void (*const ways_to_stop[])(struct test_crawl *crawl) = {
    by_command, by_sigint, by_sigterm, crawl_press_ctrl_c, by_sigterm_to_the_spider, by_sigterm_to_all};

TEST_ROWS(one_stop_finishes_what_is_in_flight, COUNT_OF(ways_to_stop))
{
    struct site *site = running_site();
    struct test_crawl *crawl = start_and_settle(site, NULL);
    ways_to_stop[_i](crawl);
    WAIT_UNTIL(running_logged(crawl, ": stopping"));
    ck_assert(crawl_is(crawl, "stopping"));
    site_release(site);
    ASSERT_CONTAINS(crawl_wait(crawl, EXIT_STOPPED)->run->err, "# resume");
    ck_assert_int_eq(field_int(crawl_status(crawl), "fetched"), RUNNING_HELD_AFTER + 2);
    ck_assert_int_eq(site_hits(site, "*"), RUNNING_HELD_AFTER + 2);
    ck_assert(!crawl_has_segment(crawl));
    ASSERT_STR(states_logged(crawl), "starting running stopping stopped");
    running_resume(crawl, site, 0);
}

TEST_ROWS(second_stop_drops_what_is_in_flight, COUNT_OF(ways_to_stop))
{
    struct site *site = running_site();
    struct test_crawl *crawl = start_and_settle(site, NULL);
    ways_to_stop[_i](crawl);
    WAIT_UNTIL(running_logged(crawl, ": stopping"));
    ways_to_stop[_i](crawl);
    crawl_wait(crawl, EXIT_STOPPED);
    ASSERT_CONTAINS(running_log(crawl), "a second stop drops 2 in flight");
    ck_assert_int_eq(field_int(crawl_status(crawl), "fetched"), RUNNING_HELD_AFTER);
    running_resume(crawl, site, 2);
}

TEST(stop_of_a_paused_crawl_returns_when_all_have_gone)
{
    struct site *site = site_start((struct site_plan){.pages = 10});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--delay=1h", "--per-host=1", site_url(site, "/"));
    WAIT_UNTIL(running_logged(crawl, ": running"));
    COMMAND(crawl, EXIT_DONE, "pause");
    COMMAND(crawl, EXIT_DONE, "stop");
    ck_assert(!crawl_has_segment(crawl) && crawl_is(crawl, "stopped"));
    crawl_wait(crawl, EXIT_STOPPED);
    ASSERT_STR(states_logged(crawl), "starting running paused stopping stopped");
    COMMAND(crawl, EXIT_DONE, "stop");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "resume")->err, "ringcrawl crawl");
}

TEST(stop_ends_daemons_that_were_started_by_hand)
{
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--keep-running");
    struct run *runs[] = {running_daemon(crawl, "writerd", NULL), running_daemon(crawl, "parserd", NULL),
                          running_daemon(crawl, "spiderd", NULL)};
    WAIT_UNTIL(running_logged(crawl, ": running"));
    COMMAND(crawl, EXIT_DONE, "stop");
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        run_expect(runs[i], EXIT_DONE);
    ck_assert(!crawl_has_segment(crawl));
}

TEST(set_changes_connections_and_that_lasts)
{
    struct site *site = running_site();
    struct test_crawl *crawl =
        start_and_settle(site, ARGS("--connections=2", "--per-host=50", "--per-ip=50"));
    ASSERT_CONTAINS(field_text(running_await_cause(crawl, "network"), "advice"), "connections");
    COMMAND(crawl, EXIT_DONE, "set", "connections=5");
    WAIT_UNTIL(site_held(site) == 5);
    run_kill(crawl->run);
    WAIT_UNTIL(site_held(site) == 0);
    RUNNING_START(crawl, site);
    WAIT_UNTIL(site_held(site) == 5);
    running_finish(crawl, site, 5);
}

TEST(set_changes_the_delay)
{
    struct site *site = running_site();
    struct test_crawl *crawl = start_and_settle(site, NULL);
    COMMAND(crawl, EXIT_DONE, "set", "delay=1h", "connections=9");
    WAIT_UNTIL(running_counter(crawl, "connections") == 9);
    site_release(site);
    running_await_calm(crawl, 0);
    running_await_cause(crawl, "politeness");
    ck_assert_int_eq(site_hits(site, "*"), RUNNING_HELD_AFTER + 2);
    COMMAND(crawl, EXIT_DONE, "set", "delay=0");
    running_finish(crawl, site, 0);
}

TEST(set_changes_a_limit_and_that_lasts)
{
    struct site *site = running_site();
    struct test_crawl *crawl = start_and_settle(site, NULL);
    COMMAND(crawl, EXIT_DONE, "set", "max-pages=30");
    site_release(site);
    ASSERT_CONTAINS(crawl_wait(crawl, EXIT_DONE)->run->err, "max-pages");
    CRAWL_TO_END(crawl, EXIT_DONE);
    ck_assert_int_eq(site_hits(site, "*"), 30 + 2); /* with robots.txt and sitemap.xml */
    COMMAND(crawl, EXIT_DONE, "set", "max-pages=none");
    running_resume(crawl, site, 0);
    ASSERT_CONTAINS(running_log(crawl), "set max-pages=30");
}

TEST(block_holds_for_what_is_queued_and_can_be_lifted)
{
    struct site *site = SITE({"/", .body = "<a href=first></a><a href=calendar/1></a><a href=last></a>"},
                             {"/first", .held = true, .body = "<a href=calendar/2>"});
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--per-host=1");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/calendar/1")), "queued");
    COMMAND(crawl, EXIT_DONE, "block", "/calendar/");
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /first /last");
    ck_assert_uint_eq(rows_count(ROWS(crawl, "ls", "--all", "--json"), "reason", "blocked"), 2);
    COMMAND(crawl, EXIT_DONE, "set", "block=");
    CRAWL_TO_END(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /calendar/1 /calendar/2 /first /last");
}

static struct site *site_of_two_folders(void)
{
    return SITE({"/a/", .body = "<a href=/b/linked>"}, {"/b/", .body = ""}, {"/b/linked", .body = ""});
}

TEST(keep_running_waits_for_add_which_widens_the_scope)
{
    struct site *site = site_of_two_folders();
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--keep-running");
    running_await_cause(crawl, "add");
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/a/"));
    WAIT_UNTIL(str_equal(crawl_outcome(crawl, site_url(site, "/b/linked")), STR("skipped scope")));
    running_await_cause(crawl, "add");
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/b/"));
    COMMAND(crawl, EXIT_DONE, "set", "keep-running=off");
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/a/ /b/ /b/linked");
}

TEST(add_to_a_finished_crawl_is_fetched_by_the_next_run)
{
    struct site *site = site_of_two_folders();
    struct test_crawl *crawl = CRAWL(site_url(site, "/a/"));
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/b/"));
    ck_assert(crawl_is(crawl, "stopped"));
    CRAWL_TO_END(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/a/ /b/ /b/linked");
}
