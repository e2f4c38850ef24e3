#include "spiderd/sched/politeness.h"

#include "tests/support/test.h"

static const struct options options = {
    .per_host = 2, .delay = 250 * MILLISECOND, .delay_factor = 2, .retry_delay = 5 * SECOND};

static int64_t rest_after(struct politeness *politeness, const struct options *given, int64_t crawl_delay,
                          int64_t took)
{
    politeness_begin(politeness);
    return politeness_end(politeness, given, crawl_delay, took, SECOND);
}

static const struct {
    int64_t delay, crawl_delay, took, rest;
    bool on_loopback, is_given;
} rests[] = {
    {SECOND, .took = MILLISECOND, .rest = SECOND},
    {SECOND, .took = 3 * SECOND, .rest = 6 * SECOND},
    {SECOND, .took = HOUR, .rest = 5 * MINUTE},
    {0, .took = 3 * SECOND, .rest = 0},
    {0, 7 * SECOND, .took = HOUR, .rest = 7 * SECOND},
    {SECOND, .took = SECOND, .rest = 0, .on_loopback = true},
    {SECOND, .took = 0, .rest = SECOND, .on_loopback = true, .is_given = true},
};

TEST_ROWS(measures_a_rest, COUNT_OF(rests))
{
    struct options given = options;
    given.delay = rests[_i].delay;
    given.own[OPTION_delay] = rests[_i].is_given;
    struct politeness politeness = {.on_loopback = rests[_i].on_loopback};
    ck_assert_int_eq(rest_after(&politeness, &given, rests[_i].crawl_delay, rests[_i].took), rests[_i].rest);
    politeness_free(&politeness);
}

TEST(each_place_rests_by_itself)
{
    struct politeness politeness = {0};
    politeness_begin(&politeness);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, SECOND), POLITENESS_NOW);
    ck_assert_int_eq(politeness_next(&politeness, &options, SECOND, SECOND), POLITENESS_WHEN_ONE_ENDS);
    politeness_begin(&politeness);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, SECOND), POLITENESS_WHEN_ONE_ENDS);
    politeness_end(&politeness, &options, 0, 2 * SECOND, 10 * SECOND);
    politeness_end(&politeness, &options, 0, SECOND, 11 * SECOND);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, 13 * SECOND - 1), 13 * SECOND);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, 13 * SECOND), POLITENESS_NOW);
    politeness_begin(&politeness);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, 13 * SECOND), 14 * SECOND);
    politeness_free(&politeness);
}

TEST(a_hold_is_never_shortened)
{
    struct politeness politeness = {0};
    politeness_hold(&politeness, HOUR);
    politeness_hold(&politeness, MINUTE);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, MINUTE), HOUR);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, HOUR), POLITENESS_NOW);
}

TEST(a_penalty_doubles_up_to_a_bound_and_fades)
{
    struct politeness politeness = {0};
    for (int i = 0; i < 8; i++) {
        politeness_slow_down(&politeness, &options);
        ck_assert_int_eq(rest_after(&politeness, &options, 0, 0), SECOND << MIN(i, 4));
    }
    politeness_begin(&politeness);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, HOUR), POLITENESS_WHEN_ONE_ENDS);
    for (int i = 0; i < 20; i++)
        politeness_recover(&politeness);
    ck_assert_int_eq(politeness_next(&politeness, &options, 0, HOUR), POLITENESS_NOW);
    politeness_free(&politeness);
}

TEST(a_rest_under_route_follows_a_new_delay)
{
    struct options given = {.per_host = 1, .delay = HOUR};
    struct politeness politeness = {0};
    rest_after(&politeness, &given, 0, 0);
    given.delay = SECOND;
    politeness_follow_settings(&politeness, &given, 0);
    ck_assert_int_eq(politeness_next(&politeness, &given, 0, SECOND), 2 * SECOND);
    politeness_free(&politeness);
}
