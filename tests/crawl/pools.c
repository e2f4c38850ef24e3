/* The pools as an operator sees and changes them, and what the crawl says that it is waiting on. */
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "shm/layout.h"
#include "shm/snapshot.h"
#include "tests/support/running.h"

static const char *const consumers[] = {"writer", "parser"};

static int64_t member(const json_t *pool, size_t index, const char *name)
{
    return field_int(json_array_get(pool, index), name);
}

static const char *serial_of(const json_t *pool, size_t index)
{
    return scratch_printf("%" PRId64, member(pool, index, "serial"));
}

TEST(all_workers_are_up_when_it_is_announced_and_each_counts_its_pages)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--writers=3", "--parsers=4");
    const json_t *workers = json_object_get(crawl_ring(crawl), "workers");
    ck_assert_uint_eq(json_array_size(workers), 8);
    for (size_t i = 0; i < 8; i++)
        ck_assert_int_eq(member(workers, i, "serial"), i + 1);

    WAIT_UNTIL(running_counter(crawl, "responses") == RUNNING_HELD_AFTER);
    running_await_calm(crawl, 2);
    for (const char *const *role = ARGS("spider", "writer", "parser"); *role; role++) {
        const json_t *pool = running_pool(crawl, *role);
        int64_t pages = 0;
        for (size_t i = 0; i < json_array_size(pool); i++)
            pages += member(pool, i, "pages");
        ck_assert_int_eq(pages, RUNNING_HELD_AFTER);
    }
    WAIT_UNTIL(field_int(crawl_status(crawl), "active") == 0);
    running_finish(crawl, site, 0);
}

/* Rather than wait for that long. */
static void make_steps_older(const struct test_crawl *crawl, int64_t by)
{
    struct ring *ring = segment_visit(crawl->dir, SEGMENT_STEER);
    ck_assert_ptr_nonnull(ring);
    for (int i = 0; i < WORKERS_MAX; i++)
        ring->segment->workers[i].since -= by;
    segment_leave(ring);
}

TEST_ROWS(worker_that_stays_on_a_page_shows_it_and_is_flagged, COUNT_OF(consumers))
{
    const char *role = consumers[_i], *url = site_url(SITE({"/", .body = "slow"}), "/");
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(scratch_printf("RINGCRAWL_SLEEP=%sd:1000000", role));
    CRAWL_START(crawl, "--robots=ignore", "--writers=1", "--parsers=1", url);
    const json_t *worker;
    WAIT_UNTIL((worker = rows_find(running_pool(crawl, role), "url", url)));
    ASSERT_STR(field_text(worker, "step"), "read");
    ck_assert(json_is_true(json_object_get(worker, "active")));
    const json_t *slot = rows_find(json_object_get(crawl_ring(crawl), "slots"), "url", url);
    ck_assert_int_eq(field_int(slot, "held_by"), field_int(worker, "serial"));

    WAIT_UNTIL(running_logged(crawl, ": running") && field_int(crawl_status(crawl), "active") == 1);
    make_steps_older(crawl, SNAPSHOT_STUCK);
    const json_t *status = crawl_status(crawl), *workers = json_object_get(status, "workers");
    for (size_t i = 0; i < json_array_size(workers); i++)
        ck_assert_int_eq(json_is_true(json_object_get(json_array_get(workers, i), "stuck")),
                         member(workers, i, "serial") == field_int(worker, "serial"));
    ASSERT_CONTAINS(field_text(status, "waiting_on"),
                    scratch_printf("serial %" PRId64 " is stuck", field_int(worker, "serial")));
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump"), EXIT_DONE)->out, "STUCK");
}

TEST(set_grows_and_shrinks_pools_and_that_lasts)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--writers=1", "--parsers=4");
    COMMAND(crawl, EXIT_DONE, "set", "writers=3", "parsers=2");
    running_await_pool(crawl, "writer", 3);
    running_await_pool(crawl, "parser", 2);
    ck_assert_int_eq(running_counter(crawl, "deaths"), 0);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "set", "writers=0")->err, "writers");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "set", "slots=8")->err, "slots");

    run_kill(crawl->run);
    RUNNING_START(crawl, site);
    ck_assert_uint_eq(json_array_size(running_pool(crawl, "writer")), 3);
    ck_assert_uint_eq(json_array_size(running_pool(crawl, "parser")), 2);
    running_finish(crawl, site, RUNNING_HELD_AFTER + 2);
}

