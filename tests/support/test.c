#include "tests/support/test.h"

#include <stdlib.h>

#include "base/map.h"

/* Only there to end a test that hangs: no test may depend on how fast the machine is. */
enum { TIMEOUT_SECONDS = 120 };

static SRunner *runner;
static struct map suites;

static Suite *suite_of(const char *file)
{
    struct str name = str_of(strrchr(file, '/') + 1);
    name.len -= strlen(".c");
    Suite *suite = map_get(&suites, name);
    if (suite)
        return suite;
    suite = suite_create(str_dup(name));
    map_put(&suites, name, suite);
    if (!runner)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, suite);
    return suite;
}

void test_register(const char *file, const TTest *test, int rows)
{
    TCase *test_case = tcase_create(test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    tcase_add_loop_test(test_case, test, 0, rows);
    suite_add_tcase(suite_of(file), test_case);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    return srunner_ntests_run(runner) == 0 || srunner_ntests_failed(runner) > 0;
}
