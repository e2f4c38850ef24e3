/* Processes are killed, pages crash their workers, the machine runs short, and no page is lost. */
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "store/engine/env.h"
#include "tests/support/running.h"

/* What a kill of the spider, or of everything, may repeat with these options. */
#define SMALL_RING "--slots=8", "--slot-size=16k", "--connections=2"
enum { PROMISE = 8 + 2 };

static const char *const roles[] = {"writer", "parser", "spider"};

static void kill_and_await_another(struct test_crawl *crawl, const char *role)
{
    pid_t victim = crawl_worker(crawl, role);
    kill(victim, SIGKILL);
    WAIT_UNTIL(crawl_worker(crawl, role) != victim);
}

TEST_ROWS(killed_daemon_is_replaced_under_a_new_serial, COUNT_OF(roles))
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, SMALL_RING, "--writers=1", "--parsers=1");
    kill_and_await_another(crawl, roles[_i]);
    ck_assert_int_eq(field_int(json_array_get(running_await_pool(crawl, roles[_i], 1), 0), "serial"), 4);
    running_finish(crawl, site, strcmp(roles[_i], "spider") == 0 ? PROMISE : 0);
    ck_assert_int_eq(running_logged(crawl, " died"), 1);
}

TEST(backs_off_only_for_daemons_that_finish_no_page)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--parsers=1");
    for (int pages = RUNNING_HELD_AFTER; pages < RUNNING_HELD_AFTER + 4; pages++) {
        site_hold_after(site, pages);
        WAIT_UNTIL(running_counter(crawl, "parsed") == pages);
        running_await_calm(crawl, 2);
        kill_and_await_another(crawl, "parser");
    }
    ck_assert_int_eq(running_logged(crawl, "the next starts in"), 0);
    for (int i = 0; i < 4; i++)
        kill_and_await_another(crawl, "parser");
    ck_assert_int_eq(running_logged(crawl, "the next starts in"), 2);
    running_finish(crawl, site, 0);
}

TEST(spider_that_asks_and_dies_before_any_answer_is_backed_off)
{
    struct site *site = SITE({"/", .held = true, .body = ""});
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--robots=ignore");
    for (int requests = 1; requests <= 3; requests++) {
        WAIT_UNTIL(site_hits(site, "/") == requests);
        kill_and_await_another(crawl, "spider");
    }
    ck_assert_int_eq(running_logged(crawl, "the next starts in"), 1);
}

TEST(kill_of_everything_again_and_again_loses_nothing)
{
    struct site *site = site_start((struct site_plan){.pages = 200});
    struct test_crawl *crawl = crawl_new();
    for (int kills = 0; kills < 3; kills++) {
        site_hold_after(site, 50 * (kills + 1));
        run_kill(RUNNING_START(crawl, site, SMALL_RING)->run);
        ck_assert(crawl_is(crawl, "stopped"));
        COMMAND(crawl, EXIT_DONE, "check");
    }
    running_resume(crawl, site, 3 * PROMISE);
}

TEST(daemons_do_not_outlive_the_command)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, SMALL_RING, "--writers=2", "--parsers=2");
    const json_t *workers = json_object_get(crawl_status(crawl), "workers");
    ck_assert_uint_eq(json_array_size(workers), 5);
    crawl_signal(crawl, SIGKILL);
    for (size_t i = 0; i < json_array_size(workers); i++)
        WAIT_UNTIL(family_has_ended((pid_t)field_int(json_array_get(workers, i), "pid")));
    ck_assert(!crawl_has_segment(crawl));
    running_resume(crawl, site, PROMISE);
}

