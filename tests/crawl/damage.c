/* A failing disk, and stores that cannot be written: no command gives wrong bytes, crashes or misleads. */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "store/pages.h"
#include "store/roster.h"
#include "store/table.h"
#include "tests/support/crawl.h"
#include "tests/support/namespace.h"

static const char *path_in(const struct test_crawl *crawl, const char *name)
{
    return scratch_printf("%s/%s", crawl->dir, name);
}

/* Wherever the file has these bytes, since LMDB keeps earlier copies of its pages. */
static void flip_a_bit_of(const struct test_crawl *crawl, struct str bytes)
{
    struct str file = scratch_read(path_in(crawl, "data.mdb")), rest = file;
    int fd = open(path_in(crawl, "data.mdb"), O_WRONLY | O_CLOEXEC);
    ck_assert(str_find(file, bytes) != STR_NONE);
    for (size_t at; (at = str_find(rest, bytes)) != STR_NONE; rest = str_skip(rest, at + bytes.len)) {
        const char *byte = rest.ptr + at + bytes.len / 3;
        ck_assert_int_eq(pwrite(fd, &(char){(char)(*byte ^ 1)}, 1, byte - file.ptr), 1);
    }
    close(fd);
}

#define BODY "<p id=here>The page</p><a href=missing>"

static void answer_conditionally(struct exchange *exchange, const struct visit *visit)
{
    if (visit_header(visit, "If-None-Match").len)
        exchange_reply(exchange, (struct site_route){.status = 304});
    else
        exchange_reply(exchange,
                       (struct site_route){.headers = "ETag: \"its-tag\"\r\n", .body = BODY, .gzip = true});
}

static struct site *small_site(bool has_etag)
{
    return SITE({"/", .body = "<a href=page#here><a href=other>"}, {"/other", .body = "other"},
                {"/page", .body = BODY, .gzip = true, .answer = has_etag ? answer_conditionally : NULL});
}

static void assert_named(struct run *run, const char *url)
{
    ASSERT_CONTAINS(run->err, "damaged");
    ASSERT_CONTAINS(run->err, url);
}

TEST_ROWS(a_damaged_body_is_named_and_the_next_pass_mends_it, 2)
{
    struct site *site = small_site(_i);
    const char *url = site_url(site, "/page");
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    flip_a_bit_of(crawl, site_gzip(STR(BODY)));

    struct run *cat = COMMAND(crawl, EXIT_TROUBLE, "cat", url), *links = COMMAND(crawl, EXIT_FAULTS, "links");
    assert_named(cat, url);
    ASSERT_STR(cat->out, "");
    assert_named(links, url);
    ASSERT_CONTAINS(links->out, "/other");
    assert_named(COMMAND(crawl, EXIT_FAULTS, "links", "--broken"), url);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "backup", "--out", scratch_path("copy"))->err, url);

    COMMAND(crawl, EXIT_DONE, "recrawl");
    ck_assert_int_eq(site_hits(site, "/page"), 2 + _i);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--pass=1", url)->out, BODY);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes")->out, "");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_damaged_head_is_named_replaced_by_the_next_pass_and_pruned)
{
    struct site *site = small_site(true);
    const char *url = site_url(site, "/page");
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    flip_a_bit_of(crawl, STR("its-tag"));
    assert_named(COMMAND(crawl, EXIT_TROUBLE, "cat", "--headers", url), url);
    assert_named(COMMAND(crawl, EXIT_FAULTS, "ls", "--json"), url);
    assert_named(COMMAND(crawl, EXIT_FAULTS, "changes"), url);
    assert_named(COMMAND(crawl, EXIT_FAULTS, "why", url), url);
    assert_named(COMMAND(crawl, EXIT_FAULTS, "prune", "--keep=1"), url);

    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(crawl_cat(crawl, url), BODY);
    assert_named(COMMAND(crawl, EXIT_FAULTS, "changes"), url);
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(check_advises_what_mends_a_head_that_later_versions_rest_on)
{
    struct test_crawl *crawl = CRAWL(site_url(small_site(true), "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    flip_a_bit_of(crawl, STR("ETag: \"its-tag"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "check")->err, "`ringcrawl recrawl");
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "check")->err, "--keep 1`");
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(a_damaged_url_costs_only_itself_and_is_found_again)
{
    struct site *site = SITE({"/", .body = "<a href=lost><a href=other>"}, {"/other", .body = "other"},
                             {"/lost", .body = "lost"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    flip_a_bit_of(crawl, str_of(site_url(site, "/lost")));
    struct run *ls = COMMAND(crawl, EXIT_FAULTS, "ls");
    assert_named(ls, "URL number");
    ASSERT_CONTAINS(ls->out, "/other");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "check")->out, "urls: a row does not match its checksum");
    COMMAND(crawl, EXIT_FAULTS, "recrawl");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/lost")), "lost");
}

