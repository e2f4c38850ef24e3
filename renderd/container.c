#include "renderd/container.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define NAMESPACES (CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC)
#define OPEN_HOMES "/tmp/ringcrawl-browser-"
#define OLD_ROOT "/old"

#define LONGEST_DEATH (2 * SECOND)

enum { NOBODY = 65534 };
enum { DEEPEST_PROCESS = 8 }; /* any below that end with their namespace */

static const char *const visible[] = {
    "/usr",         "/bin",
    "/sbin",        "/lib",
    "/lib64",       "/etc",
    "/dev/null",    "/dev/random",
    "/dev/urandom", "/var/cache/fontconfig",
    "/dev/zero",    "/sys/devices/system/cpu",
};

/* Between clone() and exec. It talks to its parent over `channel`: the parent says when the ids are mapped,
 * and the child says which step has failed. */
struct child {
    const struct container_plan *plan;
    const char *home;
    int channel, parents_end;
};

struct failure {
    int cause; /* errno */
    char step[64];
};

static void need(const struct child *child, bool done, const char *step)
{
    if (done)
        return;
    struct failure failure = {.cause = errno};
    str_copy_to(failure.step, sizeof failure.step, str_of(step));
    file_write_all(child->channel, (struct str){(const char *)&failure, sizeof failure});
    _exit(EXIT_FAILURE);
}

/* By system call: the C library would try to tell the parent's threads, which clone() did not copy. */
static void become_nobody(const struct child *child)
{
    syscall(SYS_setgroups, 0, NULL); /* only root may, and only root has to */
    need(child,
         syscall(SYS_setresgid, NOBODY, NOBODY, NOBODY) == 0 &&
             syscall(SYS_setresuid, NOBODY, NOBODY, NOBODY) == 0,
         "give up root");
}

static void make_mount_point(const char *path, bool is_folder)
{
    char part[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(str_copy_to(part, sizeof part, str_between(path, slash)), 0755);
    if (is_folder)
        mkdir(path, 0755);
    else
        mknod(path, S_IFREG | 0644, 0);
}

/* Makes a path of the old root appear in the new one, if it exists. */
static void show(const struct child *child, const char *path)
{
    char old[sizeof OLD_ROOT + PATH_MAX];
    struct stat status;
    struct statvfs mounted;
    snprintf(old, sizeof old, OLD_ROOT "%s", path);
    if (access(path, F_OK) == 0 || stat(old, &status) < 0 || statvfs(old, &mounted) < 0)
        return;
    make_mount_point(path, S_ISDIR(status.st_mode));
    /* A namespace may add restrictions to a mount, and has to repeat those that it came with. */
    unsigned long kept = mounted.f_flag & (ST_NODEV | ST_NOEXEC);
    need(child,
         mount(old, path, "none", MS_BIND | MS_REC, NULL) == 0 &&
             mount("none", path, "none", MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | kept, NULL) == 0,
         "mount the system's folders");
}

static bool mount_new(const char *type, const char *path, const char *options)
{
    make_mount_point(path, true);
    return mount(type, path, type, MS_NOSUID | MS_NODEV, options) == 0;
}

static void change_root(const struct child *child)
{
    const char *program = child->plan->argv[0];
    char folder[PATH_MAX];
    need(child,
         mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL) == 0 &&
             mount_new("tmpfs", "/tmp", "size=1m") && mkdir("/tmp" OLD_ROOT, 0755) == 0 &&
             syscall(SYS_pivot_root, "/tmp", "/tmp" OLD_ROOT) == 0 && mount_new("tmpfs", "/tmp", "size=512m"),
         "make a root folder");
    need(child, mount_new("proc", "/proc", NULL), "mount /proc");
    for (size_t i = 0; i < COUNT_OF(visible); i++)
        show(child, visible[i]);
    show(child, str_copy_to(folder, sizeof folder, str_between(program, strrchr(program, '/'))));
    show(child, program);
    need(child, umount2(OLD_ROOT, MNT_DETACH) == 0, "leave the old root folder");
    if (access(child->plan->hidden, F_OK) == 0)
        need(child, mount_new("tmpfs", child->plan->hidden, "size=4k,mode=0"), "hide the crawl's directory");
}

/* All are first moved out of the way, since one may have the number that another is to get. */
static void arrange_descriptors(struct child *child)
{
    int moved[CONTAINER_DESCRIPTORS], null = open("/dev/null", O_RDWR);
    child->channel = fcntl(child->channel, F_DUPFD_CLOEXEC, CONTAINER_DESCRIPTORS);
    for (int i = 0; i < CONTAINER_DESCRIPTORS; i++)
        moved[i] = fcntl(child->plan->descriptors[i] < 0 ? null : child->plan->descriptors[i], F_DUPFD,
                         CONTAINER_DESCRIPTORS);
    for (int i = 0; i < CONTAINER_DESCRIPTORS; i++)
        need(child, dup2(moved[i], i) == i, "pass on its pipes");
    need(child, close_range(CONTAINER_DESCRIPTORS, UINT_MAX, CLOSE_RANGE_CLOEXEC) == 0, "close our files");
}

static int run_child(void *argument)
{
    struct child *child = argument;
    const struct container_plan *plan = child->plan;
    char home[128], temporary[128], go;
    close(child->parents_end); /* or the parent's death would leave us waiting */
    if (read(child->channel, &go, 1) != 1)
        return EXIT_FAILURE;
    setsid(); /* a Ctrl-C is for the crawl, which then stops it in good order */
    arrange_descriptors(child);
    if (!plan->is_open || geteuid() == 0)
        become_nobody(child);
    if (!plan->is_open)
        change_root(child);
    need(child,
         chdir(child->home) == 0 && setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
             prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0,
         "set its limits");
    setrlimit(RLIMIT_DATA,
              &(struct rlimit){plan->memory, plan->memory}); /* fails only if it is lower already */
    snprintf(home, sizeof home, "HOME=%s", child->home);
    snprintf(temporary, sizeof temporary, "TMPDIR=%s", child->home);
    const char *environment[] = {"PATH=/usr/bin:/bin", "LANG=C.UTF-8", home, temporary, NULL};
    execve(plan->argv[0], (char *const *)plan->argv, (char *const *)environment);
    need(child, false, "run it");
    return EXIT_FAILURE;
}

