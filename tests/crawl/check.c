/* check - sound stores pass, and each kind of damage is found and named. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontier/settle.h"
#include "store/origins.h"
#include "store/queue.h"
#include "store/settings.h"
#include "store/table.h"
#include "store/tasks.h"
#include "tests/support/crawl.h"

/* What a test may damage: a page with two versions that share a body, and the seed. */
struct victim {
    struct txn txn;
    struct url_entry page, seed;
    struct page first, second;
    struct key piece;
};

static void put_url_row(struct victim *victim)
{
    table_patch(&victim->txn, TABLE_URLS, key_of_id(victim->page.id), VALUE_OF(victim->page.row));
}

static void lose_page(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_PAGES, key_of_id(victim->second.id));
}

static void lose_earlier_version(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_PAGES, key_of_id(victim->first.id));
}

static void loop_versions(struct victim *victim)
{
    victim->second.row.previous = victim->second.id;
    table_patch(&victim->txn, TABLE_PAGES, key_of_id(victim->second.id), VALUE_OF(victim->second.row));
}

static void forget_latest(struct victim *victim)
{
    victim->page.row.page = victim->page.row.latest = victim->first.id;
    put_url_row(victim);
}

static void lose_piece(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_BODIES, victim->piece);
}

static void garble_piece(struct victim *victim)
{
    TABLE_PUT(&victim->txn, TABLE_BODIES, victim->piece, STR("junk"));
}

static void alter_body(struct victim *victim)
{
    struct packer *packer = packer_new();
    struct buf packed = {0};
    packer_pack(packer, STR("the cage"), &packed);
    pages_put_piece(&victim->txn, victim->first.id, 0, scratch_take(&packed));
    packer_free(packer);
}

static void add_orphan_piece(struct victim *victim)
{
    pages_put_piece(&victim->txn, victim->second.id + 1000, 0, STR("x"));
}

static void add_surplus_piece(struct victim *victim)
{
    pages_put_piece(&victim->txn, victim->first.id, 1, STR("x"));
}

static void lose_url(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_URLS, key_of_id(victim->page.id));
}

static void garble_url(struct victim *victim)
{
    victim->page.row.state = 99;
    put_url_row(victim);
}

static void garble_cut_by(struct victim *victim)
{
    victim->page.row.flags |= URL_TRUNCATED;
    victim->page.row.cut_by = 0x23;
    put_url_row(victim);
}

static void garble_failed_by(struct victim *victim)
{
    victim->page.row.failed_by = URL_LIMIT_COUNT;
    put_url_row(victim);
}

static void miscount_tasks(struct victim *victim)
{
    victim->txn.totals.tasks[TASK_RENDER]++;
}

static void lose_index_entry(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_INDEX, urls_index_key(&victim->txn, &victim->page.url));
}

static void cross_index_entry(struct victim *victim)
{
    struct key key = urls_index_key(&victim->txn, &victim->page.url);
    TABLE_PUT(&victim->txn, TABLE_INDEX, key, VALUE_OF(victim->seed.id));
}

static void lose_queue_entry(struct victim *victim)
{
    urls_want_fetch(&victim->txn, &victim->page.row);
    urls_save(&victim->txn, &victim->page);
    queue_remove(&victim->txn, urls_place(&victim->page.row));
}

static void add_queue_entry(struct victim *victim)
{
    queue_add(&victim->txn, victim->page.row.origin, BAND_NORMAL, victim->page.id);
}

static void finish_early(struct victim *victim)
{
    urls_want_fetch(&victim->txn, &victim->page.row);
    urls_save(&victim->txn, &victim->page);
    victim->txn.totals.finished = true;
}

static void miscount_states(struct victim *victim)
{
    victim->txn.totals.states[URL_FETCHED]++;
}

static void miscount_responses(struct victim *victim)
{
    victim->txn.totals.responses--;
}

static void miscount_host(struct victim *victim)
{
    struct origin_entry host;
    origins_need(&victim->txn, victim->page.row.origin, &host);
    host.row.fetched++;
    origins_save(&victim->txn, &host);
}

