/* The rate of a crawl by the size of a pool, when each page costs a worker of that pool a fixed sleep.
 * The spider's fetch threads count as a pool. It fails unless four workers give three times the rate of one.
 */
#include <stdio.h>

#include "tests/support/crawl.h"

enum { PAGES = 500, HOSTS = 16, SLEEP_MILLISECONDS = 25 };

static const struct pool {
    const char *option, *program;
} pools[] = {{"parsers", "parserd"}, {"writers", "writerd"}, {"fetch-threads", "spiderd"}};

static double pages_per_second(struct site *site, const struct pool *pool, int workers)
{
    struct test_crawl *crawl = crawl_new();
    struct run_plan plan = {
        .argv = ARGS(run_program("../test/bin/ringcrawl"), "crawl", "--dir", crawl->dir, "--per-host=8",
                     "--scope=any", scratch_printf("--%s=%d", pool->option, workers), site_url(site, "/")),
        .environment = ARGS(scratch_printf("RINGCRAWL_SLEEP=%s:%d", pool->program, SLEEP_MILLISECONDS))};
    int64_t start = clock_now();
    run_expect(run_start(plan), EXIT_DONE);
    double rate = (double)PAGES * SECOND / (double)(clock_now() - start);
    ck_assert_int_eq(field_int(crawl_status(crawl), "pages"), PAGES);
    return rate;
}

TEST(four_workers_give_three_times_the_rate_of_one)
{
    struct site *site = site_start((struct site_plan){.pages = PAGES, .hosts = HOSTS});
    printf("%-13s %6s %6s %6s\n", "pages/s", "one", "four", "gain");
    for (const struct pool *pool = pools; pool < pools + COUNT_OF(pools); pool++) {
        double one = pages_per_second(site, pool, 1), four = pages_per_second(site, pool, 4);
        printf("%-13s %6.0f %6.0f %6.2f\n", pool->option, one, four, four / one);
        ck_assert_double_ge(four, 3 * one);
    }
}
