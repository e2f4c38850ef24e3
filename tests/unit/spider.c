/* The spider's table of origins and its jobs, on a real store and ring, with no event loop and no network. */
#include "spiderd/spider.h"

#include "spiderd/fetch/events.h"
#include "spiderd/fetch/fetch.h"
#include "spiderd/jobs/outcome.h"
#include "spiderd/origin_cache.h"
#include "spiderd/publish.h"
#include "spiderd/queue_watch.h"
#include "store/settings.h"
#include "tests/support/test.h"

static struct crawl crawl;
static struct spider spider;
static struct txn txn;

static void begin_writing(void)
{
    spider_end_txn(&spider);
    store_write(crawl.store, &txn);
}

/* As after `add` or `set`. */
static void commit(void)
{
    txn.totals.generation++;
    store_end(&txn);
    crawl_refresh(&crawl, spider_txn(&spider));
    spider.generation = crawl.generation;
    queue_watch_expect_changes(spider.queue_watch);
}

static void start(const char *const *words)
{
    struct settings settings = {0};
    struct buf encoded = {0};
    struct error error;
    for (; *words; words++)
        ck_assert_msg(settings_set_word(&settings, *words, &error), "%s", error.text);
    settings_encode(&settings, &encoded);
    settings_free(&settings);
    crawl_open(&crawl, scratch_path("crawl"), STORE_CREATE);
    spider = (struct spider){.crawl = &crawl, .events = events_new()};
    spider.ring = segment_join(crawl.directory, (struct ring_shape){8, 4096, 8}, false, &error);
    ck_assert_msg(spider.ring && workers_join(spider.ring, RING_SPIDER, &error), "%s", error.text);
    spider.fetch = fetch_new(spider.events, 1);
    spider.publish = publish_new(&spider);
    spider.queue_watch = queue_watch_new(&spider);
    scheduler_init(&spider.scheduler, &crawl.conf);
    begin_writing();
    settings_put_stored(&txn, scratch_take(&encoded));
    txn.totals.run = 1;
    commit();
    queue_watch_begin_run(spider.queue_watch);
}

#define START(...) start((const char *const[]){"scope=any", "robots=ignore", __VA_ARGS__, NULL})

static struct url url_at(int host)
{
    struct url url;
    url_split(str_of(scratch_printf("http://h%d.example.com/", host)), &url);
    return url;
}

/* Lets the spider take up all the origins that it has room for. */
static void watch(void)
{
    do {
        spider.again = false;
        queue_watch_run(spider.queue_watch);
    } while (spider.again);
}

/* Host N becomes origin N. */
static void link_to_hosts(int count)
{
    begin_writing();
    for (int host = 1; host <= count; host++) {
        struct url url = url_at(host);
        frontier_add(&txn, &crawl.rules, &url, &(struct route){.depth = 1, .step = ROUTE_LINK});
    }
    commit();
    watch();
}

static struct job *take_job(uint32_t id)
{
    struct origin *origin = origin_cache_find(&spider, id);
    struct url_entry entry;
    ck_assert(origin && queue_cursor_take(spider_txn(&spider), id, &origin_cached(origin)->cursor, &entry));
    return job_start_entry(origin, &page_job, &entry);
}

enum { LEFT_OUT = BACKLOG_GROUP_SIZE + 1 };

TEST(an_origin_that_has_had_its_stay_makes_way_and_comes_back)
{
    START("delay=0");
    link_to_hosts(LEFT_OUT);
    struct job *job = take_job(1);
    working_set_note_request(job->origin, clock_now());
    ck_assert(origin_cache_place(job->origin, job, NULL));
    working_set_leave(job->origin);
    ck_assert(!origin_cache_find(&spider, LEFT_OUT) && !origin_cache_place(job->origin, job, NULL));
    watch();
    ck_assert(origin_cache_find(&spider, LEFT_OUT) && !origin_cache_find(&spider, 1));

    origin_cache_note_idle(origin_cache_find(&spider, 2));
    watch();
    ASSERT_STR(take_job(1)->url.text, url_at(1).text.ptr);
}