static void lose_host(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_ORIGINS, key_of_id(victim->page.row.origin));
}

static void lose_origin(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_ORIGIN_INDEX, key_of_hash(url_origin(&victim->page.url)));
}

static void lose_seed(struct victim *victim)
{
    table_delete(&victim->txn, TABLE_SEEDS, key_of_id(victim->seed.id));
}

static void add_transient(struct victim *victim)
{
    TABLE_PUT(&victim->txn, TABLE_TRANSIENT, key_of_id(victim->page.id), STR(""));
}

static void add_false_unsettled(struct victim *victim)
{
    struct unsettled unsettled = {.url = victim->page.id, .parts = PART_WRITTEN};
    TABLE_PUT(&victim->txn, TABLE_UNSETTLED, key_of_id(victim->second.id + 1000), VALUE_OF(unsettled));
}

static void add_stray_note(struct victim *victim)
{
    notes_put(&victim->txn, 1000, &(struct note){.id = 1});
}

static void garble_settings(struct victim *victim)
{
    settings_put_stored(&victim->txn, STR("\xff\xff\xff"));
}

static const struct {
    void (*harm)(struct victim *victim);
    const char *fault;
} damages[] = {
    {lose_page, "/page: its page is missing"},
    {lose_earlier_version, "/page: the body that pass 2 shares is missing"},
    {loop_versions, "/page: the version before that of pass 2 is missing"},
    {forget_latest, "/page: nothing leads to its response of pass 2"},
    {lose_piece, "/page: its body of pass 1 is missing or cannot be unpacked"},
    {garble_piece, "/page: its body of pass 1 is missing or cannot be unpacked"},
    {alter_body, "/page: its body of pass 1 does not match its digest"},
    {add_orphan_piece, "bodies: a piece belongs to no page"},
    {add_surplus_piece, "bodies: a piece belongs to no page"},
    {lose_url, "index: an entry leads to no URL"},
    {garble_url, "urls: a URL's row makes no sense"},
    {garble_cut_by, "urls: a URL's row makes no sense"},
    {garble_failed_by, "urls: a URL's row makes no sense"},
    {miscount_tasks, "tasks: 1 are counted, but there are 0"},
    {lose_index_entry, "/page: the index does not lead to it"},
    {cross_index_entry, "/: the index takes it for another URL"},
    {lose_queue_entry, "/page: it is due, but not in the queue"},
    {add_queue_entry, "/page: it has a place in the queue that is not its own"},
    {finish_early, "the crawl is finished, but URLs are due"},
    {miscount_states, "URLs fetched: 4 are counted, but there are 3"},
    {miscount_responses, "responses: 5 are counted, but there are 6"},
    {miscount_host, ": its counts are not those of its URLs"},
    {lose_host, "/page: its host is missing"},
    {lose_origin, ": the index of hosts does not lead to it"},
    {lose_seed, "/: it is missing from the seeds"},
    {add_transient, "setbacks: an entry leads to no URL that is to be tried again"},
    {add_false_unsettled, "/page: the mark of its fetch does not say what is stored"},
    {add_stray_note, "notes: a note makes no sense, or belongs to no URL"},
    {garble_settings, "options: "},
};

static void find(struct txn *txn, const char *text, struct url_entry *entry)
{
    struct url url;
    ck_assert(url_split(str_of(text), &url) && urls_find(txn, &url, entry));
}

TEST_ROWS(names_the_damage, COUNT_OF(damages))
{
    struct site *site = SITE({"/", .body = "<a href=page>"}, {"/page", .body = "the page"});
    struct test_crawl *crawl = CRAWL("--no-sitemaps", site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "no faults in 3 URLs, 6 responses");

    struct error error;
    struct victim victim;
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    store_write(store, &victim.txn);
    find(&victim.txn, site_url(site, "/"), &victim.seed);
    find(&victim.txn, site_url(site, "/page"), &victim.page);
    pages_need(&victim.txn, victim.page.row.latest, &victim.second);
    pages_need(&victim.txn, victim.second.row.previous, &victim.first);
    victim.piece = key_of_id(victim.first.id);
    key_add(&victim.piece, 0, 4);
    damages[_i].harm(&victim);
    store_end(&victim.txn);
    store_close(store);

    struct run *check = COMMAND(crawl, EXIT_FAULTS, "check");
    ASSERT_CONTAINS(check->out, damages[_i].fault);
    bool is_of_body = strstr(damages[_i].fault, "its body of pass");
    ASSERT_CONTAINS(check->err, is_of_body ? "`ringcrawl recrawl" : "restore it from a copy");
}