TEST(daemon_that_is_stuck_on_a_page_does_not_outlive_it_either)
{
    const char *url = site_url(SITE({"/", .body = "slow"}), "/");
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS("RINGCRAWL_SLEEP=parserd:1000000");
    CRAWL_START(crawl, "--robots=ignore", "--parsers=1", url);
    WAIT_UNTIL(rows_find(running_pool(crawl, "parser"), "url", url));
    pid_t parser = crawl_worker(crawl, "parser");
    crawl_signal(crawl, SIGKILL);
    WAIT_UNTIL(family_has_ended(parser));
    crawl->environment = NULL;
    ASSERT_STR(crawl_cat(CRAWL_TO_END(crawl, EXIT_DONE), url), "slow");
}

static int stop_at_reader(const char *line, void *pid)
{
    return strtol(line, NULL, 10) == *(pid_t *)pid ? -1 : 0;
}

/* LMDB reuses no page that a listed reader could see, so the file would grow with every commit. */
TEST(reader_that_died_is_forgotten_while_the_crawl_runs)
{
    static struct store *store;
    struct error error;
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(SITE({"/", .body = ""}), "/"));
    running_daemon(crawl, "spiderd", NULL);
    WAIT_UNTIL(running_counter(crawl, "responses") > 0);
    store = store_open(crawl->dir, STORE_READ, &error);
    pid_t reader = fork();
    if (reader == 0) {
        store_read(store_open(crawl->dir, STORE_READ, &error), &(struct txn){0});
        _exit(0);
    }
    WAIT_UNTIL(family_has_ended(reader));
    WAIT_UNTIL(mdb_reader_list(store->env, stop_at_reader, &reader) == 0);
}

TEST(second_crawl_or_spider_is_refused)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site);
    struct run *second = CRAWL_SPAWN(crawl, "ringcrawl", "crawl", "--max-pages=1");
    struct run *spider = running_daemon(crawl, "spiderd", NULL);
    ASSERT_CONTAINS(run_expect(second, EXIT_TROUBLE)->err, scratch_printf("(pid %d)", crawl->run->pid));
    ASSERT_CONTAINS(run_expect(spider, EXIT_TROUBLE)->err, "in use");
    running_finish(crawl, site, 0);
}

static const struct {
    const char *role, *point;
} lock_holders[] = {
    {"writer", "during-claim"}, {"writer", "before-commit"}, {"writer", "during-return"},
    {"parser", "during-claim"}, {"parser", "before-commit"}, {"parser", "after-return"},
};

/* The heir is frozen until the other has died, and nobody joins afterwards: the spider has to notice. */
TEST_ROWS(death_with_a_lock_and_no_supervisor_repeats_nothing, COUNT_OF(lock_holders))
{
    const char *role = lock_holders[_i].role, *program = scratch_printf("%sd", role);
    struct site *site = site_start((struct site_plan){.pages = 30});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", SMALL_RING, site_url(site, "/"));
    struct run *heir = running_daemon(crawl, program, NULL);
    WAIT_UNTIL(rows_find(running_pool(crawl, role), "step", "wait"));
    kill(heir->pid, SIGSTOP);
    struct run *other = running_daemon(crawl, strcmp(role, "writer") == 0 ? "parserd" : "writerd", NULL);
    struct run *doomed = running_daemon(
        crawl, program,
        scratch_printf("RINGCRAWL_CRASH=%s:%s:2:%s", program, lock_holders[_i].point, scratch_path("died")));
    WAIT_UNTIL(json_array_size(json_object_get(crawl_status(crawl), "workers")) == 3);
    struct run *spider = running_daemon(crawl, "spiderd", NULL);
    run_expect(doomed, 128 + SIGKILL);
    kill(heir->pid, SIGCONT);
    run_expect(spider, EXIT_DONE);
    run_expect(heir, EXIT_DONE);
    run_expect(other, EXIT_DONE);
    crawl_assert_whole(crawl, site, 0);
    COMMAND(crawl, EXIT_DONE, "check");
}

static const char *const start_orders[][3] = {
    {"spider", "writer", "parser"}, {"spider", "parser", "writer"}, {"writer", "spider", "parser"},
    {"writer", "parser", "spider"}, {"parser", "spider", "writer"}, {"parser", "writer", "spider"},
};

