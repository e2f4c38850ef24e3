/* A pipe of seeds or cookies that stays open holds up neither the crawl nor other commands. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/running.h"

/* Returns the end to write to, once the program has opened the other. */
static int await_reader(const char *fifo)
{
    int fd;
    WAIT_UNTIL((fd = open(fifo, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) >= 0);
    return fd;
}

static const char *make_fifo(void)
{
    const char *fifo = scratch_path("pipe");
    ck_assert_int_eq(mkfifo(fifo, 0600), 0);
    return fifo;
}

static void send_text(int fd, const char *text)
{
    ck_assert(file_write_all(fd, str_of(text)));
}

TEST(seeds_from_a_pipe_are_fetched_as_they_come)
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--keep-running");
    const char *fifo = make_fifo();
    struct run *add = CRAWL_SPAWN(crawl, "ringcrawl", "add", "--seeds", fifo);
    int fd = await_reader(fifo);
    site_release(site);
    WAIT_UNTIL(field_int(crawl_status(crawl), "queued") == 0);

    send_text(fd, scratch_printf("note,url\nx,%s\n\"two\n", site_url(site, "/first")));
    WAIT_UNTIL(site_hits(site, "/first") == 1);
    send_text(fd, scratch_printf("lines\",%s\n", site_url(site, "/second")));
    WAIT_UNTIL(site_hits(site, "/second") == 1);

    COMMAND(crawl, EXIT_DONE, "stop");
    close(fd);
    ASSERT_STR(run_expect(add, EXIT_DONE)->err, "");
}

static const char *const readers[][2] = {{"crawl", "--seeds"}, {"init", "--seeds"}, {"crawl", "--cookies"}};

TEST_ROWS(a_start_that_waits_for_its_input_can_be_steered, COUNT_OF(readers))
{
    struct site *site = site_start((struct site_plan){.pages = 1});
    struct test_crawl *crawl = crawl_new();
    const char *fifo = make_fifo();
    struct run *start =
        CRAWL_SPAWN(crawl, "ringcrawl", readers[_i][0], readers[_i][1], fifo, site_url(site, "/"));
    int fd = await_reader(fifo);
    COMMAND(crawl, EXIT_DONE, "set", "retries=1");
    COMMAND(crawl, EXIT_DONE, "stop");
    ck_assert_int_eq(run_wait(start)->code, 128 + SIGTERM);
    close(fd);
    ck_assert_int_eq(site_hits(site, "*"), 0);
}

TEST(a_seed_file_that_is_refused_changes_nothing)
{
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "http://127.0.0.1/");
    COMMAND(crawl, EXIT_USAGE, "add", "--block=.", "http://127.0.0.1/b", "--seeds",
            scratch_write("bad", STR("no url")));
    ASSERT_STR(crawl_outcome(crawl, "http://127.0.0.1/"), "queued");
    ASSERT_STR(crawl_outcome(crawl, "http://127.0.0.1/b"), "unknown");
}