TEST(rows_that_a_table_has_lost_are_missed)
{
    struct site *site = small_site(false);
    struct test_crawl *crawl = CRAWL("--no-sitemaps", site_url(site, "/"));
    struct error error;
    struct txn txn;
    struct page second = {0};
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    store_write(store, &txn);
    table_delete(&txn, TABLE_URLS, key_of_id(txn.totals.last_url));
    ck_assert(pages_next(&txn, &second) && pages_next(&txn, &second));
    store_end(&txn);
    store_close(store);
    assert_named(COMMAND(crawl, EXIT_FAULTS, "ls"), "URL number 5");

    /* The key and the start of its row. A key that has become higher makes a scan skip the rows after it. */
    struct key key = key_of_id(second.id);
    memcpy(key.bytes + key.len, &second.row.url, sizeof second.row.url);
    flip_a_bit_of(crawl, (struct str){(const char *)key.bytes, key.len + sizeof second.row.url});
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "export", "--format=crawl-log")->err, "can no longer find");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "check")->err, "restore it from a copy");
}

static const char *const *const commands[] = {ARGS("ls"), ARGS("status"), ARGS("export", "--format=warc"),
                                              ARGS("set", "retries=1"), ARGS("crawl")};

static void assert_refused_as_damaged(struct test_crawl *crawl)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        ASSERT_CONTAINS(run_expect(crawl_spawn(crawl, "ringcrawl", commands[i]), EXIT_TROUBLE)->err,
                        "damaged");
}

static struct store *begin_writing(const struct test_crawl *crawl, struct txn *txn)
{
    struct error error;
    struct store *store = store_open(crawl->dir, STORE_WRITE, &error);
    store_write(store, txn);
    return store;
}

static void end_writing(struct store *store, struct txn *txn)
{
    store_end(txn);
    store_close(store);
}

TEST_ROWS(a_lost_row_of_settings_or_totals_is_not_taken_for_an_empty_one, 2)
{
    struct test_crawl *crawl = CRAWL("--exclude=other", site_url(small_site(false), "/"));
    enum table table = _i ? TABLE_TOTALS : TABLE_SETTINGS;
    struct txn txn;
    struct store *store = begin_writing(crawl, &txn);
    ck_assert(table_delete(&txn, table, key_of_name(table_name(table))));
    end_writing(store, &txn);
    assert_refused_as_damaged(crawl);
    COMMAND(crawl, EXIT_FAULTS, "check");
}

TEST(a_roster_under_another_key_is_not_taken_for_an_empty_one)
{
    struct site *site = small_site(false);
    site_stop(site); /* the roster is read to see whether another node has reached a seed */
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--retries=0", site_url(site, "/"));
    struct txn txn;
    struct store *store = begin_writing(crawl, &txn);
    ck_assert_uint_eq(roster_get(&txn).len, 0);
    TABLE_PUT(&txn, TABLE_ROSTER, key_of_name("rostes"), NO_ROW, STR("nodes"));
    end_writing(store, &txn);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "crawl")->err, "roster is missing");
}

TEST(a_table_whose_name_is_damaged_is_not_taken_for_an_empty_one)
{
    struct test_crawl *crawl = CRAWL(site_url(small_site(false), "/"));
    flip_a_bit_of(crawl, STR("secrets"));
    assert_refused_as_damaged(crawl);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "check")->out, "one of its tables cannot be found");
}

