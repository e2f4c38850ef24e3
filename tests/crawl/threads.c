/* fetch-threads: every limit holds as it does with one. And a shortage of descriptors. */
#include <linux/capability.h>
#include <sys/prctl.h>

#include "tests/support/crawl.h"

TEST(a_crawl_is_whole_and_keeps_to_per_host_and_connections)
{
    struct site *site =
        site_start((struct site_plan){.pages = 200, .hosts = 8, .tls = true, .delay = 2 * MILLISECOND});
    struct test_crawl *crawl = CRAWL("--fetch-threads=4", "--per-host=2", "--connections=5", "--scope=any",
                                     "--ca-certificate", site_certificate(), site_url(site, "/"));
    crawl_assert_whole(crawl, site, 0);
    ck_assert_int_le(site_most_at_once(site, 0), 5);
    for (int host = 1; host <= 8; host++)
        ck_assert_int_le(site_most_at_once(site, host), 2);
}

TEST(max_pages_is_exact)
{
    struct site *site = site_start((struct site_plan){.pages = 200, .hosts = 8});
    CRAWL("--fetch-threads=4", "--max-pages=57", "--scope=any", "--robots=ignore", site_url(site, "/"));
    ck_assert_int_eq(site_hits(site, "*"), 57);
}

TEST(a_second_stop_drops_what_the_threads_hold)
{
    struct site *site = site_start((struct site_plan){.pages = 100, .hosts = 4});
    site_hold_after(site, 20);
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--fetch-threads=3", "--scope=any", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    crawl_signal(crawl, SIGTERM);
    WAIT_UNTIL(crawl_is(crawl, "stopping"));
    crawl_signal(crawl, SIGTERM);
    crawl_wait(crawl, EXIT_STOPPED);
    site_release(site);
    crawl_assert_whole(CRAWL_TO_END(crawl, EXIT_DONE), site, 8);
}

/* The roots are read by the thread that first needs them, while the main thread goes on. */
TEST(trouble_in_a_thread_ends_the_spider_with_its_cause)
{
    struct site *site = site_start((struct site_plan){.pages = 8, .hosts = 8, .tls = true});
    struct test_crawl *crawl = crawl_new();
    const char *roots = scratch_write("roots.pem", scratch_read(site_certificate()));
    COMMAND(crawl, EXIT_DONE, "init", "--fetch-threads=4", "--ca-certificate", roots, site_url(site, "/"),
            site_url(site, "{2}/"), site_url(site, "{3}/"));
    scratch_write("roots.pem", STR("gone"));
    for (int i = 0; i < 10; i++)
        ASSERT_CONTAINS(run_expect(CRAWL_SPAWN(crawl, "spiderd"), EXIT_TROUBLE)->err,
                        "cannot read certificates");
}

static const int descriptor_limits[] = {16, 18, 20, 22, 32, 100};

/* A run that has too few must end with the remedy, and leave the rest for the next. */
TEST_ROWS(no_url_fails_for_lack_of_descriptors, COUNT_OF(descriptor_limits))
{
    prctl(PR_CAPBSET_DROP, CAP_SYS_RESOURCE); /* or root would raise the limit again */
    struct site *site = site_start((struct site_plan){.pages = 120, .hosts = 40});
    struct test_crawl *crawl = crawl_new();
    const char *script = scratch_printf("ulimit -n %d && exec \"$@\"", descriptor_limits[_i]);
    const char *const *arguments =
        ARGS("--scope=any", "--retries=0", "--fetch-threads=1", site_url(site, "/"));
    const char *const *command =
        ARGS("sh", "-c", script, "sh", run_program("ringcrawl"), "crawl", "--dir", crawl->dir);
    struct run *run = run_wait(run_start((struct run_plan){.argv = run_join(command, arguments)}));
    if (run->code == EXIT_DONE) {
        ASSERT_CONTAINS(run->err, "ulimit -Hn");
    } else {
        ck_assert_msg(descriptor_limits[_i] < 32 && run->code == EXIT_TROUBLE, "%s", run->err.ptr);
        ASSERT_CONTAINS(run->err, "Too many open files");
        ASSERT_CONTAINS(run->err, "ulimit -Hn");
        crawl_wait(crawl_start(crawl, arguments), EXIT_DONE);
    }
    crawl_assert_whole(crawl, site, 2);
}