/* The test has the write lock, so the worker cannot have finished its batch when it is told to retire. */
static int take_write_lock(const struct test_crawl *crawl)
{
    int fd = open(scratch_printf("%s/write.lock", crawl->dir), O_RDONLY | O_CLOEXEC);
    ck_assert_int_eq(flock(fd, LOCK_EX), 0);
    return fd;
}

TEST_ROWS(retiring_worker_finishes_its_batch, COUNT_OF(consumers))
{
    struct site *site = running_site();
    struct test_crawl *crawl = crawl_new();
    site_hold_after(site, 0);
    COMMAND(crawl, EXIT_DONE, "init", "--robots=ignore", site_url(site, "/"));
    running_daemon(crawl, "spiderd", NULL);
    struct run *worker = running_daemon(crawl, scratch_printf("%sd", consumers[_i]), NULL);
    WAIT_UNTIL(site_held(site) == 1);
    int lock = take_write_lock(crawl);
    site_hold_after(site, 1);
    WAIT_UNTIL(rows_find(running_pool(crawl, consumers[_i]), "step", "lock"));
    kill(worker->pid, SIGTERM);
    close(lock);
    run_expect(worker, EXIT_DONE);
    ck_assert_uint_eq(
        rows_count(json_object_get(crawl_ring(crawl), "slots"), "state", _i ? "parsed" : "written"), 1);
    ck_assert_int_eq(running_counter(crawl, "deaths"), 0);
}

TEST(one_more_daemon_by_hand_joins_a_supervised_crawl)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--parsers=1");
    struct run *extra = running_daemon(crawl, "parserd", NULL);
    ck_assert_int_eq(member(running_await_pool(crawl, "parser", 2), 1, "pid"), extra->pid);
    site_release(site);
    run_expect(extra, EXIT_DONE);
    running_finish(crawl, site, 0);
}

TEST_ROWS(kill_shrinks_the_pool_unless_it_replaces, COUNT_OF(consumers))
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--writers=3", "--parsers=3");
    WAIT_UNTIL(field_int(crawl_status(crawl), "fetched") == RUNNING_HELD_AFTER);
    WAIT_UNTIL(field_int(crawl_status(crawl), "active") == 0);
    const json_t *before = running_pool(crawl, consumers[_i]);
    COMMAND(crawl, EXIT_DONE, "kill", serial_of(before, 0), "--replace");
    const json_t *pool = running_await_pool(crawl, consumers[_i], 3);
    ck_assert_int_eq(member(pool, 2, "serial"), 8);

    COMMAND(crawl, EXIT_DONE, "kill", serial_of(pool, 0));
    COMMAND(crawl, EXIT_DONE, "kill", serial_of(pool, 2));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "kill", serial_of(pool, 1))->err, "--replace");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "kill", serial_of(pool, 0))->err, "no worker");
    WAIT_UNTIL(running_logged(crawl, "ended: Killed") == 3);
    const json_t *after = running_pool(crawl, consumers[_i]);
    ck_assert_uint_eq(json_array_size(after), 1);
    ck_assert_int_eq(member(after, 0, "pid"), member(pool, 1, "pid"));
    running_finish(crawl, site, 0);
}

/* The test holds the lock, as the worker would if it were stuck one step further on. */
TEST(kill_does_not_wait_for_the_write_lock_to_strike)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--writers=2");
    int lock = take_write_lock(crawl);
    site_release(site);
    const json_t *worker;
    WAIT_UNTIL((worker = rows_find(running_pool(crawl, "writer"), "step", "lock")));
    struct run *command =
        CRAWL_SPAWN(crawl, "ringcrawl", "kill", scratch_printf("%" PRId64, field_int(worker, "serial")));
    WAIT_UNTIL(running_logged(crawl, "ended: Killed"));
    close(lock);
    run_expect(command, EXIT_DONE);
    running_finish(crawl, site, 0);
    ck_assert_int_eq(running_logged(crawl, "set writers=1"), 1);
}