/* LMDB keeps two fields of 16 bits this many bytes before a key. */
enum node_field { NODE_KEY_LENGTH = 2, NODE_FLAGS = 4 };

static void set_node_field(const struct test_crawl *crawl, struct str key, enum node_field field,
                           uint16_t value)
{
    size_t at = str_find(scratch_read(path_in(crawl, "data.mdb")), key);
    int fd = open(path_in(crawl, "data.mdb"), O_WRONLY | O_CLOEXEC);
    ck_assert(at != STR_NONE && pwrite(fd, &value, sizeof value, (off_t)(at - field)) == sizeof value);
    close(fd);
}

TEST(a_damaged_entry_in_the_list_of_tables_is_no_crash)
{
    enum { IS_ON_OWN_PAGES = 1, IS_TABLE = 2 };
    struct test_crawl *crawl = crawl_new(), *copy = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "http://127.0.0.1/");
    COMMAND(crawl, EXIT_DONE, "backup", "--out", copy->dir); /* which has each page only once */
    set_node_field(copy, STR("outbox"), NODE_FLAGS, IS_TABLE | IS_ON_OWN_PAGES);
    COMMAND(copy, EXIT_FAULTS, "check");
}

TEST(an_empty_key_ends_a_check_and_a_backup)
{
    struct test_crawl *crawl = CRAWL(site_url(small_site(false), "/"));
    struct txn txn;
    struct store *store = begin_writing(crawl, &txn);
    TABLE_PUT(&txn, TABLE_GROUPS, key_of_name("its only key"), NO_ROW);
    end_writing(store, &txn);
    set_node_field(crawl, STR("its only key"), NODE_KEY_LENGTH, 0);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_FAULTS, "check")->out, "a key is empty");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "backup", "--out", scratch_path("copy"))->err, "is damaged");
}

TEST(a_walk_by_id_gets_past_a_long_key_and_ends_at_the_highest)
{
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "http://127.0.0.1/");
    struct txn txn;
    struct page page = {0};
    struct store *store = begin_writing(crawl, &txn);
    TABLE_PUT(&txn, TABLE_PAGES, key_of_pair(7, 0), NO_ROW);
    TABLE_PUT(&txn, TABLE_PAGES, key_of_id(UINT64_MAX), NO_ROW);
    ck_assert(pages_next(&txn, &page) && page.id == 7);
    ck_assert(pages_next(&txn, &page) && page.id == UINT64_MAX);
    ck_assert(!pages_next(&txn, &page));
    end_writing(store, &txn);
}

/* A copy that was taken while the crawl ran has old first pages, which lead to pages that were reused since.
 */
TEST_ROWS(a_cut_or_torn_file_is_called_damaged, 3)
{
    struct site *site = site_start((struct site_plan){.pages = 100});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", site_url(site, "/"));
    struct str first_pages = str_head(scratch_read(path_in(crawl, "data.mdb")), 2 * (size_t)getpagesize());
    CRAWL_TO_END(crawl, EXIT_DONE);
    int fd = open(path_in(crawl, "data.mdb"), O_WRONLY | O_CLOEXEC);
    if (_i == 2)
        ck_assert(file_write_all(fd, first_pages));
    else
        ck_assert_int_eq(ftruncate(fd, _i ? lseek(fd, 0, SEEK_END) / 2 : (off_t)first_pages.len), 0);
    close(fd);
    assert_refused_as_damaged(crawl);
}

TEST(a_running_crawl_is_sound_through_a_read_only_mount)
{
    namespace_enter_mounts();
    struct site *site = site_start((struct site_plan){.pages = 1500});
    struct test_crawl *crawl = crawl_new(), *view = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--slots=8", site_url(site, "/"));
    ck_assert(mkdir(view->dir, 0700) == 0 && mount(crawl->dir, view->dir, NULL, MS_BIND, NULL) == 0 &&
              mount(NULL, view->dir, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL) == 0);
    CRAWL_START(crawl);
    for (int pages = 200; pages <= 1400; pages += 300) {
        WAIT_UNTIL(site_hits(site, "*") >= pages);
        COMMAND(view, EXIT_DONE, "check");
    }
    crawl_wait(crawl, EXIT_DONE);
}

