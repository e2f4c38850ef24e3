/* The frontier, the marks and the reviews, on a real store and under rules that a test can change. */
#include <sys/wait.h>
#include <unistd.h>

#include "archive/reader.h"
#include "frontier/frontier.h"
#include "frontier/rescan.h"
#include "frontier/settle.h"
#include "store/engine/env.h"
#include "store/queue.h"
#include "tests/support/test.h"

static struct store *store;
static struct txn txn;
static struct options options = {.scope = SCOPE_ANY, .max_depth = 100, .robots = ROBOTS_IGNORE};
static const struct conf conf = {&options, &options, .section_count = 1};
static struct scope scope;

static void keep_settings(void *context, struct txn *in)
{
    (void)context, (void)in;
}

static const struct frontier_rules rules = {&scope, keep_settings, NULL};

static void open_store(void)
{
    struct error error;
    scope_use(&scope, &conf);
    store = store_open(scratch_path(""), STORE_CREATE, &error);
    ck_assert_msg(store != NULL, "%s", error.text);
}

static void begin(void)
{
    open_store();
    store_write(store, &txn);
}

static struct url url_of(const char *path)
{
    struct url url;
    url_split(str_of(scratch_printf("http://example.com%s", path)), &url);
    return url;
}

static struct url_entry entry_of(const char *path)
{
    struct url url = url_of(path);
    struct url_entry entry;
    if (!urls_find(&txn, &url, &entry))
        ck_abort_msg("%s is unknown", path);
    return entry;
}

static struct url_row link_at(const char *path, uint32_t depth)
{
    struct url url = url_of(path);
    frontier_add(&txn, &rules, &url, &(struct route){.depth = depth, .step = ROUTE_LINK});
    return entry_of(path).row;
}

static struct report report_on(const char *path, uint64_t id, enum report_kind kind)
{
    struct url_entry entry = entry_of(path);
    return (struct report){.id = id, .url = entry.id, .seq = entry.row.seq, .kind = (uint8_t)kind};
}

static void write_part(const struct report *report, struct str body)
{
    struct page page = {.row = {.body_of = report->id,
                                .size = body.len,
                                .digest = hash_128(body, 0),
                                .status = 200,
                                .pass = txn.totals.pass},
                        .url = STR("http://a.test/")};
    pages_put_piece(&txn, report->id, 0, body);
    settle_written(&txn, report, &page);
}

static void parse_part(const struct report *report)
{
    struct url_entry entry;
    urls_need(&txn, report->url, &entry);
    settle_parsed(&txn, report,
                  &(struct reading){.route_version = entry.row.route_version, .flags = URL_HAS_LINKS});
}

static void fetch(const char *path, uint64_t id, struct str body)
{
    struct report report = report_on(path, id, REPORT_PAGE);
    write_part(&report, body);
    parse_part(&report);
}

static void fail_with(const char *path, uint64_t id, enum reason reason, uint8_t flags)
{
    struct report report = report_on(path, id, REPORT_FINAL);
    report.reason = (uint8_t)reason;
    report.flags = flags;
    settle_noted(&txn, &rules, &report, &(struct note){.id = id});
}

static struct str body_of(uint64_t page)
{
    struct reader reader = {0};
    ck_assert(reader_open_fetch(&reader, NULL, &txn, page, READER_BODY));
    struct str copy = scratch_copy(reader.raw);
    reader_free(&reader);
    return copy;
}

TEST(url_is_queued_once_by_the_shortest_route)
{
    begin();
    uint64_t seq = link_at("/a", 3).seq;
    ck_assert_uint_eq(link_at("/a", 5).route.depth, 3);
    ck_assert_uint_eq(link_at("/%61", 2).route.depth, 2);
    ck_assert_uint_eq(entry_of("/a").row.seq, seq);
    ck_assert(queue_length(&txn) == 1 && txn.totals.due == 1 && txn.totals.last_url == 1);
}

