/* test - Check tests that register themselves. Each file is a suite, named after it, and each test a case:
 *
 *     CK_RUN_SUITE=url CK_RUN_CASE=drops_default_port make check-unit
 *
 * Each test, and each row of one, has a process and a scratch directory of its own. Whether it passes or not,
 * the runner then kills what it started and removes the directory. */
#pragma once

#include <check.h>

#include "base/clock.h"
#include "base/str.h"
#include "tests/support/scratch.h"

void test_register(const char *file, const TTest *test, int count);

/* Runs once for each `_i` from 0 to rows - 1. */
#define TEST_ROWS(name, rows)                                               \
    static void name##_body(int _i);                                        \
    __attribute__((constructor)) static void name##_register(void)          \
    {                                                                       \
        static const TTest test = {#name, name##_body, __FILE__, __LINE__}; \
        test_register(__FILE__, &test, (int)(rows));                        \
    }                                                                       \
    static void name##_body(int _i __attribute__((unused)))

#define TEST(name) TEST_ROWS(name, 1)

/* Ends a test that this machine cannot run. The report counts it apart, with the reason. */
_Noreturn void test_skip(const char *reason);

struct patience {
    int64_t began;
};

/* Sleeps a little. False once the wait has been longer than the slowest machine could need. */
bool test_keep_waiting(struct patience *patience);

#define WAIT_UNTIL(condition)                            \
    for (struct patience patience_ = {0}; !(condition);) \
    ck_assert_msg(test_keep_waiting(&patience_), "waited in vain for %s", #condition)

/* Compares a str with a C string. */
#define ASSERT_STR(actual, expected)                                                                \
    do {                                                                                            \
        struct str got_ = (actual);                                                                 \
        const char *wanted_ = (expected);                                                           \
        ck_assert_msg(str_equal(got_, str_of(wanted_)), "%s is \"%.*s\", not \"%.1000s\"", #actual, \
                      STR_ARG(str_head(got_, 1000)), wanted_);                                      \
    } while (0)

#define ASSERT_CONTAINS(text, part) test_contains(__FILE__, __LINE__, text, part, true)
#define ASSERT_LACKS(text, part) test_contains(__FILE__, __LINE__, text, part, false)
void test_contains(const char *file, int line, struct str text, const char *part, bool wanted);