TEST(readers_make_no_file_and_need_no_room)
{
    struct test_crawl *full = crawl_new();
    namespace_enter_mounts();
    ck_assert(mkdir(full->dir, 0700) == 0 && mount("tmpfs", full->dir, "tmpfs", 0, "size=2m,mode=700") == 0);
    struct site *site = small_site(false);
    COMMAND(CRAWL(site_url(site, "/")), EXIT_DONE, "backup", "--out", full->dir);
    ASSERT_STR(crawl_cat(full, site_url(site, "/other")), "other");
    ASSERT_STR(RUN(0, "ls", full->dir)->out, "data.mdb\n");

    RUN(1, "dd", "if=/dev/zero", scratch_printf("of=%s", path_in(full, "filler")));
    ASSERT_STR(crawl_cat(full, site_url(site, "/other")), "other");
    RUN(0, "truncate", "--size=32k", path_in(full, "lock.mdb"));
    ASSERT_STR(crawl_cat(full, site_url(site, "/other")), "other");
    ASSERT_CONTAINS(COMMAND(full, EXIT_TROUBLE, "set", "retries=1")->err, "No space left");
}

TEST(the_lock_files_that_root_makes_are_the_owners)
{
    struct test_crawl *crawl = crawl_new(), *copy = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "http://127.0.0.1/");
    COMMAND(crawl, EXIT_DONE, "backup", "--out", copy->dir);
    if (chown(path_in(copy, "data.mdb"), 4321, 4321) < 0)
        test_skip("it needs root");
    COMMAND(copy, EXIT_DONE, "prune", "--keep=1");
    ASSERT_STR(RUN(0, "stat", "--format=%u", path_in(copy, "data.mdb"), path_in(copy, "lock.mdb"),
                   path_in(copy, "write.lock"), path_in(copy, "run.lock"))
                   ->out,
               "4321\n4321\n4321\n4321\n");
}

TEST(a_crawl_outlives_its_lock_file)
{
    struct site *site = site_start((struct site_plan){.pages = 200});
    site_hold_after(site, 100);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), site_url(site, "/"));
    WAIT_UNTIL(site_held(site) > 0);
    ck_assert_int_eq(unlink(path_in(crawl, "lock.mdb")), 0);
    COMMAND(crawl, EXIT_DONE, "set", "retries=1");
    site_release(site);
    crawl_assert_whole(crawl_wait(crawl, EXIT_DONE), site, 0);
    COMMAND(crawl, EXIT_DONE, "check");
}

/* LMDB locks the byte of lock.mdb whose offset is the reader's pid. So this is how other containers look. */
TEST(a_process_whose_pid_is_taken_reads_and_writes)
{
    struct site *site = small_site(false);
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    int fd = open(path_in(crawl, "lock.mdb"), O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(fcntl(fd, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = 1}), 0);
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/added"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/added")), "queued");
}

TEST(a_reader_that_stays_in_a_transaction_is_reported)
{
    struct site *site = site_start((struct site_plan){.pages = 5000, .delay = 2 * MILLISECOND});
    struct test_crawl *crawl = crawl_new();
    struct error error;
    struct txn txn;
    COMMAND(crawl, EXIT_DONE, "init", "--per-host=1", "--keep-running", site_url(site, "/"));
    struct store *store = store_open(crawl->dir, STORE_READ, &error);
    store_read(store, &txn);
    CRAWL_START(crawl);
    const char *warning = scratch_printf("process %d has stayed in one read", getpid());
    WAIT_UNTIL(run_has_ended(crawl->run) || str_find(crawl->run->err, str_of(warning)) != STR_NONE);
    ASSERT_CONTAINS(crawl->run->err, warning);
    WAIT_UNTIL(json_object_get(crawl_status(crawl), "stalled_reader"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "status")->out, warning);
    store_end(&txn);
    ck_assert_int_ne(store_stalled_reader(store), getpid());
    store_close(store);
}