static bool write_map(pid_t pid, const char *name, const char *text)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool written = file_write_all(fd, str_of(text));
    close(fd);
    return written;
}

static bool map_nobody_to(pid_t pid, const char *name, unsigned outside)
{
    char line[64];
    snprintf(line, sizeof line, "%d %u 1", NOBODY, outside);
    return write_map(pid, name, line);
}

/* Inside, the program is always `nobody`. Root makes it that outside too. Any other user can only lend it
 * their own id, and so can the "root" of a rootless container that has just one. */
static bool map_ids(pid_t pid)
{
    if (geteuid() == 0 && map_nobody_to(pid, "uid_map", NOBODY))
        return map_nobody_to(pid, "gid_map", NOBODY);
    return map_nobody_to(pid, "uid_map", geteuid()) && write_map(pid, "setgroups", "deny") &&
           map_nobody_to(pid, "gid_map", getegid());
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* A folder is locked for as long as the process that made it lives. */
static void remove_unused_homes(void)
{
    glob_t found;
    if (glob(OPEN_HOMES "*", GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        int fd = open(found.gl_pathv[i], O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0)
            continue;
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            nftw(found.gl_pathv[i], remove_one, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        close(fd);
    }
    globfree(&found);
}

static bool make_home(struct container *container)
{
    remove_unused_homes();
    str_copy_to(container->home, sizeof container->home, STR(OPEN_HOMES "XXXXXX"));
    container->home_lock = mkdtemp(container->home) ? open(container->home, O_DIRECTORY | O_CLOEXEC) : -1;
    return container->home_lock >= 0 && flock(container->home_lock, LOCK_EX) == 0 &&
           (geteuid() != 0 || fchown(container->home_lock, NOBODY, NOBODY) == 0);
}

/* Returns once the child has run the program, which closes the channel, or has failed to. */
static bool launch(struct container *container, const struct container_plan *plan, int channel[2],
                   struct error *error)
{
    static alignas(16) char stack[256 * KIB];
    struct child child = {plan, container->home, channel[1], channel[0]};
    struct failure failure;
    pid_t pid = clone(run_child, stack + sizeof stack, SIGCHLD | (plan->is_open ? 0 : NAMESPACES), &child);
    int cause = errno;
    close(channel[1]);
    if (pid < 0)
        return error_set(error, "cannot make %s: %s", plan->is_open ? "a process" : "namespaces",
                         strerror(cause));
    container->pid = pid;
    if ((!plan->is_open && !map_ids(pid)) || write(channel[0], "", 1) != 1)
        return error_set(error, "cannot give it a user: %s", strerror(errno));
    container->has_namespaces = !plan->is_open;
    if (read(channel[0], &failure, sizeof failure) == sizeof failure)
        return error_set(error, "cannot %s: %s", failure.step, strerror(failure.cause));
    return true;
}

bool container_start(struct container *container, const struct container_plan *plan, struct error *error)
{
    int channel[2];
    bool started = false;
    *container = (struct container){.home = "/tmp", .home_lock = -1};
    if ((plan->is_open && !make_home(container)) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) < 0) {
        error_format(error, "cannot prepare for it: %s", strerror(errno));
    } else {
        started = launch(container, plan, channel, error);
        close(channel[0]);
    }
    if (!started)
        container_stop(container);
    return started;
}

static void end_process(pid_t pid, int depth);

static void end_children(pid_t parent, int depth)
{
    char pattern[64];
    glob_t threads;
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", parent);
    if (glob(pattern, GLOB_NOSORT, NULL, &threads) != 0)
        return;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        struct buf pids = {0};
        struct str rest = file_read(threads.gl_pathv[i], &pids) ? buf_str(&pids) : STR("");
        for (uint64_t pid; rest.len && str_to_u64(str_cut(&rest, ' '), &pid);)
            end_process((pid_t)pid, depth + 1);
        buf_free(&pids);
    }
    globfree(&threads);
}

/* Kills a process after its children. When the first process of a pid namespace dies, the kernel discards the
 * CPU time of those that are still alive, and `time ringcrawl crawl` would miss most of the work. A parent is
 * stopped first, so that it neither starts new children nor frees their pids. */
static void end_process(pid_t pid, int depth)
{
    int handle = depth < DEEPEST_PROCESS ? (int)syscall(SYS_pidfd_open, pid, 0) : -1;
    if (handle < 0)
        return;
    syscall(SYS_pidfd_send_signal, handle, SIGSTOP, NULL, 0);
    end_children(pid, depth);
    syscall(SYS_pidfd_send_signal, handle, SIGKILL, NULL, 0);
    while (poll(&(struct pollfd){handle, POLLIN, 0}, 1, LONGEST_DEATH / MILLISECOND) < 0 && errno == EINTR)
        continue;
    close(handle);
}

void container_stop(struct container *container)
{
    if (container->pid) {
        if (container->has_namespaces)
            end_process(container->pid, 0);
        kill(-container->pid, SIGKILL);
        kill(container->pid, SIGKILL);
        waitpid(container->pid, NULL, 0);
    }
    if (container->home_lock >= 0) {
        close(container->home_lock);
        remove_unused_homes();
    }
    *container = (struct container){.home_lock = -1};
}
