/* The scheduler on a fake clock. No test here sleeps. */
#include "spiderd/sched/scheduler.h"

#include "conf/input/config_file.h"
#include "spiderd/sched/quota.h"
#include "spiderd/sched/retry.h"
#include "tests/support/test.h"

enum { MOST_ORIGINS = 4000 };

static struct conf *conf;
static struct scheduler scheduler;
static struct origin origins[MOST_ORIGINS];
static size_t origin_count;
static int64_t now = HOUR;

static void configure(const char *text)
{
    struct settings settings = {0};
    struct error error;
    ck_assert_msg(config_file_read(scratch_write("conf", str_of(text)), &settings, &error), "%s", error.text);
    conf_free(conf);
    conf = conf_new(&settings, &error);
    settings_free(&settings);
    ck_assert_msg(conf, "%s", error.text);
}

static void start(const char *settings)
{
    configure(settings);
    scheduler_init(&scheduler, &conf);
}

static struct origin *add(const char *name)
{
    origin_add(&scheduler.origins, &origins[origin_count], name);
    return &origins[origin_count++];
}

static struct address address_of(const char *text)
{
    struct address address;
    ck_assert(address_parse(str_of(text), &address));
    return address;
}

static bool try_to_begin(struct flight *flight, struct origin *origin, const struct address *address)
{
    ck_assert_ptr_eq(scheduler_next(&scheduler, now), origin);
    bool may_begin = scheduler_may_begin(&scheduler, origin, address, now);
    if (may_begin)
        scheduler_begin(&scheduler, flight, origin, address, now);
    return may_begin;
}

TEST(timers_come_out_in_order)
{
    static struct timer all[500];
    struct timers timers = {0};
    for (size_t i = 0; i < 3 * COUNT_OF(all); i++)
        timers_set(&timers, &all[i * 7 % COUNT_OF(all)], (int64_t)(i * i * 7919 % 1009));
    for (size_t i = 0; i < COUNT_OF(all); i += 5)
        timers_cancel(&timers, &all[i]);
    size_t count = 0;
    int64_t latest = 0;
    for (struct timer *first; (first = timers_first(&timers)); count++) {
        ck_assert_int_ge(first->when, latest);
        ck_assert_int_ne((first - all) % 5, 0);
        latest = first->when;
        timers_cancel(&timers, first);
    }
    ck_assert_uint_eq(count, 400);
    timers_free(&timers);
}

TEST(an_origin_rests_and_is_woken_on_time)
{
    start("per-host = 1\ndelay = 3\n");
    struct origin *origin = add("http://a.test");
    struct flight flight;
    ck_assert(try_to_begin(&flight, origin, NULL));
    ck_assert(!try_to_begin(&flight, origin, NULL) && origin->wait == ORIGIN_BUSY);
    ck_assert_int_eq(scheduler_deadline(&scheduler), UNLIMITED);
    ck_assert_int_eq(scheduler_end(&scheduler, &flight, now += SECOND), 3 * SECOND);
    ck_assert(!try_to_begin(&flight, origin, NULL) && origin->wait == ORIGIN_RESTING);
    ck_assert_int_eq(scheduler_deadline(&scheduler), now + 3 * SECOND);
    ck_assert_ptr_null(scheduler_next(&scheduler, now += 3 * SECOND - 1));
    now++;
    ck_assert(try_to_begin(&flight, origin, NULL));
}

TEST(a_new_delay_applies_to_a_rest_that_has_begun)
{
    start("per-host = 1\ndelay = 1h\n");
    struct origin *origin = add("http://a.test");
    struct flight flight;
    ck_assert(try_to_begin(&flight, origin, NULL));
    scheduler_end(&scheduler, &flight, now);
    ck_assert(!try_to_begin(&flight, origin, NULL));
    configure("per-host = 1\ndelay = 2\n");
    origin_follow_settings(origin);
    ck_assert(!try_to_begin(&flight, origin, NULL));
    ck_assert_int_eq(scheduler_deadline(&scheduler), now + 2 * SECOND);
}

TEST(the_origins_of_a_hostname_share_per_host)
{
    start("per-host = 1\ndelay = 0\n");
    struct origin *plain = add("http://a.test"), *secure = add("https://a.test:8443");
    struct flight flight;
    ck_assert(try_to_begin(&flight, plain, NULL));
    pending_wait(plain);
    ck_assert(!try_to_begin(&flight, secure, NULL));
    scheduler_end(&scheduler, &flight, now);
    ck_assert(secure->wait == ORIGIN_READY);
}

