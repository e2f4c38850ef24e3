#include "export/output.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "tests/support/run.h"

static void write_file(const char *path, struct str bytes)
{
    struct output output;
    output_open(&output, path);
    output_write(&output, bytes);
    output_close(&output);
}

static const char *in_new_folder(const char *name)
{
    ck_assert_int_eq(mkdir(scratch_path("out"), 0700), 0);
    return scratch_path(scratch_printf("out/%s", name));
}

TEST(has_its_name_only_when_whole)
{
    const char *path = in_new_folder("a");
    struct output output;
    output_open(&output, path);
    output_write(&output, STR("one "));
    output_flush(&output);
    buf_add(&output.pending, STR("two"));
    ck_assert_int_ne(access(path, F_OK), 0);
    output_close(&output);
    ASSERT_STR(scratch_read(path), "one two");
    ASSERT_STR(RUN(0, "ls", "-A", "out")->out, "a\n");
}

TEST(keeps_the_mode_and_the_link_of_what_it_replaces)
{
    const char *path = scratch_write("file", STR("old")), *link = scratch_path("link");
    ck_assert(chmod(path, 0640) == 0 && symlink(path, link) == 0);
    write_file(link, STR("new"));
    ASSERT_STR(scratch_read(path), "new");
    ASSERT_STR(RUN(0, "stat", "-c", "%F %a", path, link)->out, "regular file 640\nsymbolic link 777\n");
}

TEST(writes_into_a_fifo)
{
    const char *path = scratch_path("fifo");
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    struct run *reader = run_start((struct run_plan){.argv = ARGS("cat", path)});
    write_file(path, STR("through"));
    ASSERT_STR(run_expect(reader, 0)->out, "through");
}

/* Returns the wait status of a process that does `work` with its messages in the file "err". */
static int in_child(void (*work)(const char *path, int number), const char *path, int number)
{
    const char *messages = scratch_write("err", STR(""));
    int status;
    pid_t child = fork();
    if (child == 0) {
        dup2(open(messages, O_WRONLY), STDERR_FILENO);
        work(path, number);
        _exit(EXIT_FAULTS);
    }
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return status;
}

/* A signal, or with 0 a write that fails. */
static void meet_trouble(const char *path, int number)
{
    static const char much[MIB];
    struct output output;
    signal(number ? number : SIGXFSZ, number ? SIG_DFL : SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){sizeof much + 1, sizeof much + 1});
    output_open(&output, path);
    output_write(&output, (struct str){much, sizeof much});
    raise(number);
    output_write(&output, (struct str){much, sizeof much});
}

static const int troubles[] = {0, SIGINT, SIGTERM, SIGHUP};

TEST_ROWS(leaves_the_old_file_and_no_other_after_trouble, COUNT_OF(troubles))
{
    const char *path = in_new_folder("a");
    scratch_write("out/a", STR("old"));
    int status = in_child(meet_trouble, path, troubles[_i]);
    ck_assert_int_eq(status, troubles[_i] ? W_EXITCODE(0, troubles[_i]) : W_EXITCODE(EXIT_TROUBLE, 0));
    ASSERT_STR(scratch_read(path), "old");
    ASSERT_STR(RUN(0, "ls", "-A", "out")->out, "a\n");
}

static void write_to_closed_pipe(const char *path, int number)
{
    int ends[2];
    if (pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], number) == number)
        write_file(path, STR("unread"));
}

TEST(ends_quietly_on_a_closed_pipe)
{
    ck_assert_int_eq(in_child(write_to_closed_pipe, NULL, STDOUT_FILENO), 0);
    ASSERT_STR(scratch_read(scratch_path("err")), "");
}