TEST(skipped_url_is_revived_by_a_shorter_route_or_by_a_rescan)
{
    begin();
    options.max_depth = 2;
    ck_assert_int_eq(link_at("/a", 4).reason, REASON_DEPTH);
    ck_assert_int_eq(link_at("/b", 9).reason, REASON_DEPTH);
    ck_assert_int_eq(link_at("/b", 3).state, URL_SKIPPED);
    ck_assert_int_eq(link_at("/c", 9).state, URL_SKIPPED);
    ck_assert_int_eq(link_at("/a", 2).state, URL_QUEUED);

    options.max_depth = 3;
    rescan_ask(&txn, REASON_BIT(REASON_DEPTH));
    rescan_run(&txn, &rules);
    ck_assert(entry_of("/b").row.state == URL_QUEUED && entry_of("/c").row.state == URL_SKIPPED);
    ck_assert(queue_length(&txn) == 2 && txn.totals.reasons[REASON_DEPTH] == 1);
}

TEST(shorter_route_to_a_stored_page_asks_for_a_reparse_and_no_fetch)
{
    begin();
    link_at("/a", 5);
    fetch("/a", 1, STR("body"));
    ck_assert_int_eq(link_at("/a", 5).due, DUE_NOTHING);
    ck_assert_int_eq(link_at("/a", 4).due, DUE_REPARSE);
    ck_assert(txn.totals.due == 0 && !frontier_finish(&txn, LIMIT_NONE));

    struct report reparse = report_on("/a", 2, REPORT_REPARSE);
    parse_part(&reparse);
    ck_assert(frontier_finish(&txn, LIMIT_NONE));
    link_at("/a", 3);
    parse_part(&reparse); /* again, after a death; it is not the reparse that is now due */
    ck_assert(entry_of("/a").row.due == DUE_REPARSE && !txn.totals.finished);
}

TEST(route_that_shortens_between_the_parts_is_not_lost)
{
    begin();
    link_at("/a", 5);
    struct report report = report_on("/a", 1, REPORT_PAGE);
    parse_part(&report);
    link_at("/a", 1);
    write_part(&report, STR("body"));
    ck_assert_int_eq(entry_of("/a").row.due, DUE_REPARSE);
}

/* The bits of each number are an order of five deliveries: a one is the writer's, and a zero the parser's. */
TEST(parts_count_once_in_every_order_and_however_often_they_come)
{
    begin();
    for (unsigned order = 1; order < 31; order++) {
        const char *path = scratch_printf("/%u", order);
        link_at(path, 1);
        struct report report = report_on(path, order, REPORT_PAGE);
        for (unsigned step = 0, parts = 0; step < 5; step++) {
            enum part part = order >> step & 1 ? PART_WRITTEN : PART_PARSED;
            if (part == PART_WRITTEN)
                write_part(&report, STR("body"));
            else
                parse_part(&report);
            parts |= part;
            bool settled = parts == (PART_WRITTEN | PART_PARSED);
            ck_assert_int_eq(entry_of(path).row.state, settled ? URL_FETCHED : URL_QUEUED);
            ck_assert(queue_length(&txn) == !settled && table_count(&txn, TABLE_UNSETTLED) == !settled);
            ck_assert_uint_eq(txn.totals.responses, order - !settled);
            ck_assert_uint_eq(txn.totals.pages, order - !settled);
            ck_assert_uint_eq(txn.totals.bytes, (order - !settled) * strlen("body"));
        }
    }
}

TEST(parts_of_two_fetches_never_add_up)
{
    begin();
    link_at("/a", 1);
    struct report first = report_on("/a", 1, REPORT_PAGE), second = report_on("/a", 2, REPORT_PAGE);
    parse_part(&first);
    write_part(&second, STR("second"));
    ck_assert(entry_of("/a").row.state == URL_QUEUED && txn.totals.responses == 0);
    parse_part(&second);
    ASSERT_STR(body_of(entry_of("/a").row.page), "second");
    settle_recover(&txn);
    ck_assert(txn.totals.responses == 1 && table_count(&txn, TABLE_UNSETTLED) == 0);
}

TEST(late_report_of_an_earlier_attempt_changes_nothing)
{
    begin();
    link_at("/a", 1);
    struct report retry = report_on("/a", 1, REPORT_RETRY);
    retry.attempts = 1;
    fetch("/a", 3, STR("body"));
    struct url_row before = entry_of("/a").row;
    settle_noted(&txn, &rules, &retry, &(struct note){.id = 1});
    fail_with("/a", 2, REASON_TIMEOUT, REPORT_TRANSIENT);
    struct url_row after = entry_of("/a").row;
    ck_assert_mem_eq(&before, &after, sizeof before);
}

