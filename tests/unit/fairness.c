/* Whole crawls of thousands of origins, simulated on a fake clock: who is asked when, and on what connection.
 */
#include "spiderd/sched/scheduler.h"

#include "tests/support/test.h"

enum { CONNECTIONS = 256, KEPT = 1152, MOST_SERVERS = 3000, ENDLESS = 1 << 30 };
#define TIMEOUT (30 * SECOND)

struct server {
    struct origin origin;
    struct address address;
    int left; /* requests */
    int64_t latency, first_asked, finished;
    struct list in_pool; /* its connection; those that were used longest ago come first */
};

struct transfer {
    struct flight flight;
    struct timer end;
    bool is_dropped;
};

static struct conf *conf;
static struct scheduler scheduler;
static struct server servers[MOST_SERVERS];
static struct timers ends;
static struct list pool;
static int server_count, in_flight, pooled, handshakes, drops;
static const int64_t began = HOUR;
static int64_t now = HOUR;

static void start(const char *delay)
{
    struct settings settings = {0};
    struct error error;
    ck_assert(settings_set(&settings, OPTION_delay, delay, &error) && (conf = conf_new(&settings, &error)));
    settings_free(&settings);
    scheduler_init(&scheduler, &conf);
    scheduler_set_capacity(&scheduler, CONNECTIONS, KEPT);
    list_init(&pool);
}

/* Each has an address of its own. Returns the first. */
static struct server *add(int count, int requests, int64_t latency)
{
    for (int i = server_count; i < server_count + count; i++) {
        servers[i] = (struct server){.left = requests, .latency = latency};
        servers[i].origin.is_multiplexed = true;
        list_init(&servers[i].in_pool);
        ck_assert(address_parse(str_of(scratch_printf("10.0.%d.%d", i / 256, i % 256)), &servers[i].address));
        origin_add(&scheduler.origins, &servers[i].origin, scratch_printf("https://h%d.test", i));
    }
    server_count += count;
    return &servers[server_count - count];
}

static void use_connection(struct server *server)
{
    bool is_new = list_is_empty(&server->in_pool);
    handshakes += is_new;
    list_append(&pool, &server->in_pool);
    if (is_new && pooled == KEPT)
        list_remove(pool.next);
    else
        pooled += is_new;
}

static void begin(struct server *server)
{
    struct transfer *transfer = scratch_alloc(sizeof *transfer);
    scheduler_begin(&scheduler, &transfer->flight, &server->origin, &server->address, now);
    timers_set(&ends, &transfer->end, now + server->latency);
    use_connection(server);
    server->first_asked = server->first_asked ? server->first_asked : now;
    server->left--;
    in_flight++;
}

static void drop(struct share_use *use)
{
    struct transfer *transfer = CONTAINER_OF(use, struct transfer, flight.use);
    transfer->is_dropped = true;
    timers_set(&ends, &transfer->end, now);
    drops++;
}

static void end(struct transfer *transfer)
{
    struct server *server = CONTAINER_OF(transfer->flight.use.origin, struct server, origin);
    timers_cancel(&ends, &transfer->end);
    if (transfer->is_dropped)
        scheduler_cancel(&scheduler, &transfer->flight, now);
    else
        scheduler_end(&scheduler, &transfer->flight, now);
    server->left += transfer->is_dropped;
    server->finished = server->left ? 0 : now;
    in_flight--;
}

static void run_for(int64_t duration)
{
    for (int64_t until = now + duration; now < until;) {
        while (ends.count && timers_first(&ends)->when <= now)
            end(CONTAINER_OF(timers_first(&ends), struct transfer, end));
        scheduler_advance(&scheduler, now);
        for (struct origin *origin; in_flight < CONNECTIONS && (origin = scheduler_next(&scheduler, now));) {
            struct server *server = CONTAINER_OF(origin, struct server, origin);
            if (!server->left)
                pending_wait(origin);
            else if (scheduler_may_begin(&scheduler, origin, &server->address, now))
                begin(server);
        }
        scheduler_relieve(&scheduler, now, drop);
        now = MIN(MIN(until, scheduler_deadline(&scheduler)), ends.count ? timers_first(&ends)->when : until);
    }
}

static void assert_finished(const struct server *first, int count, int64_t within)
{
    for (int i = 0; i < count; i++)
        ck_assert_msg(first[i].finished && first[i].finished - began <= within, "server %d took %.1f s", i,
                      (double)(first[i].finished - began) / SECOND);
}

