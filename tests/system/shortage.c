/* A disk and a /dev/shm that really run out, and a server that outlasts the grace of a stop. */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/namespace.h"
#include "tests/support/running.h"

/* It has to come before the site's threads. Only this test and its children see the mount. */
static void mount_small(const char *path, const char *size)
{
    namespace_enter_mounts();
    ck_assert_int_eq(mount("tmpfs", path, "tmpfs", 0, size), 0);
}

static void enlarge(const char *path)
{
    ck_assert_int_eq(mount(NULL, path, NULL, MS_REMOUNT, "size=256m"), 0);
}

static const struct {
    const char *disk;
    size_t page_size; /* the larger goes through spool files */
} disks[] = {{"size=64k", 0}, {"size=1m", 40000}, {"size=2m", 300000}};

TEST_ROWS(full_disk_ends_the_crawl_and_it_resumes, COUNT_OF(disks))
{
    const char *disk = scratch_path("disk");
    ck_assert_int_eq(mkdir(disk, 0700), 0);
    mount_small(disk, disks[_i].disk);
    struct site *site = site_start((struct site_plan){.pages = 100, .page_size = disks[_i].page_size});
    struct test_crawl *crawl = crawl_new();
    crawl->dir = scratch_path("disk/crawl");
    const char *const *arguments = ARGS("--slots=8", "--connections=2", site_url(site, "/"));
    struct str said = crawl_wait(crawl_start(crawl, arguments), EXIT_TROUBLE)->run->err;
    ASSERT_CONTAINS(said, "No space left on device; free some");
    ck_assert_msg(str_find_char(said, '\n') == said.len - 1, "not one line:\n%s", said.ptr);
    ck_assert(!crawl_has_segment(crawl));
    if (disks[_i].page_size) {
        RUN(1, "cp", "/dev/zero", scratch_path("disk/the-rest"));
        ck_assert(crawl_is(crawl, "stopped"));
        ASSERT_CONTAINS(field_text(crawl_status(crawl), "failure"), "No space left on device");
        COMMAND(crawl, EXIT_DONE, "ls");
        COMMAND(crawl, EXIT_DONE, "check");
    }
    enlarge(disk);
    running_finish(crawl_start(crawl, arguments), site, 8 + 2);
}

TEST_ROWS(small_dev_shm_is_named_and_either_remedy_works, 2)
{
    mount_small("/dev/shm", "size=4m");
    struct site *site = site_start((struct site_plan){.pages = 30});
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "/dev/shm");
    ASSERT_CONTAINS(crawl->run->err, "--slots");
    ck_assert(!crawl_has_segment(crawl));
    if (_i)
        enlarge("/dev/shm");
    running_finish(CRAWL_START(crawl, _i ? NULL : "--slots=8"), site, 0);
}

static const char *const halts[] = {"pause", "stop"};

/* This takes the ten seconds of the grace. */
TEST_ROWS(transfer_that_outlasts_the_grace_stays_queued, COUNT_OF(halts))
{
    struct site *site = running_site();
    struct test_crawl *crawl = RUNNING_START(crawl_new(), site, "--timeout=1h");
    COMMAND(crawl, EXIT_DONE, halts[_i]);
    WAIT_UNTIL(site_held(site) == 0);
    if (crawl_is(crawl, "paused"))
        COMMAND(crawl, EXIT_DONE, "resume");
    else
        CRAWL_START(crawl_wait(crawl, EXIT_STOPPED));
    running_finish(crawl, site, 2);
}