TEST(recovery_reparses_what_was_written_and_drops_anything_less)
{
    const char *const paths[] = {"/written", "/parsed", "/begun", "/crashed"};
    struct report reports[COUNT_OF(paths)];
    begin();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        link_at(paths[i], 1);
        reports[i] = report_on(paths[i], i + 1, REPORT_PAGE);
    }
    write_part(&reports[0], STR("body"));
    parse_part(&reports[1]);
    ck_assert(settle_begin_body(&txn, &reports[2]) && !settle_begin_body(&txn, &reports[0]));
    pages_put_piece(&txn, reports[2].id, 0, STR("an orphan"));
    pages_put_piece(&txn, reports[2].id, 1, STR("and another"));
    settle_crashed(&txn, &reports[3], PART_WRITTEN, &(struct note){.id = reports[3].id});

    for (int starts = 0; starts < 2; starts++) {
        settle_recover(&txn);
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            ck_assert_int_eq(entry_of(paths[i]).row.due, i ? DUE_FETCH : DUE_REPARSE);
        ck_assert(table_count(&txn, TABLE_UNSETTLED) == 0 && table_count(&txn, TABLE_BODIES) == 1);
        ck_assert_uint_eq(txn.totals.responses, 1);
    }
}

TEST_ROWS(crash_takes_the_place_of_one_part, 2)
{
    begin();
    link_at("/a", 1);
    struct report report = report_on("/a", 1, REPORT_PAGE);
    pages_put_piece(&txn, 1, 0, STR("body"));
    settle_crashed(&txn, &report, _i ? PART_WRITTEN : PART_PARSED, &(struct note){.id = 1});
    ck_assert_uint_eq(queue_length(&txn), 1);
    if (_i)
        parse_part(&report);
    else
        write_part(&report, STR("body"));
    ck_assert(entry_of("/a").row.reason == REASON_CRASH && queue_length(&txn) == 0);
    ck_assert_uint_eq(table_count(&txn, TABLE_BODIES), !_i);
}

TEST(next_run_tries_only_the_transients)
{
    begin();
    link_at("/passing", 1);
    link_at("/lasting", 1);
    fail_with("/passing", 1, REASON_CONNECT, REPORT_TRANSIENT);
    fail_with("/lasting", 2, REASON_TLS, 0);
    ck_assert(frontier_finish(&txn, LIMIT_NONE));
    rescan_transients(&txn);
    ck_assert(entry_of("/passing").row.state == URL_QUEUED && entry_of("/lasting").row.state == URL_FAILED);
    ck_assert(!txn.totals.finished && table_count(&txn, TABLE_TRANSIENT) == 0);
}

TEST(new_pass_outlasts_a_kill_and_keeps_the_earlier_version)
{
    begin();
    link_at("/a", 1);
    fetch("/a", 1, STR("old"));
    rescan_new_pass(&txn);
    rescan_whole_pass(&txn);
    store_end(&txn);
    store_close(store);

    begin();
    ck_assert(queue_length(&txn) == 0 && !frontier_finish(&txn, LIMIT_NONE));
    rescan_run(&txn, &rules);
    ck_assert(entry_of("/a").row.due == DUE_FETCH && entry_of("/a").row.state == URL_FETCHED);
    fetch("/a", 2, STR("new"));
    struct page page;
    pages_need(&txn, entry_of("/a").row.page, &page);
    ASSERT_STR(body_of(page.row.previous), "old");
    ASSERT_STR(body_of(page.id), "new");
    ck_assert(txn.totals.pages == 1 && txn.totals.responses == 2 && frontier_finish(&txn, LIMIT_NONE));
}

TEST_ROWS(newer_format_is_refused_and_left_untouched, 3)
{
    begin();
    TABLE_PUT(&txn, TABLE_META, key_of_name("format"), VALUE_OF((uint32_t){STORE_FORMAT + 1}));
    store_end(&txn);
    store_close(store);
    store = NULL;
    struct str before = scratch_read(scratch_path("data.mdb"));
    struct error error;
    ck_assert_ptr_null(store_open(scratch_path(""), (enum store_mode)_i, &error));
    ASSERT_CONTAINS(str_of(error.text), "use a newer ringcrawl");
    ck_assert(str_equal(scratch_read(scratch_path("data.mdb")), before));
}

