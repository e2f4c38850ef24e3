/* test - Check tests that register themselves. Each file is a suite, named after it, and each test a case:
 *
 *     CK_RUN_SUITE=url CK_RUN_CASE=drops_default_port build/tests/unit
 */
#pragma once

#include <check.h>

#include "base/str.h"

void test_register(const char *file, const TTest *test, int rows);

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

/* Compares a str with a C string. */
#define ASSERT_STR(actual, expected)                                                                \
    do {                                                                                            \
        struct str got_ = (actual);                                                                 \
        const char *wanted_ = (expected);                                                           \
        ck_assert_msg(str_equal(got_, str_of(wanted_)), "%s is \"%.*s\", not \"%.1000s\"", #actual, \
                      STR_ARG(str_head(got_, 1000)), wanted_);                                      \
    } while (0)
