/* What a confined program can and cannot do. The program is a shell, on files of the test's own. */
#include "base/jail.h"

#include <linux/landlock.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/test.h"

static struct error error;

static const struct jail_limits roomy = {
    .cpu_seconds = 60, .wall_seconds = 600, .memory = 256 * MIB, .output = 100};

/* What it printed, or NULL if it failed. */
static const char *shell(const char *script, struct jail_limits limits)
{
    struct buf out = {0};
    bool succeeded =
        jail_run((const char *const[]){"sh", "-c", script, NULL}, STR("in\n"), &limits, &out, &error);
    const char *printed = scratch_take(&out).ptr;
    return succeeded ? printed : NULL;
}

TEST(passes_bytes_in_and_out_but_no_environment)
{
    setenv("SECRET", "x", true);
    ck_assert_pstr_eq(shell("read line; echo $line$SECRET", roomy), "in\n");
    ck_assert_ptr_null(shell("exit 3", roomy));
    ASSERT_STR(str_of(error.text), "sh cannot read it (exit code 3)");
}

TEST(cannot_write_a_file_or_start_a_process)
{
    ck_assert_ptr_null(shell(scratch_printf("echo a > %s", scratch_path("new")), roomy));
    ck_assert_int_ne(access(scratch_path("new"), F_OK), 0);
    ck_assert_ptr_null(shell("(echo child) && echo parent", roomy));
}

TEST(cannot_read_the_users_files)
{
    if (syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) < 0)
        test_skip("this kernel has no Landlock");
    ck_assert_ptr_null(
        shell(scratch_printf("read line < %s", scratch_write("mine", STR("private\n"))), roomy));
}

TEST(output_is_cut_at_its_limit)
{
    ck_assert_uint_eq(strlen(shell("while :; do echo more; done", roomy)), roomy.output);
}

TEST(time_is_limited)
{
    struct jail_limits brief = roomy;
    brief.wall_seconds = 1;
    ck_assert_ptr_null(shell("exec sleep 600", brief));
    ASSERT_STR(str_of(error.text), "sh ran out of time");
}

TEST(memory_is_limited)
{
    struct jail_limits small = roomy;
    small.memory = 16 * MIB;
    ck_assert_pstr_eq(shell("echo fits", small), "fits\n");
    ck_assert_ptr_null(shell("a=x; while [ ${#a} -lt 30000000 ]; do a=$a$a; done", small));
}
