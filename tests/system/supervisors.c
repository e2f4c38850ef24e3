/* The files in etc/ for supervisord and systemd, read by those programs themselves. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/crawl.h"

static struct run *start_group(struct test_crawl *crawl)
{
    return run_start((struct run_plan){
        .argv = ARGS("supervisord", "--nodaemon", "-c", run_source("etc/supervisord.conf")),
        .environment = ARGS(scratch_printf("RINGCRAWL_DIR=%s", crawl->dir),
                            scratch_printf("PATH=%s:%s", run_program("."), getenv("PATH")))});
}

static bool has_logged(struct run *group, const char *text)
{
    ck_assert_msg(!run_has_ended(group), "supervisord has ended: %s", group->err.ptr);
    return str_find(group->out, str_of(text)) != STR_NONE;
}

static void wait_for_every_exit(struct run *group, int code)
{
    for (const char *const *name =
             ARGS("spiderd", "writerd-0", "parserd-0", "parserd-1", "renderd-0", "renderd-1");
         *name; name++)
        WAIT_UNTIL(has_logged(group, scratch_printf("exited: %s (exit status %d; expected)", *name, code)));
    kill(group->pid, SIGTERM);
    run_expect(group, 0);
}

TEST_ROWS(supervisord_replaces_a_killed_daemon, 2)
{
    struct site *site = site_start((struct site_plan){.pages = 200});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(site, "/"));
    site_hold_after(site, 50);
    struct run *group = start_group(crawl);
    WAIT_UNTIL(site_held(site) > 0);
    kill(crawl_worker(crawl, _i ? "spider" : "writer"), SIGKILL);
    site_release(site);
    wait_for_every_exit(group, EXIT_DONE);
    crawl_assert_whole(crawl, site, _i ? 50 : 0);
}

TEST(supervisord_stops_the_spider_first)
{
    struct site *site = site_start((struct site_plan){.pages = 200});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(site, "/"));
    site_hold_after(site, 50);
    struct run *group = start_group(crawl);
    WAIT_UNTIL(site_held(site) > 0 && json_array_size(json_object_get(crawl_status(crawl), "workers")) == 6);
    kill(group->pid, SIGTERM);
    WAIT_UNTIL(crawl_is(crawl, "stopping"));
    site_release(site);
    ASSERT_LACKS(run_expect(group, 0)->out, "SIGKILL");
    ck_assert(crawl_is(crawl, "stopped"));
    crawl_assert_whole(CRAWL_TO_END(crawl, EXIT_DONE), site, 0);
}

TEST(supervisord_leaves_trouble_to_the_operator)
{
    struct test_crawl *crawl = crawl_new();
    RUN(0, "mkdir", crawl->dir);
    wait_for_every_exit(start_group(crawl), EXIT_TROUBLE);
    ASSERT_CONTAINS(scratch_read(scratch_printf("%s/daemons.log", crawl->dir)), "spiderd: ");
}

TEST(systemd_accepts_the_units)
{
    RUN(0, "cp", "-r", run_source("etc/systemd"), "units");
    RUN(0, "sh", "-c", "sed -i \"s|/usr/bin|$0|\" units/*.service", run_program("."));
    struct run *verify = RUN(0, "systemd-analyze", "verify", "--man=no", "units/ringcrawl@news.target",
                             "units/ringcrawl-spider@news.service", "units/ringcrawl-writer@news.service",
                             "units/ringcrawl-parser@news.service", "units/ringcrawl-renderer@news.service");
    ASSERT_LACKS(verify->err, "ringcrawl");

    /* This passes only if the shared settings reach the unit. */
    RUN(0, "systemd-analyze", "security", "--offline=yes", "--threshold=25",
        "units/ringcrawl-spider@.service");
}