TEST(polite_origins_keep_their_connections)
{
    start("0.25");
    struct server *all = add(3000, 9, 20 * MILLISECOND);
    run_for(MINUTE);
    assert_finished(all, 3000, 15 * SECOND);
    ck_assert_int_eq(handshakes, 3000);
}

TEST(so_do_the_origins_of_one_address)
{
    start("0.25");
    struct server *all = add(3000, 9, 20 * MILLISECOND);
    for (int i = 0; i < 3000; i++)
        all[i].address = all[0].address;
    run_for(2 * MINUTE);
    assert_finished(all, 3000, 70 * SECOND); /* per-ip allows 400 requests a second */
    ck_assert_int_eq(handshakes, 3000);
}

TEST(long_rests_do_not_keep_other_origins_out)
{
    start("10");
    struct server *all = add(3000, 4, 20 * MILLISECOND);
    run_for(MINUTE);
    assert_finished(all, 3000, 11 * SECOND);
}

TEST(endless_origins_take_turns)
{
    start("0.25");
    struct server *all = add(2000, ENDLESS, 20 * MILLISECOND);
    run_for(16 * SECOND);
    for (int i = 0; i < 2000; i++)
        ck_assert_int_ge(ENDLESS - all[i].left, 2);
}

TEST(a_new_seed_goes_first)
{
    start("0.25");
    add(2000, ENDLESS, 20 * MILLISECOND);
    run_for(SECOND);
    struct server *seed = add(1, 1, 20 * MILLISECOND);
    origin_make_seed(&seed->origin);
    run_for(50 * MILLISECOND);
    ck_assert(seed->first_asked);
}

/* Alone, the good ones take 2 s. In the second row, they are found after the silent ones. */
TEST_ROWS(silent_origins_hardly_hold_up_good_ones, 2)
{
    start("0");
    struct server *silent = _i ? add(600, 1, TIMEOUT) : NULL, *good = add(20, 50, 80 * MILLISECOND);
    silent = _i ? silent : add(600, 1, TIMEOUT);
    run_for(5 * MINUTE);
    assert_finished(good, 20, (_i ? 9 : 3) * SECOND);
    assert_finished(silent, 600, 4 * TIMEOUT);
}

TEST(origins_that_turn_slow_make_way)
{
    start("0");
    struct server *tarpits = add(600, ENDLESS, 100 * MILLISECOND);
    run_for(6 * SECOND);
    for (int i = 0; i < 600; i++)
        tarpits[i].latency = TIMEOUT;
    run_for(SECOND);
    struct server *good = add(20, 50, 80 * MILLISECOND);
    run_for(MINUTE);
    assert_finished(good, 20, 30 * SECOND);
}

TEST(slow_origins_alone_use_every_connection)
{
    start("0");
    add(128, ENDLESS, 5 * SECOND);
    run_for(MINUTE + SECOND);
    ck_assert(in_flight == CONNECTIONS && !drops);
}

TEST(a_full_group_leaves_origins_in_the_backlog_in_order)
{
    struct backlog backlog;
    backlog_init(&backlog);
    struct backlog_group *flood = backlog_group(&backlog, STR("flood.test"));
    uint32_t id = 1;
    for (; !backlog_defer(&backlog, flood, id, false); id++)
        backlog_enter(flood);
    ck_assert_uint_eq(id, BACKLOG_GROUP_SIZE + 1);
    ck_assert(backlog_defer(&backlog, flood, 9000, false) && backlog_defer(&backlog, flood, id, false));
    ck_assert(!backlog_defer(&backlog, flood, 9001, true) && backlog_has(&backlog, 9000));
    ck_assert(!backlog_defer(&backlog, backlog_group(&backlog, STR("other.test")), 9002, false));
    ck_assert_ptr_null(backlog_next(&backlog, &id));

    for (int i = 0; i < 3; i++)
        backlog_leave(&backlog, flood);
    ck_assert(backlog_next(&backlog, &id) == flood && id == BACKLOG_GROUP_SIZE + 1);
    ck_assert(backlog_next(&backlog, &id) == flood && id == 9000 && !backlog_has(&backlog, 9000));
    ck_assert_ptr_null(backlog_next(&backlog, &id));
    backlog_free(&backlog);
}
