/* Stores as releases wrote them still open, whole. Each file of formats/ is `mdb_dump -a` of the same small
 * crawl, with two passes and a URL still queued. Never make one anew: a new format adds its own. */
#include <fcntl.h>
#include <lmdb.h>
#include <sys/stat.h>

#include "store/derived.h"
#include "store/notes.h"
#include "store/roster.h"
#include "store/scope_names.h"
#include "store/table.h"
#include "store/tasks.h"
#include "tests/support/crawl.h"

#define ORIGIN "http://127.0.0.1:8000"

static struct test_crawl *load(int format)
{
    struct test_crawl *crawl = crawl_new();
    ck_assert_int_eq(mkdir(crawl->dir, 0700), 0);
    RUN(0, "mdb_load", "-f", run_source(scratch_printf("tests/crawl/formats/%d.dump", format)), crawl->dir);
    return crawl;
}

static struct str file_of(const struct test_crawl *crawl)
{
    return scratch_read(scratch_printf("%s/data.mdb", crawl->dir));
}

static void assert_whole(struct test_crawl *crawl)
{
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "10 URLs, 14 responses");
    ASSERT_STR(crawl_cat(crawl, ORIGIN "/news"), "edition 2");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "cat", "--pass=1", ORIGIN "/news")->out, "edition 1");
    ASSERT_STR(crawl_cat(crawl, ORIGIN "/packed"), "came as gzip");
    ck_assert_uint_eq(crawl_cat(crawl, ORIGIN "/long").len, 10000); /* its second answer was a 304 */
    ASSERT_STR(crawl_outcome(crawl, ORIGIN "/gone"), "fetched 404");
    ASSERT_STR(crawl_outcome(crawl, ORIGIN "/private"), "skipped robots");
    ASSERT_STR(crawl_outcome(crawl, ORIGIN "/later"), "queued");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "changes")->out, "changed " ORIGIN "/news\n");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "why", ORIGIN "/packed")->out, ORIGIN "/old\n");
    ck_assert_int_eq(field_int(crawl_status(crawl), "pass"), 2);
}

TEST_ROWS(every_format_is_read_as_it_is_and_after_a_write, STORE_FORMAT - STORE_OLDEST_FORMAT + 1)
{
    struct test_crawl *crawl = load(STORE_OLDEST_FORMAT + _i);
    struct str before = file_of(crawl);
    assert_whole(crawl);
    ck_assert(str_equal(file_of(crawl), before));
    COMMAND(crawl, EXIT_DONE, "set", "retries=2");
    assert_whole(crawl);
}

TEST(a_crawl_that_began_before_junk_was_known_skips_none)
{
    struct test_crawl *crawl = load(2);
    COMMAND(crawl, EXIT_DONE, "set", "retries=2");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "options")->out, "junk = fetch");
}

/* As the release of format 2 would: by LMDB alone. With no value, this only tells if the row is there. */
static bool access_row(struct test_crawl *crawl, const char *table, struct key key, struct str value)
{
    MDB_env *env;
    MDB_txn *txn;
    MDB_dbi handle;
    MDB_val name = {key.len, key.bytes}, data = {value.len, (void *)value.ptr};
    ck_assert(!mdb_env_create(&env) && !mdb_env_set_maxdbs(env, 1) &&
              !mdb_env_set_mapsize(env, 64 * (size_t)MIB) &&
              !mdb_env_open(env, crawl->dir, MDB_NOSYNC, 0600) && !mdb_txn_begin(env, NULL, 0, &txn) &&
              !mdb_dbi_open(txn, table, 0, &handle));
    int code = value.ptr ? mdb_put(txn, handle, &name, &data, 0) : mdb_get(txn, handle, &name, &data);
    ck_assert_int_eq(mdb_txn_commit(txn), 0);
    mdb_env_close(env);
    return code == 0;
}

enum { LONG_NOTES = 5, LONG_NOTE = 1500 * KIB, PAGE = 7, SWEPT = 900 };