TEST(origins_take_turns_at_an_address)
{
    start("per-ip = 1\ndelay = 0\n");
    struct origin *first = add("http://a.test"), *second = add("http://b.test");
    struct address shared = address_of("192.0.2.1");
    struct flight flight;
    ck_assert(try_to_begin(&flight, first, &shared));
    ck_assert(!try_to_begin(&flight, first, &shared) && !try_to_begin(&flight, second, &shared));
    scheduler_end(&scheduler, &flight, now);
    ck_assert(try_to_begin(&flight, second, &shared));
}

TEST(an_origin_that_never_waits_gives_way_after_a_second)
{
    start("");
    struct origin *first = add("http://a.test"), *second = add("http://b.test");
    ck_assert_ptr_eq(scheduler_next(&scheduler, now), first);
    ck_assert_ptr_eq(scheduler_next(&scheduler, now + SECOND - 1), first);
    ck_assert_ptr_eq(scheduler_next(&scheduler, now + SECOND), second);
}

TEST(jobs_go_in_the_order_in_which_they_are_due)
{
    start("");
    struct origin *origin = add("http://a.test");
    struct pending jobs[4];
    const int64_t due[] = {now + MINUTE, PENDING_NOW, now + SECOND, PENDING_FIRST};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        pending_init(&jobs[i]);
        pending_keep(origin, &jobs[i], due[i]);
    }
    ck_assert_ptr_eq(pending_next(origin, now), &jobs[3]);
    pending_finish(&jobs[3]);
    ck_assert_ptr_eq(pending_next(origin, now), &jobs[1]);
    pending_finish(&jobs[1]);
    ck_assert_ptr_null(pending_next(origin, now));
    pending_wait(origin);
    ck_assert(origin->wait == ORIGIN_RETRYING && scheduler_deadline(&scheduler) == now + SECOND);

    pending_finish(&jobs[2]);
    host_health_give_up(&origin->health, REASON_CONNECT, "refused", now);
    ck_assert_ptr_eq(pending_next(origin, now), &jobs[0]);
}

TEST(only_the_latest_precondition_may_go)
{
    start("");
    struct origin *origin = add("http://a.test"), *other = add("http://b.test");
    struct pending page, login, robots;
    pending_init(&page), pending_init(&login), pending_init(&robots);
    pending_keep(origin, &page, PENDING_FIRST);
    pending_keep(origin, &login, PENDING_NOW);
    pending_add_precondition(origin, &login);
    ck_assert(pending_next(origin, now) == &login && !pending_has_room(origin));

    pending_keep(other, &robots, PENDING_NOW);
    pending_add_precondition(origin, &robots);
    ck_assert(!pending_next(origin, now) && pending_next(other, now) == &robots);
    pending_wait(origin);
    ck_assert(origin->wait == ORIGIN_BUSY);
    pending_finish(&robots);
    ck_assert(origin->wait == ORIGIN_READY && pending_next(origin, now) == &login);

    pending_release(&login);
    ck_assert_ptr_null(pending_next(origin, now));
    pending_finish(&login);
    ck_assert(pending_next(origin, now) == &page && pending_has_room(origin));
}

TEST(a_silent_origin_is_probed_and_then_down_for_five_minutes)
{
    struct host_health health = {0};
    struct network_health network = {0};
    host_health_note_answer(&health, &network, true);
    ck_assert(host_health_note_silence(&health, &network, true) == HEALTH_OWN_FAULT);
    ck_assert(host_health_note_silence(&health, &network, true) == HEALTH_PROBE);
    ck_assert(host_health_note_silence(&health, &network, true) == HEALTH_OUTAGE);
    host_health_end_probe(&health);
    ck_assert(host_health_give_up(&health, REASON_TIMEOUT, "no answer", now));
    ck_assert(host_health_note_silence(&health, &network, false) == HEALTH_OWN_FAULT);
    ck_assert_str_eq(host_health_downtime(&health, now + 5 * MINUTE - 1)->detail, "no answer");
    ck_assert_ptr_null(host_health_downtime(&health, now + 5 * MINUTE));
}