static void assert_waits_on(struct test_crawl *crawl, const char *cause, const char *naming,
                            const char *advice)
{
    const json_t *status = running_await_cause(crawl, cause);
    ASSERT_CONTAINS(field_text(status, "waiting_on"), naming);
    ASSERT_CONTAINS(field_text(status, "advice"), advice);
}

TEST_ROWS(says_which_pool_it_waits_on, COUNT_OF(consumers))
{
    const char *pool = scratch_printf("%ss", consumers[_i]);
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--slots=4", "--writers=1", "--parsers=1");
    WAIT_UNTIL(running_counter(crawl, "responses") == RUNNING_HELD_AFTER);
    running_await_calm(crawl, 2);
    assert_waits_on(crawl, "network", "2 in flight", "per-host");
    WAIT_UNTIL(rows_find(running_pool(crawl, consumers[_i]), "step", "wait"));
    pid_t frozen = crawl_worker(crawl, consumers[_i]);
    kill(frozen, SIGSTOP);
    site_release(site);
    WAIT_UNTIL(running_counter(crawl, "awaiting_slot") > 0);
    assert_waits_on(crawl, pool, pool, scratch_printf("set %s=", pool));
    kill(frozen, SIGCONT);
    running_finish(crawl, site, 0);
}

TEST(says_that_it_waits_on_the_disk)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--slots=4", "--writers=1", "--parsers=1");
    int lock = take_write_lock(crawl);
    site_release(site);
    assert_waits_on(crawl, "disk", "the disk", "faster disk");
    close(lock);
    running_finish(crawl, site, 0);
}

TEST(says_which_host_it_rests_for_and_its_advice_helps)
{
    struct site *site = site_start((struct site_plan){.pages = 10});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--delay=1h", "--per-host=1", site_url(site, "/"));
    assert_waits_on(crawl, "politeness", "127.0.0.1", "set delay=0");
    COMMAND(crawl, EXIT_DONE, "set", "delay=0");
    running_finish(crawl, site, 0);
}

TEST(says_that_it_waits_to_retry)
{
    struct site *site = SITE({"/", .status = 500});
    assert_waits_on(CRAWL_START(crawl_new(), "--retry-delay=1h", site_url(site, "/")), "retry", "127.0.0.1",
                    "retry-delay");
}

static long switches_of(int64_t pid)
{
    glob_t threads;
    long sum = 0;
    ck_assert_int_eq(glob(scratch_printf("/proc/%" PRId64 "/task/*/status", pid), 0, NULL, &threads), 0);
    for (size_t i = 0; i < threads.gl_pathc; i++)
        for (const char *line = scratch_read(threads.gl_pathv[i]).ptr;
             (line = strstr(line, "ctxt_switches:"));)
            sum += strtol(line += strlen("ctxt_switches:"), NULL, 10);
    globfree(&threads);
    return sum;
}

static long switches_in_all(const struct test_crawl *crawl, const json_t *workers)
{
    long sum = switches_of(crawl->run->pid);
    for (size_t i = 0; i < json_array_size(workers); i++)
        sum += switches_of(member(workers, i, "pid"));
    return sum;
}

/* A slow machine only takes more rounds to come to rest. A process that polls never does. */
TEST(idle_crawl_makes_no_wake_ups)
{
#ifdef __SANITIZE_THREAD__
    test_skip("ThreadSanitizer has a thread that polls");
#endif
    struct site *site = site_start((struct site_plan){.pages = 10});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--keep-running", site_url(site, "/"));
    WAIT_UNTIL(running_logged(crawl, ": running"));
    const json_t *workers = json_object_get(running_await_cause(crawl, "add"), "workers");
    clock_sleep(300 * MILLISECOND);
    for (long round = 0, before = -1, now; (now = switches_in_all(crawl, workers)) != before; before = now) {
        ck_assert_msg(round++ < 20, "it still wakes: %ld context switches in a round", now - before);
        clock_sleep(1200 * MILLISECOND);
    }
}