TEST(but_not_while_one_of_its_urls_is_in_the_ring)
{
    START("delay=0");
    link_to_hosts(LEFT_OUT);
    struct url url;
    url_split(STR("http://h1.example.com/next"), &url);
    begin_writing();
    frontier_add(&txn, &crawl.rules, &url, &(struct route){.depth = 1, .step = ROUTE_LINK});
    commit();
    job_free(take_job(1));
    struct job *job = take_job(1);
    working_set_note_request(job->origin, clock_now());
    working_set_leave(job->origin);
    ck_assert(origin_cache_place(job->origin, job, NULL));
}

TEST(a_new_seed_is_taken_out_of_the_backlog)
{
    START("delay=0");
    link_to_hosts(LEFT_OUT);
    ck_assert(!origin_cache_find(&spider, LEFT_OUT));
    struct url seed = url_at(LEFT_OUT);
    begin_writing();
    frontier_add_seed(&txn, &crawl.rules, &seed);
    commit();
    watch();
    struct origin *origin = origin_cache_find(&spider, LEFT_OUT);
    ck_assert(origin && scheduler_next(&spider.scheduler, clock_now()) == origin);
}

static bool may_begin(struct origin *origin)
{
    return scheduler_may_begin(&spider.scheduler, origin, NULL, clock_now());
}

/* In the first row, the rest is from an earlier run. */
TEST_ROWS(a_rest_goes_on_when_its_origin_comes_back_into_memory, 2)
{
    START("delay=1h");
    struct origin_entry entry = {1, .name = STR("http://example.com")};
    entry.row = (struct origin_row){
        .rest = HOUR, .rest_since = clock_wall(), .rest_fetch = (uint64_t)_i << REPORT_RUN_SHIFT};
    ck_assert_int_eq(may_begin(origin_cache_add(&spider, &entry)), !_i);
}

TEST(a_rest_goes_on_after_a_request_that_was_redirected_to_its_host)
{
    START("delay=1h", "per-host=1");
    struct origin *origin = origin_cache_add_temporary(&spider, STR("http://example.com"));
    struct flight flight;
    scheduler_begin(&spider.scheduler, &flight, origin, NULL, clock_now());
    scheduler_end(&spider.scheduler, &flight, clock_now());
    origin_cache_note_idle(origin);
    struct origin *next = origin_cache_add_temporary(&spider, STR("http://example.com"));
    ck_assert(!may_begin(next));

    origin_cache_note_idle(next);
    ck_assert_ptr_eq(scheduler_next(&spider.scheduler, clock_now() + HOUR), origin);
    origin_cache_note_idle(origin);
    ck_assert_uint_eq(spider.scheduler.origins.hostnames.count, 0);
}

static const struct {
    const char *method;
    struct fetch_error error;
    bool is_sent_again;
} mishaps[] = {
    {NULL, {FETCH_DISCONNECT, REASON_CONNECT, true, true, .connected = true}, true},
    {"POST", {FETCH_DISCONNECT, REASON_CONNECT, true, true, .connected = true}, false},
    {"POST", {FETCH_DISCONNECT, REASON_CONNECT, true, true, .connected = false}, true},
    {NULL, {FETCH_CANCELLED, .connected = true}, true},
    {"POST", {FETCH_CANCELLED, .connected = true}, false},
    {"POST", {FETCH_CANCELLED, .connected = false}, true},
};

TEST_ROWS(neither_an_outage_nor_a_pause_repeats_a_post, COUNT_OF(mishaps))
{
    START("delay=0");
    link_to_hosts(1);
    struct job *job = take_job(1);
    struct origin *origin = job->origin;
    struct request request;
    struct flight flight;
    job->method = mishaps[_i].method;
    pending_release(&job->pending);
    request_build(&request, job, &(struct fetch_endpoint){.proxy = "http://proxy.test"});
    scheduler_begin(&spider.scheduler, &flight, origin, NULL, clock_now());
    origin->health.is_suspect = true;
    outcome_of_response(job, &flight, &request, &(struct fetch_response){.error = mishaps[_i].error});
    ck_assert_int_eq(origin->pending_count, mishaps[_i].is_sent_again);
    request_free(&request);
}

TEST(an_anonymous_request_shows_no_client_certificate)
{
    struct request request = {.fetch.tls = {.certificate = "me.pem", .private_key = "me.key"}};
    request_make_anonymous(&request);
    ck_assert(!request.fetch.tls.certificate && !request.fetch.tls.private_key);
}