static const struct {
    int from_percent;
    bool keeps_meta_pages;
    int filling; /* or -1 to cut the file there */
} wrecks[] = {
    {0, true, -1}, {50, true, -1}, {0, false, 'x'}, {0, true, 0}, {0, true, 0xff}, {30, true, 'x'},
};

TEST_ROWS(survives_a_wrecked_file, COUNT_OF(wrecks))
{
    struct site *site = site_start((struct site_plan){.pages = 200});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    int fd = open(scratch_printf("%s/data.mdb", crawl->dir), O_WRONLY);
    struct stat file;
    ck_assert_int_eq(fstat(fd, &file), 0);
    off_t from =
        MAX(file.st_size * wrecks[_i].from_percent / 100, wrecks[_i].keeps_meta_pages * 2 * getpagesize());
    size_t len = (size_t)(file.st_size - from);
    if (wrecks[_i].filling < 0)
        ck_assert_int_eq(ftruncate(fd, from), 0);
    else
        ck_assert_int_eq(pwrite(fd, memset(scratch_alloc(len), wrecks[_i].filling, len), len, from), len);
    close(fd);

    struct run *check = COMMAND(crawl, EXIT_FAULTS, "check");
    ck_assert_uint_gt(check->out.len, 0);
    ASSERT_CONTAINS(check->err, "restore it from a copy");
}

TEST(passes_a_crawl_that_runs_or_was_killed)
{
    struct site *site = site_start((struct site_plan){.pages = 300, .hosts = 3});
    site_hold_after(site, 100);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--scope=any", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    COMMAND(crawl, EXIT_DONE, "check");
    site_hold_after(site, 200);
    COMMAND(crawl, EXIT_DONE, "check");
    run_kill(crawl->run);
    COMMAND(crawl, EXIT_DONE, "check");
    site_release(site);
    CRAWL_TO_END(crawl, EXIT_DONE);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST_ROWS(passes_a_page_that_is_part_done, 2)
{
    struct site *site = SITE({"/robots.txt", .location = "/rules.txt"}, {"/rules.txt", .body = "# none"},
                             {"/", .body = "<a href=a>"});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(site, "/"));
    CRAWL_SPAWN(crawl, "spiderd");
    CRAWL_SPAWN(crawl, _i ? "writerd" : "parserd");

    struct error error;
    struct store *store = store_open(crawl->dir, STORE_READ, &error);
    struct txn txn;
    store_read(store, &txn);
    WAIT_UNTIL((store_renew(&txn), table_count(&txn, TABLE_UNSETTLED) >= 2));
    store_end(&txn);
    store_close(store);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(passes_failures_skips_and_large_bodies)
{
    struct str large = {scratch_alloc(3 * MIB + 1), 3 * MIB + 1};
    struct site *site =
        SITE({"/robots.txt", .body = "User-agent: *\nDisallow: /no"},
             {"/", .body = "<a href=no><a href=reset><a href=large.bin><a href=zipped><a href=empty>"},
             {"/reset", .reset = true}, {"/large.bin", .bytes = large},
             {"/zipped", .body = "text", .gzip = true}, {"/empty", .body = ""});
    struct test_crawl *crawl =
        CRAWL("--retries=1", "--retry-delay=1ms", "--max-page-size=3M", site_url(site, "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "no faults in 8 URLs, 6 responses");
}

TEST(no_crawl_is_no_fault)
{
    ASSERT_CONTAINS(COMMAND(crawl_new(), EXIT_TROUBLE, "check")->err, "there is no crawl in");
}
