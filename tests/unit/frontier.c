/* What the frontier makes of several routes and spellings, and what a growing scope costs, under the real
 * rules. */
#include <stdio.h>

#include "frontier/rescan.h"
#include "frontier/settle.h"
#include "proc/crawl.h"
#include "store/settings.h"
#include "tests/support/test.h"

static struct crawl crawl;
static struct txn txn;

static struct url url_of(const char *path)
{
    struct url url;
    url_split(str_of(scratch_printf("http://example.com%s", path)), &url);
    return url;
}

static void begin(void)
{
    crawl_open(&crawl, scratch_path("crawl"), STORE_CREATE);
    store_write(crawl.store, &txn);
    struct url seed = url_of("/in/");
    frontier_add_seed(&txn, &crawl.rules, &seed);
}

static struct url_entry entry_of(const char *path)
{
    struct url url = url_of(path);
    struct url_entry entry;
    ck_assert(urls_find(&txn, &url, &entry));
    return entry;
}

/* Returns whether it was news. */
static bool add(const char *path, struct route route)
{
    struct url url = url_of(path);
    bool is_new = frontier_judge(&txn, &crawl.rules, &(struct found_url){url, .route = route});
    frontier_add(&txn, &crawl.rules, &url, &route);
    return is_new;
}

static const struct route by_link = {.depth = 1, .step = ROUTE_LINK};
static const struct route by_image = {.step = ROUTE_EMBED, .embeds = 1, .flags = ROUTE_ASSET};

TEST_ROWS(a_link_makes_a_page_of_an_asset_in_either_order_and_even_if_refused, 4)
{
    const char *path = _i / 2 ? "/in/a" : "/out/a";
    begin();
    add(path, _i % 2 ? by_link : by_image);
    ck_assert(add(path, _i % 2 ? by_image : by_link));
    struct url_row row = entry_of(path).row;
    ck_assert(row.state == URL_QUEUED && row.route.depth == 0 && !(row.route.flags & ROUTE_ASSET));
}

static void refuse(uint64_t url, uint64_t fetch)
{
    struct report report = {.id = fetch, .url = url, .kind = REPORT_FINAL, .reason = REASON_ROBOTS};
    settle_noted(&txn, &crawl.rules, &report, &(struct note){.id = fetch});
}

TEST_ROWS(a_bare_spelling_gets_one_turn_whether_it_comes_before_the_skip_or_after, 2)
{
    begin();
    add("/in/a?f=1&PHPSESSID=1", by_link);
    uint64_t id = entry_of("/in/a?f=1").id;
    if (_i)
        refuse(id, 1);
    ck_assert(!add("/in/a?f=1&PHPSESSID=2", by_link));
    ck_assert(add("/in/a?f=1", by_link));
    refuse(id, 1);
    refuse(id, 1);
    struct url_entry entry = entry_of("/in/a?f=1");
    ASSERT_STR(entry.url.text, "http://example.com/in/a?f=1");
    ck_assert_int_eq(entry.row.state, URL_QUEUED);

    refuse(id, 2);
    ck_assert(!add("/in/a?f=1", by_link) && !add("/in/%61?f=1", by_link));
    ck_assert_int_eq(entry_of("/in/a?f=1").row.state, URL_SKIPPED);
}

static bool widen(const char *path)
{
    struct url url = url_of(path);
    return frontier_widen(&txn, &crawl.rules, &url, false);
}

TEST(a_folder_within_the_scope_is_no_growth)
{
    begin();
    add("/out/a", by_link);
    ck_assert(!widen("/in/deeper/"));
    ck_assert(widen("/out/"));
    ck_assert(entry_of("/out/a").row.state == URL_QUEUED && !txn.totals.rescan_from);
}

TEST(many_new_folders_on_a_host_are_left_to_one_rescan)
{
    enum { FOLDERS = 1500 };
    begin();
    for (int i = 0; i < FOLDERS; i++)
        add(scratch_printf("/%d/a", i), by_link);
    for (int i = 0; i < FOLDERS; i++)
        widen(scratch_printf("/%d/", i));
    ck_assert_uint_gt(txn.totals.states[URL_SKIPPED], FOLDERS - 50);
    rescan_run(&txn, &crawl.rules);
    ck_assert_uint_eq(txn.totals.states[URL_SKIPPED], 0);
}

TEST(the_first_sweep_of_a_huge_host_is_cut_short_and_left_to_a_rescan)
{
    enum { URLS = 25000 };
    begin();
    for (int i = 0; i < URLS; i++) {
        char text[64];
        struct url url;
        snprintf(text, sizeof text, "http://example.com/out/%d", i);
        url_split(str_of(text), &url);
        frontier_add(&txn, &crawl.rules, &url, &by_link);
    }
    widen("/out/");
    ck_assert(txn.totals.states[URL_SKIPPED] >= 5000 && txn.totals.rescan_from);
    rescan_run(&txn, &crawl.rules);
    ck_assert_uint_eq(txn.totals.states[URL_SKIPPED], 0);
}

/* As `ringcrawl set` would, from another process. */
static void store_setting(const char *word)
{
    struct settings settings = {0};
    struct buf bytes = {0};
    struct error error;
    ck_assert(settings_set_word(&settings, word, &error));
    settings_encode(&settings, &bytes);
    settings_put_stored(&txn, buf_str(&bytes));
    txn.totals.generation++;
    buf_free(&bytes);
    settings_free(&settings);
}

TEST_ROWS(a_verdict_from_before_the_lock_holds_unless_the_scope_or_the_settings_have_moved, 3)
{
    begin();
    struct found_url link = {url_of("/out/a"), .route = by_link};
    ck_assert(frontier_judge(&txn, &crawl.rules, &link) && link.verdict.reason == REASON_SCOPE);
    link.verdict.reason = REASON_TRAP; /* no rule says so, which shows whether they are asked again */
    if (_i == 1)
        widen("/out/");
    if (_i == 2)
        store_setting("scope=host");
    rules_renew(&crawl.rules, &txn);
    frontier_offer(&txn, &crawl.rules, &link, (struct redirect_times){0});
    ck_assert_int_eq(entry_of("/out/a").row.reason, _i ? REASON_NONE : REASON_TRAP);
}

TEST(settings_are_never_reloaded_under_the_write_lock)
{
    begin();
    store_setting("max-depth=7");
    ck_assert(!crawl_refresh(&crawl, &txn) && crawl.conf->global->max_depth != 7);
    rules_renew(&crawl.rules, &txn);
    ck_assert_int_eq(crawl.conf->global->max_depth, 7);
}
