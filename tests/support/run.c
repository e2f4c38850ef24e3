#include "tests/support/run.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/family.h"

enum { SHOWN_ERRORS = 3000 };

static size_t length_of(const char *const *list)
{
    size_t length = 0;
    while (list && list[length])
        length++;
    return length;
}

const char *const *run_join(const char *const *first, const char *const *second)
{
    size_t firsts = length_of(first), all = firsts + length_of(second);
    const char **joined = scratch_alloc((all + 1) * sizeof *joined);
    for (size_t i = 0; i < all; i++)
        joined[i] = i < firsts ? first[i] : second[i - firsts];
    return joined;
}

/* A supervisor hides a daemon's death by replacing it, so reports go to files, where we look for them. */
static const char *logging_to_file(const char *variable)
{
    const char *options = getenv(variable);
    return scratch_printf("%s=%s:log_path=%s", variable, options ? options : "", scratch_path("sanitizer"));
}

static void fail_on_sanitizer_report(const struct run *run)
{
    glob_t reports;
    if (glob(scratch_path("sanitizer.*"), 0, NULL, &reports) == 0)
        ck_abort_msg("%.*s", STR_ARG(str_head(scratch_read(reports.gl_pathv[0]), 8 * (size_t)KIB)));
    globfree(&reports);
    /* gcc's UBSan ignores log_path when ASan is there too. */
    ASSERT_LACKS(run->err, ": runtime error: ");
}

/* Of several settings of a name, the last is kept. */
static char *const *environment_with(const char *const *extra)
{
    const char *const *ours = ARGS(logging_to_file("ASAN_OPTIONS"), logging_to_file("UBSAN_OPTIONS"),
                                   logging_to_file("TSAN_OPTIONS"));
    const char *const *all = run_join(run_join((const char *const *)environ, ours), extra);
    const char **kept = scratch_alloc((length_of(all) + 1) * sizeof *kept);
    for (size_t count = 0; *all; all++) {
        const char *const *later = all + 1;
        while (*later && strncmp(*later, *all, strcspn(*all, "=") + 1) != 0)
            later++;
        if (!*later)
            kept[count++] = *all;
    }
    return (char *const *)kept;
}

static const char *command_of(const char *const *argv)
{
    struct buf command = {0};
    for (; *argv; argv++)
        buf_printf(&command, "%s%.200s", command.len ? " " : "", *argv);
    return scratch_take(&command).ptr;
}

static int spawn(struct run *run, struct run_plan plan, const char *in_path)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, in_path, O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, run->out_path, O_WRONLY | O_APPEND, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, run->err_path, O_WRONLY | O_APPEND, 0);
    posix_spawn_file_actions_addchdir_np(&files, scratch_path(""));

    /* As from a terminal, even if the tests were started in the background with SIGINT ignored. */
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

    int error = posix_spawnp(&run->pid, plan.argv[0], &files, &attributes, (char *const *)plan.argv,
                             environment_with(plan.environment));
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

struct run *run_start(struct run_plan plan)
{
    static _Atomic int runs;
    int number = ++runs;
    struct run *run = scratch_alloc(sizeof *run);
    run->command = command_of(plan.argv);
    run->out_path = scratch_write(scratch_printf("run%d.out", number), STR(""));
    run->err_path = scratch_write(scratch_printf("run%d.err", number), STR(""));
    const char *in_path =
        plan.input.len ? scratch_write(scratch_printf("run%d.in", number), plan.input) : "/dev/null";
    family_adopt_orphans();
    int error = spawn(run, plan, in_path);
    ck_assert_msg(error == 0, "cannot start %s: %s", plan.argv[0], strerror(error));
    return run;
}

static bool reap(struct run *run)
{
    int status;
    if (!run->ended && waitpid(run->pid, &status, WNOHANG) == run->pid) {
        run->ended = true;
        run->code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return run->ended;
}

static void refresh(struct str *contents, const char *path)
{
    struct stat status;
    if (!contents->ptr || stat(path, &status) != 0 || (size_t)status.st_size != contents->len)
        *contents = scratch_read(path);
}

bool run_has_ended(struct run *run)
{
    reap(run);
    refresh(&run->out, run->out_path);
    refresh(&run->err, run->err_path);
    if (run->ended)
        fail_on_sanitizer_report(run);
    return run->ended;
}

static struct str last_errors(const struct run *run)
{
    return str_skip(run->err, run->err.len - MIN(run->err.len, SHOWN_ERRORS));
}

struct run *run_wait(struct run *run)
{
    struct patience patience = {0};
    while (!reap(run) && test_keep_waiting(&patience))
        continue;
    ck_assert_msg(run_has_ended(run), "does not end: %s\n%.*s", run->command, STR_ARG(last_errors(run)));
    return run;
}

struct run *run_expect(struct run *run, int code)
{
    run_wait(run);
    ck_assert_msg(run->code == code, "exit %d, not %d: %s\n%.*s", run->code, code, run->command,
                  STR_ARG(last_errors(run)));
    return run;
}

void run_kill(struct run *run)
{
    if (!reap(run))
        family_kill(run->pid);
    run_wait(run);
}

static const char *absolute(const char *path)
{
    char resolved[PATH_MAX];
    ck_assert_msg(realpath(path, resolved) != NULL, "cannot find %s: %s", path, strerror(errno));
    return scratch_copy(str_of(resolved)).ptr;
}

const char *run_program(const char *name)
{
    struct str test = str_of(absolute("/proc/self/exe"));
    struct str folder = str_head(test, str_find_last_char(test, '/'));
    return absolute(scratch_printf("%.*s/../bin/%s", STR_ARG(folder), name));
}

const char *run_source(const char *name)
{
    return absolute(name);
}