/* Adds the rows that the small crawl lacks, and enough notes that their table takes several transactions. */
static struct test_crawl *load_with_every_kind_of_row(void)
{
    struct test_crawl *crawl = load(2);
    struct key untold = key_of_name("untold");
    key_add(&untold, PAGE, 8);
    access_row(crawl, "meta", untold, (struct str){scratch_alloc(16), 16});
    access_row(crawl, "meta", key_of_name("roster"), STR("the roster"));
    access_row(crawl, "fields", key_of_id(PAGE), STR("{}"));
    access_row(crawl, "scope", key_of_id(hash_64(STR("big.test"), 0)), VALUE_OF((uint64_t){SWEPT}));
    for (uint64_t id = 1; id <= LONG_NOTES; id++)
        access_row(crawl, "notes", key_of_pair(1, id),
                   (struct str){scratch_alloc(24 + LONG_NOTE), 24 + LONG_NOTE});
    return crawl;
}

static void assert_added_rows_read(struct store *store, bool is_migrated)
{
    struct txn txn;
    struct note note = {0};
    store_read(store, &txn);
    for (int i = 0; i < LONG_NOTES; i++)
        ck_assert(notes_next(&txn, 1, &note) && note.detail.len == LONG_NOTE);
    ASSERT_STR(roster_get(&txn), "the roster");
    ASSERT_STR(derived_get(&txn, PAGE, DERIVED_FIELDS), "{}");
    ck_assert_uint_eq(txn.totals.first_format, 2);
    ck_assert(txn.is_old != is_migrated);
    if (is_migrated)
        ck_assert(tasks_get(&txn, TASK_STORED_HOOK, PAGE, &(struct task){0}) &&
                  scope_names_swept(&txn, STR("big.test")) == SWEPT);
    store_end(&txn);
}

/* Each run is killed in its second transaction, so each gets one further. A reader stays open all the while.
 */
TEST(a_migration_survives_a_kill_at_each_step)
{
    struct test_crawl *crawl = load_with_every_kind_of_row();
    struct error error;
    struct store *reader = store_open(crawl->dir, STORE_READ, &error);
    assert_added_rows_read(reader, false);
    int kills = 0;
    for (;; kills++) {
        crawl->environment =
            ARGS(scratch_printf("RINGCRAWL_CRASH=ringcrawl:migration:2:%s%d", scratch_path("died"), kills));
        if (run_wait(CRAWL_SPAWN(crawl, "ringcrawl", "set", "retries=2"))->code != 128 + SIGKILL)
            break;
        assert_added_rows_read(reader, false);
        ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "10 URLs, 14 responses");
    }
    crawl->environment = NULL;
    ck_assert_int_eq(kills, 21);
    assert_added_rows_read(reader, true);
    store_close(reader);
    assert_whole(crawl);
}

/* That release reads the format when it opens a store, and the row "tally" in each transaction. */
TEST(the_first_commit_of_a_migration_shuts_the_earlier_release_out)
{
    struct test_crawl *crawl = load(2);
    crawl->environment =
        ARGS(scratch_printf("RINGCRAWL_CRASH=ringcrawl:after-commit:1:%s", scratch_path("died")));
    COMMAND(crawl, 128 + SIGKILL, "set", "retries=2");
    ck_assert(!access_row(crawl, "meta", key_of_name("tally"), NO_ROW));
    ASSERT_CONTAINS(RUN(0, "mdb_dump", "-p", "-s", "meta", crawl->dir)->out, " format\n \\03\\00\\00\\00\n");
}

TEST(nothing_is_migrated_under_a_running_crawl)
{
    struct test_crawl *crawl = load(2);
    struct str before = file_of(crawl);
    int lock = open(scratch_printf("%s/run.lock", crawl->dir), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    ck_assert_int_eq(fcntl(lock, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_start = 1, .l_len = 1}), 0);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "set", "retries=2")->err, "an earlier release");
    ck_assert(str_equal(file_of(crawl), before));
    ASSERT_STR(crawl_cat(crawl, ORIGIN "/news"), "edition 2");
}
