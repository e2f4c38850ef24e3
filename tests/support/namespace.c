#include "tests/support/namespace.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/run.h"

static bool put(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && file_write_all(fd, str_of(text)) && close(fd) == 0;
}

static bool become_root(void)
{
    const char *user = scratch_printf("0 %u 1", geteuid()), *group = scratch_printf("0 %u 1", getegid());
    return geteuid() == 0 || (unshare(CLONE_NEWUSER) == 0 && put("/proc/self/setgroups", "deny") &&
                              put("/proc/self/uid_map", user) && put("/proc/self/gid_map", group));
}

void namespace_enter_network(void)
{
    if (!become_root() || unshare(CLONE_NEWNET) < 0)
        test_skip("it needs a network namespace");
    RUN(0, "ip", "link", "set", "lo", "up");
}

void namespace_enter_mounts(void)
{
    if (!become_root() || unshare(CLONE_NEWNS) < 0 ||
        mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) < 0)
        test_skip("it needs a mount namespace");
}