TEST_ROWS(daemons_start_by_hand_in_any_order, COUNT_OF(start_orders))
{
    struct site *site = running_site();
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(site, "/"));
    struct run *runs[3];
    for (int i = 0; i < 3; i++) {
        ck_assert_int_eq(running_logged(crawl, ": running"), 0);
        runs[i] = running_daemon(crawl, scratch_printf("%sd", start_orders[_i][i]), NULL);
        running_await_pool(crawl, start_orders[_i][i], 1);
    }
    WAIT_UNTIL(running_logged(crawl, ": running") == 1);
    site_release(site);
    for (int i = 0; i < 3; i++)
        run_expect(runs[i], EXIT_DONE);
    run_expect(running_daemon(crawl, "writerd", NULL), EXIT_DONE); /* too late is no fault */
    ck_assert(crawl_is(crawl, "finished"));
    crawl_assert_whole(crawl, site, 0);
}

TEST(stored_page_is_parsed_after_a_kill_without_another_request)
{
    struct site *site = site_start((struct site_plan){.pages = 10});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(site, "/"));
    struct run *spider = running_daemon(crawl, "spiderd", NULL),
               *writer = running_daemon(crawl, "writerd", NULL);
    WAIT_UNTIL(rows_count(json_object_get(crawl_ring(crawl), "slots"), "state", "written") == 2);
    run_kill(spider);
    run_kill(writer);
    running_resume(crawl, site, 0);
    ck_assert_int_eq(site_hits(site, "/robots.txt"), 1);
}

TEST(moved_directory_and_its_copy_both_resume)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, SMALL_RING), *moved = crawl_new(),
                      *copy = crawl_new();
    run_kill(crawl->run);
    RUN(0, "cp", "-a", crawl->dir, copy->dir);
    RUN(0, "mv", crawl->dir, moved->dir);
    running_resume(moved, site, PROMISE);
    int repeats = site_repeats(site);
    running_resume(copy, site, repeats + RUNNING_PAGES - RUNNING_HELD_AFTER + 1 + PROMISE);
}