TEST(several_silent_origins_point_to_our_own_network)
{
    const struct options options = {.retries = 2};
    struct host_health healths[3] = {{.has_answered = true}, {.has_answered = true}};
    struct network_health network = {.has_answer = true};
    ck_assert(host_health_is_hopeless(&healths[2], &network, true));
    ck_assert_uint_eq(host_health_patience(&network, &options, false), 2);
    for (int i = 0; i < 2; i++)
        ck_assert(host_health_note_silence(&healths[i], &network, false) == HEALTH_PROBE);
    ck_assert(!host_health_is_hopeless(&healths[2], &network, true));
    ck_assert_uint_eq(host_health_patience(&network, &options, false), 5);
    host_health_note_answer(&healths[0], &network, false);
    ck_assert_uint_eq(host_health_patience(&network, &options, false), 2);
}

TEST(gateway_errors_count_once_for_each_url)
{
    struct host_health health = {.has_answered = true};
    for (int i = 0; i < 10; i++)
        ck_assert(host_health_note_gateway_error(&health, i >= 3) == HEALTH_OWN_FAULT);
    ck_assert(host_health_note_gateway_error(&health, false) == HEALTH_PROBE);
    ck_assert(host_health_note_gateway_error(&health, false) == HEALTH_OUTAGE);
}

static const struct {
    int status;
    const char *retry_after;
    unsigned failures;
    int64_t held;
} answers[] = {
    {429, "7", 0, 7 * SECOND}, {503, "999999999", 0, DAY}, {503, NULL, 1, 10 * SECOND},
    {503, NULL, 2, 0},         {403, "7", 0, 7 * SECOND},  {500, "7", 0, 0},
    {200, "7", 0, 0},
};

TEST_ROWS(an_overloaded_server_is_left_alone, COUNT_OF(answers))
{
    const struct options options = {.retries = 2, .retry_delay = 5 * SECOND};
    struct politeness politeness = {.held_until = now};
    const char *after = answers[_i].retry_after;
    const char *head = scratch_printf("HTTP/1.1 %d X\r\n%s: %s\r\n\r\n", answers[_i].status,
                                      after ? "Retry-After" : "Server", after ? after : "test");
    int64_t asked = retry_asked_wait(answers[_i].status, str_of(head), 0);
    retry_heed_status(&politeness, &options, answers[_i].status, asked, answers[_i].failures, now);
    ck_assert_int_eq(politeness.held_until - now, answers[_i].held);
}

TEST(a_stored_wait_is_never_longer_than_it_was)
{
    const int64_t since = 1000 * DAY, until = since + MINUTE;
    ck_assert_int_eq(retry_time_left(since, until, since + 20 * SECOND), 40 * SECOND);
    ck_assert_int_eq(retry_time_left(since, until, since + HOUR), 0);
    ck_assert_int_eq(retry_time_left(since, until, since - 365 * DAY), MINUTE);
    ck_assert_int_eq(retry_time_left(0, until, since - 365 * DAY), DAY);
}

TEST(max_duration_does_not_count_a_pause)
{
    configure("max-duration = 10\n");
    struct quota quota = {0};
    quota_begin_run(&quota, 0, 0, 3 * SECOND, now);
    quota_count_time(&quota, false, now += 2 * SECOND);
    ck_assert_int_eq(quota_deadline(&quota, conf->global), UNLIMITED);
    quota_count_time(&quota, true, now += HOUR);
    ck_assert_int_eq(quota_deadline(&quota, conf->global), now + 5 * SECOND);
    ck_assert(quota_reached(&quota, conf->global, now + 5 * SECOND - 1) == QUOTA_LEFT);
    ck_assert(quota_reached(&quota, conf->global, now + 5 * SECOND) == QUOTA_DURATION);
}

TEST(a_page_that_fails_is_given_back)
{
    configure("max-pages = 2\n[host a.test]\nmax-pages = 1\n[host www.a.test]\ndelay = 1\n");
    const struct options *www = conf_for_host(conf, STR("www.a.test"));
    struct quota quota = {0};
    struct page_count own = {0};
    ck_assert(quota_follow_settings(&quota, conf) && !quota_follow_settings(&quota, conf));
    quota_begin_run(&quota, 1, 0, 0, now);
    struct section_quota *section = quota_of_section(&quota, conf_for_host(conf, STR("a.test")));
    ck_assert(section == quota_of_section(&quota, www) && !quota_of_section(&quota, conf->global));

    quota_take_page(&quota, www, &own);
    ck_assert(quota_reached(&quota, conf->global, now) == QUOTA_PAGES && section->used.in_flight == 1);
    quota_end_page(&quota, www, &own, false);
    ck_assert(quota_reached(&quota, conf->global, now) == QUOTA_LEFT && !section->used.pages && !own.pages);
    quota_free(&quota);
}
