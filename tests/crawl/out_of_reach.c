/* A running crawl whose ring cannot be opened by its name: it is of another build, or the name was removed,
 * or it is in another container. No command hangs, and none says that the crawl has stopped. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mount.h>
#include <unistd.h>

#include "shm/build_id.h"
#include "shm/presence.h"
#include "tests/support/namespace.h"
#include "tests/support/running.h"

/* Returns what was there. */
static struct str stamp_ring(const struct test_crawl *crawl, struct str id)
{
    char old[BUILD_ID_SIZE];
    int fd = open(scratch_segment_of(crawl->dir), O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(pread(fd, old, sizeof old, 0), sizeof old);
    ck_assert_int_eq(pwrite(fd, id.ptr, id.len, 0), id.len);
    close(fd);
    return scratch_copy((struct str){old, sizeof old});
}

static void pause_and_resume(struct test_crawl *crawl, struct site *site)
{
    struct run *pause = CRAWL_SPAWN(crawl, "ringcrawl", "pause");
    site_release(site);
    run_expect(pause, EXIT_DONE);
    ck_assert(crawl_is(crawl, "paused"));
    COMMAND(crawl, EXIT_DONE, "resume");
    ck_assert(crawl_is(crawl, "running"));
}

/* Another digest, and the size of its header with which the first release began a ring. */
static const struct str other_builds[] = {STR_INIT("ringcrawl " RINGCRAWL_VERSION " other"),
                                          STR_INIT("\x00\xc8\x01\x00")};

TEST_ROWS(a_worker_of_another_build_is_refused, COUNT_OF(other_builds))
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site);
    struct str ours = stamp_ring(crawl, other_builds[_i]);
    ASSERT_STR(str_of(ours.ptr), build_id);

    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "writerd"), EXIT_TROUBLE)->err, "another build");
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "shmdump"), EXIT_TROUBLE)->err, "another build");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, "running with another build");
    stamp_ring(crawl, ours);
    running_finish(crawl, site, 0);
}

TEST(a_crawl_of_another_build_can_be_stopped)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--keep-running");
    stamp_ring(crawl, other_builds[0]);
    site_release(site);
    COMMAND(crawl, EXIT_DONE, "stop");
    ck_assert(!crawl_has_segment(crawl));
    run_wait(crawl->run);
}

TEST_ROWS(a_crawl_outlives_the_name_of_its_ring_or_its_fifo, 2)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--parsers=1", "--keep-running");
    ck_assert_int_eq(
        unlink(_i ? scratch_printf("%s/" PRESENCE_FIFO, crawl->dir) : scratch_segment_of(crawl->dir)), 0);

    pid_t parser = crawl_worker(crawl, "parser");
    kill(parser, SIGKILL);
    WAIT_UNTIL(crawl_worker(crawl, "parser") != parser);
    ck_assert_ptr_nonnull(crawl_ring(crawl));
    pause_and_resume(crawl, site);
    COMMAND(crawl, EXIT_DONE, "set", "keep-running=off");
    running_finish(crawl, site, 0);
}

/* A command in another pid namespace cannot signal the supervisor, and sends this order instead. */
TEST(the_spider_passes_a_reload_on_to_its_supervisor)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--parsers=1");
    ck_assert_int_eq(rename(scratch_printf("%s/run.lock", crawl->dir), scratch_path("hidden.lock")), 0);
    COMMAND(crawl, EXIT_DONE, "set", "parsers=2");
    ck_assert(presence_send(crawl->dir, PRESENCE_RELOAD));
    running_await_pool(crawl, "parser", 2);
    running_finish(crawl, site, 0);
}

/* An empty /dev/shm on top of the one in use is what another container sees. */
static void cover_shm(void)
{
    ck_assert_int_eq(mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL), 0);
}

TEST(a_crawl_is_steered_from_another_container)
{
    namespace_enter_mounts();
    cover_shm();
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--keep-running");
    cover_shm();

    ASSERT_STR(field_text(crawl_status(crawl), "waiting_cause"), "unknown");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, "running in another container");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "kill", "1")->err, "another container");
    ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "parserd"), EXIT_TROUBLE)->err, "another container");
    pause_and_resume(crawl, site);

    WAIT_UNTIL(field_int(crawl_status(crawl), "queued") == 0);
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/added"));
    WAIT_UNTIL(site_hits(site, "/added") == 1);
    COMMAND(crawl, EXIT_DONE, "stop");
    ck_assert(!crawl_is(crawl, "running") && !crawl_is(crawl, "stopping"));
    ck_assert(run_has_ended(run_wait(crawl->run)) && crawl->run->code != EXIT_TROUBLE);
}
