#include "base/jail.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

/* The exit codes of a child that never became the program, as a shell has them. */
enum { CANNOT_CONFINE = 126, CANNOT_START = 127 };

/* What a program needs to load its libraries, read, compute and print. Some exist only on 32-bit machines. */
static const char allowed_calls[] =
    "execve exit exit_group read pread64 write writev lseek _llseek close getdents64 "
    "stat stat64 lstat lstat64 fstat fstat64 newfstatat fstatat64 statx statfs fstatfs "
    "access faccessat faccessat2 readlink readlinkat getcwd "
    "brk mmap mmap2 munmap mremap mprotect madvise futex futex_time64 getrandom "
    "arch_prctl set_thread_area set_tls set_tid_address set_robust_list rseq "
    "getpid getppid gettid getuid geteuid getgid getegid uname sysinfo sched_getaffinity "
    "clock_gettime clock_gettime64 gettimeofday time clock_nanosleep";

static const char *const software[] = {
    "/usr",       "/lib",       "/lib64",           "/bin",
    "/nix/store", "/etc/fonts", "/etc/ld.so.cache", "/var/cache/fontconfig"};

static bool find_program(const char *name, char path[PATH_MAX])
{
    const char *folders = getenv("PATH");
    for (struct str rest = str_of(folders ? folders : "/usr/bin:/bin"); rest.len;) {
        char candidate[PATH_MAX];
        struct str folder = str_cut(&rest, ':');
        snprintf(candidate, sizeof candidate, "%.*s/%s", STR_ARG(folder), name);
        if (access(candidate, X_OK) == 0 && realpath(candidate, path))
            return true;
    }
    return false;
}

static void allow_reading(int rules, const char *path)
{
    struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE, open(path, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd >= 0)
        syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
}

/* Keeps the user's files, such as the crawl with its passwords, from finding their way into the output. */
static void restrict_files(const char *program)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = LANDLOCK_ACCESS_FS_READ_FILE};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return;
    for (size_t i = 0; i < COUNT_OF(software); i++)
        allow_reading(rules, software[i]);
    allow_reading(rules, program);
    for (const char *const *beside = (const char *const[]){"lib", "lib64", "share", NULL}; *beside;
         beside++) {
        char path[PATH_MAX + 16];
        snprintf(path, sizeof path, "%.*s/../%s", (int)(strrchr(program, '/') - program), program, *beside);
        allow_reading(rules, path);
    }
    syscall(SYS_landlock_restrict_self, rules, 0);
}

/* The filter is loaded by hand, since libseccomp allocates, and the limit on memory comes first. */
static void compile_filter(struct sock_fprog *program)
{
    const scmp_datum_t changing = O_ACCMODE | O_CREAT | O_TRUNC;
    scmp_filter_ctx filter = mem_check(seccomp_init(SCMP_ACT_ERRNO(EPERM)));
    for (struct str rest = str_of(allowed_calls); rest.len;) {
        char name[32];
        int call = seccomp_syscall_resolve_name(str_copy_to(name, sizeof name, str_cut(&rest, ' ')));
        seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0);
    }
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(open), 1,
                     SCMP_A1(SCMP_CMP_MASKED_EQ, changing, O_RDONLY));
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(openat), 1,
                     SCMP_A2(SCMP_CMP_MASKED_EQ, changing, O_RDONLY));
    seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, SCMP_A1(SCMP_CMP_LE, F_GETFL, 0));
    int file = memfd_create("filter", MFD_CLOEXEC);
    ssize_t size = seccomp_export_bpf(filter, file) == 0
                       ? pread(file, program->filter, BPF_MAXINSNS * sizeof *program->filter, 0)
                       : 0;
    program->len = (unsigned short)(MAX(size, 0) / sizeof *program->filter);
}

/* The alarm and the limits outlast exec, and the program may not call what would undo them. */
static _Noreturn void become(const char *program, const char *const *argv, const struct jail_limits *limits)
{
    struct sock_filter code[BPF_MAXINSNS];
    struct sock_fprog filter = {.filter = code};
    compile_filter(&filter);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGXCPU, SIG_DFL);
    alarm(limits->wall_seconds);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    restrict_files(program);
    closefrom(STDERR_FILENO + 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_CPU, &(struct rlimit){limits->cpu_seconds, limits->cpu_seconds + 1});
    setrlimit(RLIMIT_AS, &(struct rlimit){limits->memory, limits->memory});
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
        _exit(CANNOT_CONFINE);
    execve(program, (char *const *)argv, (char *const[]){NULL});
    _exit(CANNOT_START);
}

/* False if it stopped at `most` bytes. */
static bool read_to_end(int fd, size_t most, struct buf *out)
{
    enum { PIECE = 64 * KIB };
    for (size_t end = out->len + most; out->len < end;) {
        ssize_t got = read(fd, buf_reserve(out, PIECE), MIN(PIECE, end - out->len));
        if (got > 0)
            out->len += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return true;
    }
    return false;
}

static bool explain(const char *name, int status, struct error *error)
{
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGXCPU || WTERMSIG(status) == SIGALRM))
        return error_set(error, "%s ran out of time", name);
    if (WIFSIGNALED(status))
        return error_set(error, "%s crashed, or ran out of memory", name);
    if (WEXITSTATUS(status) == CANNOT_CONFINE)
        return error_set(error, "%s is not run, since seccomp is not available to confine it", name);
    if (WEXITSTATUS(status) == CANNOT_START)
        return error_set(error, "%s cannot be started", name);
    return !WEXITSTATUS(status) ||
           error_set(error, "%s cannot read it (exit code %d)", name, WEXITSTATUS(status));
}

static pid_t start(const char *program, const char *const *argv, struct str input, int output,
                   const struct jail_limits *limits)
{
    int in = memfd_create("input", MFD_CLOEXEC), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    pid_t pid =
        in >= 0 && nowhere >= 0 && file_write_all(in, input) && lseek(in, 0, SEEK_SET) == 0 ? fork() : -1;
    if (pid == 0) {
        if (dup2(in, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0)
            _exit(CANNOT_START);
        become(program, argv, limits);
    }
    int cause = errno;
    close(in);
    close(nowhere);
    errno = cause;
    return pid;
}

bool jail_run(const char *const *argv, struct str input, const struct jail_limits *limits, struct buf *out,
              struct error *error)
{
    char program[PATH_MAX];
    int output[2], status = 0;
    if (!find_program(argv[0], program))
        return error_set(error, "%s is not installed", argv[0]);
    if (pipe2(output, O_CLOEXEC) != 0)
        return error_set(error, "%s cannot be started: %s", argv[0], strerror(errno));
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = start(program, argv, input, output[1], limits);
    if (pid < 0)
        error_set(error, "%s cannot be started: %s", argv[0], strerror(errno));
    close(output[1]);
    bool is_cut = pid > 0 && !read_to_end(output[0], limits->output, out);
    if (is_cut)
        kill(pid, SIGKILL);
    close(output[0]);
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return pid > 0 && (is_cut || explain(argv[0], status, error));
}
