#include "spiderd/sched/politeness.h"

#include "tests/support/test.h"

static const struct options options = {
    .per_host = 2, .delay = 250 * MILLISECOND, .delay_factor = 2, .retry_delay = 5 * SECOND};

static int64_t rest_after(struct pace *pace, const struct options *given, int64_t crawl_delay, int64_t took)
{
    pace_begin(pace);
    return pace_end(pace, given, crawl_delay, took, SECOND);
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
    given.own = (uint64_t)rests[_i].is_given << OPTION_delay;
    struct pace pace = {.on_loopback = rests[_i].on_loopback};
    ck_assert_int_eq(rest_after(&pace, &given, rests[_i].crawl_delay, rests[_i].took), rests[_i].rest);
    pace_free(&pace);
}

TEST(each_place_rests_by_itself)
{
    struct pace pace = {0};
    pace_begin(&pace);
    ck_assert_int_eq(pace_next(&pace, &options, 0, SECOND), PACE_NOW);
    ck_assert_int_eq(pace_next(&pace, &options, SECOND, SECOND), PACE_WHEN_ONE_ENDS);
    pace_begin(&pace);
    ck_assert_int_eq(pace_next(&pace, &options, 0, SECOND), PACE_WHEN_ONE_ENDS);
    pace_end(&pace, &options, 0, 2 * SECOND, 10 * SECOND);
    pace_end(&pace, &options, 0, SECOND, 11 * SECOND);
    ck_assert_int_eq(pace_next(&pace, &options, 0, 13 * SECOND - 1), 13 * SECOND);
    ck_assert_int_eq(pace_next(&pace, &options, 0, 13 * SECOND), PACE_NOW);
    pace_begin(&pace);
    ck_assert_int_eq(pace_next(&pace, &options, 0, 13 * SECOND), 14 * SECOND);
    pace_free(&pace);
}

TEST(a_hold_is_never_shortened)
{
    struct pace pace = {0};
    pace_hold(&pace, HOUR);
    pace_hold(&pace, MINUTE);
    ck_assert_int_eq(pace_next(&pace, &options, 0, MINUTE), HOUR);
    ck_assert_int_eq(pace_next(&pace, &options, 0, HOUR), PACE_NOW);
}

TEST(a_penalty_doubles_up_to_a_bound_and_fades)
{
    struct pace pace = {0};
    for (int i = 0; i < 8; i++) {
        pace_slow_down(&pace, &options);
        ck_assert_int_eq(rest_after(&pace, &options, 0, 0), SECOND << MIN(i, 4));
    }
    pace_begin(&pace);
    ck_assert_int_eq(pace_next(&pace, &options, 0, HOUR), PACE_WHEN_ONE_ENDS);
    for (int i = 0; i < 20; i++)
        pace_recover(&pace);
    ck_assert_int_eq(pace_next(&pace, &options, 0, HOUR), PACE_NOW);
    pace_free(&pace);
}

TEST(a_rest_under_way_follows_a_new_delay)
{
    struct options given = {.per_host = 1, .delay = HOUR};
    struct pace pace = {0};
    rest_after(&pace, &given, 0, 0);
    given.delay = SECOND;
    pace_follow_settings(&pace, &given, 0);
    ck_assert_int_eq(pace_next(&pace, &given, 0, SECOND), 2 * SECOND);
    pace_free(&pace);
}