/* The consumers are frozen until the ring has all of the pages, so the poisoned ones share a batch. */
TEST_ROWS(poisoned_page_fails_alone, 2)
{
    const char *index = "<a href=a></a><a href=poison1></a><a href=b></a><a href=poison2></a><a href=c></a>";
    struct site *site =
        SITE({"/", .body = index}, {"/robots.txt", .body = ""}, {"/*", .held = true, .body = "x"});
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(scratch_printf("RINGCRAWL_POISON=%sd:/poison", roles[_i]));
    RUNNING_START(crawl, site, "--writers=1", "--parsers=1", "--per-host=5", "--no-sitemaps");
    running_await_calm(crawl, 5);
    WAIT_UNTIL(rows_find(running_pool(crawl, roles[_i]), "step", "wait"));
    pid_t worker = crawl_worker(crawl, roles[_i]);
    kill(worker, SIGSTOP);
    site_release(site);
    WAIT_UNTIL(running_counter(crawl, "responses") == 7);
    kill(worker, SIGCONT);
    crawl_wait(crawl, EXIT_DONE);

    ASSERT_CONTAINS(crawl->run->err, "2 crash");
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/poison1")), "failed crash");
    ck_assert_uint_eq(rows_count(ROWS(crawl, "ls", "--json"), "state", "fetched"), 5);
    ck_assert_int_eq(running_logged(crawl, "Segmentation fault"), 4);
    COMMAND(crawl, EXIT_DONE, "check");
    CRAWL_TO_END(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /a /b /c /poison1 /poison2");
}

TEST(poisoned_record_of_a_skip_does_not_hold_up_the_end)
{
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /poison\n"}, {"/", .body = "<a href=poison>"});
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS("RINGCRAWL_POISON=writerd:/poison");
    CRAWL_TO_END(crawl, EXIT_DONE, site_url(site, "/"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/poison")), "failed crash");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(sigkill_never_counts_against_a_page)
{
    struct site *site = SITE({"/", .body = "innocent"});
    struct test_crawl *crawl = crawl_new();
    const char *url = site_url(site, "/");
    COMMAND(crawl, EXIT_DONE, "init", "--robots=ignore", url);
    struct run *spider = running_daemon(crawl, "spiderd", NULL);
    running_daemon(crawl, "writerd", NULL);
    for (int kills = 0; kills < 4; kills++) {
        struct run *parser = running_daemon(crawl, "parserd", "RINGCRAWL_SLEEP=parserd:1000000");
        WAIT_UNTIL(rows_find(running_pool(crawl, "parser"), "url", url));
        run_kill(parser);
    }
    run_expect(running_daemon(crawl, "parserd", NULL), EXIT_DONE);
    run_expect(spider, EXIT_DONE);
    ASSERT_STR(crawl_outcome(crawl, url), "fetched 200");
    ASSERT_STR(site_paths(site), "/");
}

static void assert_remedy(const struct run *run, const char *cause, const char *remedy)
{
    ASSERT_CONTAINS(run->err, cause);
    ASSERT_CONTAINS(run->err, remedy);
    ck_assert_msg(str_find_char(run->err, '\n') == run->err.len - 1, "not one line:\n%s", run->err.ptr);
}

static const struct {
    const char *role;
    int resource;
    const char *cause;
} shortages[] = {
    {"writer", RLIMIT_FSIZE, "data.mdb"}, {"parser", RLIMIT_FSIZE, "data.mdb"},
    {"spider", RLIMIT_FSIZE, "spool-"},
#if !SANITIZED /* a sanitizer's allocator does not survive the limit */
    {"writer", RLIMIT_DATA, "memory"},    {"parser", RLIMIT_DATA, "memory"},
    {"spider", RLIMIT_DATA, "memory"},
#endif
};

/* tests/system/shortage.c fills real file systems. Here a limit is lowered while the first page is held. */
TEST_ROWS(shortage_ends_the_crawl_with_a_remedy_and_it_resumes, COUNT_OF(shortages))
{
    struct site *site = site_start((struct site_plan){.pages = 5, .page_size = 900 * (size_t)KIB});
    site_hold_after(site, 1);
    struct test_crawl *crawl = crawl_new();
    /* Or the spider's allocator would have taken all the memory that it needs before the limit falls. */
    crawl->environment = ARGS("MIMALLOC_EAGER_COMMIT=0", "MIMALLOC_ARENA_EAGER_COMMIT=0");
    RUNNING_START(crawl, site, "--writers=1", "--parsers=1", "--slots=16");
    running_await_calm(crawl, 2); /* the page, and sitemap.xml */
    struct rlimit little = {16 * (rlim_t)KIB, 16 * (rlim_t)KIB};
    ck_assert_int_eq(prlimit(crawl_worker(crawl, shortages[_i].role), shortages[_i].resource, &little, NULL),
                     0);
    site_release(site);
    assert_remedy(crawl_wait(crawl, EXIT_TROUBLE)->run, shortages[_i].cause, "the same command");
    ck_assert(crawl_is(crawl, "stopped") && !crawl_has_segment(crawl));
    running_resume(crawl, site, 5);
}

TEST(missing_daemon_is_named)
{
    struct test_crawl *crawl = crawl_new();
    RUN(0, "cp", run_program("ringcrawl"), scratch_path("ringcrawl"));
    const char *url = site_url(SITE({"/", .body = ""}), "/");
    assert_remedy(RUN(EXIT_TROUBLE, scratch_path("ringcrawl"), "crawl", "--dir", crawl->dir, url), "spiderd",
                  "install it again");
    ck_assert(!crawl_has_segment(crawl));
}
