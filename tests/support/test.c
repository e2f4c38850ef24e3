/* test - the runner. A few processes take rows from one list, since most tests wait rather than compute. */
#include "tests/support/test.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/family.h"

/* These are only there to end a test that hangs: no test may depend on how fast the machine is. */
#define PATIENCE (90 * SECOND)
enum { SLOW_SECONDS = 10, TIMEOUT_SECONDS = 180 };

enum { MOST_JOBS = 8, LONGEST_MESSAGE = 64 * KIB };

enum verdict { NOT_RUN, PASSED, SKIPPED, FAILED, VERDICTS };

struct row {
    struct str suite;
    const TTest *test;
    int index;
};

static struct row *rows;
static size_t row_count, row_capacity, this_row;
static volatile sig_atomic_t interrupted;

/* Shared by all the processes. */
static struct board {
    atomic_size_t next_row;
    enum verdict verdicts[];
} * board;

static bool is_chosen(const char *variable, struct str name)
{
    const char *choice = getenv(variable);
    return !choice || str_equal(str_of(choice), name);
}

void test_register(const char *file, const TTest *test, int count)
{
    struct str suite = str_of(strrchr(file, '/') + 1);
    suite.len -= strlen(".c");
    if (!is_chosen("CK_RUN_SUITE", suite) || !is_chosen("CK_RUN_CASE", str_of(test->name)))
        return;
    for (int i = 0; i < count; i++) {
        rows = mem_grow(rows, row_count, &row_capacity, sizeof *rows);
        rows[row_count++] = (struct row){suite, test, i};
    }
}

void test_skip(const char *reason)
{
    printf("%s: %s: skipped: %s\n", rows[this_row].test->file, rows[this_row].test->name, reason);
    board->verdicts[this_row] = SKIPPED;
    exit(0);
}

bool test_keep_waiting(struct patience *patience)
{
    patience->began = patience->began ? patience->began : clock_now();
    int64_t spent = clock_now() - patience->began;
    clock_sleep(MIN(MILLISECOND + spent / 8, 100 * MILLISECOND));
    return spent < PATIENCE;
}

void test_contains(const char *file, int line, struct str text, const char *part, bool wanted)
{
    if ((str_find(text, str_of(part)) != STR_NONE) != wanted)
        _ck_assert_failed(file, line, "", "\"%s\" is %s in:\n%.*s", part, wanted ? "not" : "not wanted",
                          STR_ARG(str_head(text, 4000)));
}

static bool check_passes(const struct row *row)
{
    char name[128];
    TCase *test_case = tcase_create(row->test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test(test_case, row->test, row->index, row->index + 1);
    Suite *suite = suite_create(str_copy_to(name, sizeof name, row->suite));
    suite_add_tcase(suite, test_case);
    SRunner *runner = srunner_create(suite);
    int64_t started = clock_now();
    srunner_run_all(runner, CK_SILENT);
    int64_t seconds = (clock_now() - started) / SECOND;
    if (seconds >= SLOW_SECONDS) /* it may be waiting for a time-out by mistake */
        printf("slow: %s/%s[%d] took %d s\n", name, row->test->name, row->index, (int)seconds);

    bool passed = srunner_ntests_failed(runner) == 0;
    if (!passed) {
        TestResult **failures = srunner_failures(runner);
        printf("%s:%d: FAILED %s/%s[%d]: %s\n", tr_lfile(*failures), tr_lno(*failures), name, row->test->name,
               row->index, tr_msg(*failures));
        free(failures);
    }
    srunner_free(runner);
    return passed;
}

static void note_interrupt(int number)
{
    interrupted = number;
}

static void take_rows(void)
{
    family_adopt_orphans();
    while (!interrupted && (this_row = board->next_row++) < row_count) {
        scratch_begin();
        bool passed = check_passes(&rows[this_row]);
        if (board->verdicts[this_row] != SKIPPED)
            board->verdicts[this_row] = passed ? PASSED : FAILED;
        family_kill_children();
        scratch_end(!passed && getenv("TEST_KEEP"));
    }
}

static long job_count(void)
{
    const char *jobs = getenv("TEST_JOBS");
    return jobs ? strtol(jobs, NULL, 10) : MIN(2 * sysconf(_SC_NPROCESSORS_ONLN), MOST_JOBS);
}

static void run_rows(long jobs)
{
    if (jobs <= 1) {
        take_rows();
        return;
    }
    for (long i = 0; i < jobs; i++) {
        if (fork() == 0) {
            take_rows();
            exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
}

static bool report(void)
{
    size_t counts[VERDICTS] = {0};
    for (size_t i = 0; i < row_count; i++)
        counts[board->verdicts[i]]++;
    printf("%zu passed, %zu failed", counts[PASSED], counts[FAILED]);
    if (counts[SKIPPED])
        printf(", %zu skipped", counts[SKIPPED]);
    if (counts[NOT_RUN])
        printf(", %zu not run", counts[NOT_RUN]);
    printf("\n");
    return counts[FAILED] + counts[NOT_RUN] == 0;
}

static void forget_proxies(void)
{
    static const char *const names[] = {"http_proxy", "https_proxy", "all_proxy", "no_proxy",
                                        "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
}

int main(int argc, char **argv)
{
    if (argc > 1 || row_count == 0) {
        fprintf(stderr, "%s: no such test; choose with CK_RUN_SUITE=FILE and CK_RUN_CASE=NAME\n", argv[0]);
        return 2;
    }
    board = mmap(NULL, sizeof *board + row_count * sizeof *board->verdicts, PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    mem_check(board == MAP_FAILED ? NULL : board);
    setlinebuf(stdout);
    check_set_max_msg_size(LONGEST_MESSAGE);
    forget_proxies();
    signal(SIGINT, note_interrupt);
    signal(SIGTERM, note_interrupt);
    run_rows(MIN(job_count(), (long)row_count));
    return !report();
}