static void in_another_process(void (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        begin();
        work();
        _exit(0);
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
}

static void store_a_megabyte(void)
{
    link_at("/large", 1);
    fetch("/large", 1, (struct str){scratch_alloc(MIB), MIB});
    store_end(&txn);
}

/* Our own map is shrunk, since outgrowing the usual one would take a gigabyte. */
TEST_ROWS(growth_by_another_process_is_followed, 2)
{
    open_store();
    ck_assert_int_eq(mdb_env_set_mapsize(store->env, 256 * (size_t)KIB), 0);
    in_another_process(store_a_megabyte);
    (_i ? store_write : store_read)(store, &txn);
    ck_assert_uint_eq(body_of(entry_of("/large").row.page).len, MIB);
}

static void leave_in_the_middle(void)
{
    link_at("/never", 1);
}

TEST(death_with_the_write_lock_frees_it_and_stores_nothing)
{
    open_store();
    in_another_process(leave_in_the_middle);
    store_write(store, &txn);
    ck_assert_uint_eq(txn.totals.last_url, 0);
    link_at("/a", 1);
    store_end(&txn);
    ck_assert_uint_eq(store_totals(store).due, 1);
}

static void count_changed(void *count, uint32_t host)
{
    *(int *)count += host == 1;
}

TEST(news_names_the_hosts_that_a_commit_gave_work_to)
{
    begin();
    link_at("/a", 1);
    link_at("/b", 1);
    store_renew(&txn);
    link_at("/a", 1);
    store_renew(&txn);
    uint64_t seen = 0, seq = 0, url;
    int count = 0;
    ck_assert(queue_read_changelog(&txn, &seen, count_changed, &count) && seen == txn.totals.last_change &&
              count == 1);
    ck_assert(queue_next(&txn, 1, &seq, &url) && url == entry_of("/a").id);
    ck_assert(queue_next(&txn, 1, &seq, &url) && url == entry_of("/b").id);
    ck_assert(!queue_next(&txn, 1, &seq, &url));
}

static void redirect_at(const char *from, const char *to, int64_t time, bool has_cookies)
{
    struct url url = url_of(to);
    struct route route = {entry_of(from).id, 1, ROUTE_REDIRECT, .flags = has_cookies ? ROUTE_COOKIE_SET : 0};
    frontier_offer(&txn, &rules, &(struct found_url){url, .route = route},
                   (struct redirect_times){2 * time, 2 * time + 1});
}

/* /a and /b are sent to /set, which sends all to /a. /c is asked for when the cookie is there. */
TEST_ROWS(a_gate_opens_alike_in_any_order_of_commits, 4 * 3 * 2)
{
    static const struct {
        const char *from, *to;
        bool has_cookies, comes_back;
    } hops[] = {{"/a", "/set", false, true},
                {"/b", "/set", false, true},
                {"/set", "/a", true, false},
                {"/c", "/set", true, false}};
    size_t order[] = {0, 1, 2, 3};
    begin();
    for (size_t i = 0; i < COUNT_OF(hops); i++)
        link_at(hops[i].from, 1);
    for (size_t left = COUNT_OF(order), choice = (size_t)_i; left; choice /= left--) {
        size_t i = order[choice % left];
        order[choice % left] = order[left - 1];
        redirect_at(hops[i].from, hops[i].to, (int64_t)i, hops[i].has_cookies);
    }
    for (size_t i = 0; i < COUNT_OF(hops); i++)
        ck_assert_int_eq(entry_of(hops[i].from).row.comebacks, hops[i].comes_back);
}

TEST(a_gate_whose_cookie_a_kill_took_recalls_its_pages_again)
{
    begin();
    link_at("/a", 1);
    link_at("/b", 1);
    redirect_at("/a", "/set", 1, false);
    redirect_at("/set", "/a", 2, true);
    redirect_at("/b", "/set", 3, false);
    ck_assert_int_eq(entry_of("/b").row.comebacks, 0);
    redirect_at("/set", "/a", 4, true);
    ck_assert_int_eq(entry_of("/b").row.comebacks, 1);
}
