/* open - open a store: check that the file is whole and of a format that we know, and find its tables. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/damage.h"
#include "store/engine/locks.h"
#include "store/engine/migrate.h"

/* These transactions are LMDB's alone, since the totals cannot be read yet. No other thread may have one. */
static int begin(struct store *store, struct txn *txn, bool writing)
{
    *txn = (struct txn){.store = store, .writing = writing, .guard = -1};
    if (writing)
        locks_take(store, store->write_lock, LOCK_EX);
    else if (store->is_unlisted)
        txn->guard = locks_hold_off_writers(store);
    damage_directory = store->directory;
    damage_is_in_lookup = true;
    int code;
    while ((code = mdb_txn_begin(store->env, NULL, writing ? 0 : env_read_flags(store), &txn->mdb)) ==
           MDB_MAP_RESIZED)
        if ((code = env_grow_map(store)))
            break;
    return code;
}

static int end(struct txn *txn, int code)
{
    if (!code)
        code = mdb_txn_commit(txn->mdb); /* which keeps the handles, even of a read transaction */
    else if (txn->mdb)
        mdb_txn_abort(txn->mdb);
    damage_directory = NULL;
    damage_is_in_lookup = false;
    if (txn->writing)
        flock(txn->store->write_lock, LOCK_UN);
    if (txn->guard >= 0)
        close(txn->guard);
    return code;
}

/* The same order as LMDB's own, but with no call of memcmp(), which costs more than comparing such short
 * keys. */
static int compare_keys(const MDB_val *a, const MDB_val *b)
{
    const char *x = a->mv_data, *y = b->mv_data;
    size_t len = MIN(a->mv_size, b->mv_size), at = 0;
    for (uint64_t p, q; at + sizeof p <= len; at += sizeof p) {
        memcpy(&p, x + at, sizeof p);
        memcpy(&q, y + at, sizeof q);
        if (p != q)
            return be64toh(p) < be64toh(q) ? -1 : 1;
    }
    for (; at < len; at++)
        if (x[at] != y[at])
            return (uint8_t)x[at] - (uint8_t)y[at];
    return (a->mv_size > b->mv_size) - (a->mv_size < b->mv_size);
}

/* Gets a handle for each table that the file has. With MDB_CREATE it adds those that the file lacks. */
static int open_tables(struct store *store, MDB_txn *txn, unsigned flags)
{
    store->lacks_tables = false;
    for (int table = 0; table < TABLE_COUNT; table++) {
        bool is_retired = env_tables[table].layout == LAYOUT_RETIRED;
        int code = mdb_dbi_open(txn, env_tables[table].name, is_retired ? 0 : flags, &store->tables[table]);
        if (!code)
            code = mdb_set_compare(txn, store->tables[table], compare_keys);
        if (code && code != MDB_NOTFOUND)
            return code;
        store->lacks_tables |= code && !is_retired;
    }
    store->tables_in_file = env_count_tables(store, txn);
    return 0;
}

/* MDB_NOTFOUND if there is no crawl yet, and MDB_VERSION_MISMATCH for a format that we cannot read. */
static int read_format(struct store *store, MDB_txn *txn, uint32_t *format)
{
    struct key name = key_of_name("format");
    MDB_val value;
    int code = mdb_dbi_open(txn, env_tables[TABLE_META].name, 0, &store->tables[TABLE_META]);
    if (!code)
        code = mdb_get(txn, store->tables[TABLE_META], &(MDB_val){name.len, name.bytes}, &value);
    if (code)
        return code;
    if (value.mv_size != sizeof *format)
        return MDB_CORRUPTED;
    memcpy(format, value.mv_data, sizeof *format);
    return *format < STORE_OLDEST_FORMAT || *format > STORE_FORMAT ? MDB_VERSION_MISMATCH : 0;
}

static off_t file_size(struct store *store)
{
    mdb_filehandle_t fd;
    struct stat file;
    return mdb_env_get_fd(store->env, &fd) == 0 && fstat(fd, &file) == 0 ? file.st_size : 0;
}

/* A sound file may end before its last page, but only if all the pages that it lacks are free. */
static bool is_cut_short(struct txn *txn, size_t last_page)
{
    MDB_stat stat;
    mdb_env_stat(txn->store->env, &stat);
    off_t size = file_size(txn->store);
    size_t pages = (size_t)size / stat.ms_psize;
    return pages <= last_page && env_count_free_pages(txn, pages, last_page) <= last_page - pages &&
           file_size(txn->store) == size; /* or else a writer has just used some of them */
}

/* An earlier build's file lacks some of our tables, and a later build's has others as well as ours. If both
 * hold, a table's name is damaged, and that table must not read as empty. */
static bool has_misnamed_table(const struct store *store)
{
    uint64_t known = 0;
    for (int table = 0; table < TABLE_COUNT; table++)
        known += store->tables[table] != 0;
    return store->lacks_tables && known < store->tables_in_file;
}

static int inspect(struct store *store, uint32_t *format)
{
    struct txn txn;
    MDB_envinfo info;
    mdb_env_info(store->env, &info);
    int code = begin(store, &txn, false);
    if (code)
        return end(&txn, code);
    if (is_cut_short(&txn, info.me_last_pgno))
        table_damaged(&txn, "the file is cut short");
    code = read_format(store, txn.mdb, format);
    /* The very first commit stores the format, so it is missing later only if its pages are lost. */
    if (code == MDB_NOTFOUND && mdb_txn_id(txn.mdb) > (env_read_flags(store) ? 0U : 1U))
        code = MDB_CORRUPTED;
    if (!code)
        code = open_tables(store, txn.mdb, 0);
    if (!code && has_misnamed_table(store))
        table_damaged(&txn, "one of its tables cannot be found");
    store->is_current = !code && !migrate_is_owed(&txn);
    return end(&txn, code);
}

static void detach(struct store *store)
{
    mdb_env_close(store->env);
    store->env = NULL;
    memset(store->tables, 0, sizeof store->tables);
}

static int attach(struct store *store, uint32_t *format)
{
    int code = locks_open_env(store, false);
    if (code)
        return code;
    mdb_reader_check(store->env, NULL);
    /* LMDB lists readers by their pid, and a process in another container may have the same one as we have.
     */
    if ((code = inspect(store, format)) != EAGAIN)
        return code;
    store->is_unlisted = true;
    if (store->mode == STORE_READ) {
        detach(store);
        if ((code = locks_open_env(store, true)))
            return code;
    }
    return inspect(store, format);
}

void env_refresh(struct store *store)
{
    uint32_t format;
    pthread_mutex_lock(&store->writer);
    pthread_rwlock_wrlock(&store->mapped);
    bool is_stale = locks_are_stale(store);
    if (is_stale)
        detach(store);
    env_check(store, (is_stale ? attach : inspect)(store, &format), "open");
    pthread_rwlock_unlock(&store->mapped);
    pthread_mutex_unlock(&store->writer);
}

/* Creates the tables that are missing, and in a new store its first rows too. */
static int create_tables(struct store *store, uint32_t *format)
{
    struct txn txn;
    int code = begin(store, &txn, true);
    if (!code)
        code = read_format(store, txn.mdb, format);
    bool is_new = code == MDB_NOTFOUND;
    if (!code || is_new)
        code = open_tables(store, txn.mdb, MDB_CREATE);
    if (!code && is_new) {
        struct totals totals = {.pass = 1, .first_format = STORE_FORMAT};
        TABLE_PUT(&txn, TABLE_META, key_of_name("format"), VALUE_OF((uint32_t){STORE_FORMAT}));
        TABLE_PUT(&txn, TABLE_TOTALS, key_of_name("totals"), VALUE_OF(totals));
    }
    code = end(&txn, code);
    if (!code && is_new)
        fsync(store->folder); /* the new file's name has to survive a power cut too */
    return code;
}

/* Readers that came before there was a write.lock hold data.mdb instead, so this waits for them. */
static int open_write_lock(struct store *store)
{
    bool is_new = faccessat(store->folder, "write.lock", F_OK, 0) < 0;
    if ((store->write_lock = locks_open_file(store, "write.lock")) < 0)
        return errno;
    int data = is_new ? env_open_file(store, "data.mdb", O_RDONLY) : -1;
    if (data >= 0) {
        locks_take(store, data, LOCK_EX);
        close(data);
    }
    return 0;
}

static int find_files(struct store *store)
{
    struct stat data;
    bool must_exist = store->mode != STORE_CREATE;
    store->folder = open(store->directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->folder < 0 || (must_exist && fstatat(store->folder, "data.mdb", &data, 0) < 0))
        return errno == ENOENT ? MDB_NOTFOUND : errno;
    if (must_exist && data.st_size == 0)
        return MDB_NOTFOUND;
    return store->mode == STORE_READ ? 0 : open_write_lock(store);
}

static int open_store(struct store *store, uint32_t *format)
{
    int code = find_files(store);
    if (code)
        return code;
    code = attach(store, format);
    if (code == MDB_NOTFOUND && store->mode == STORE_CREATE)
        return create_tables(store, format);
    if (code || store->mode == STORE_READ)
        return code;

    /* The format is read again, since that process may be of our own build, and have just migrated the store.
     */
    if (*format < STORE_FORMAT && migrate_is_in_use(store) && !(code = inspect(store, format)) &&
        *format < STORE_FORMAT)
        return EBUSY;
    if (!code && store->lacks_tables)
        code = create_tables(store, format);
    if (!code)
        migrate_run(store);
    return code;
}

struct store *store_open(const char *directory, enum store_mode mode, struct error *error)
{
    struct store *store = mem_zalloc(sizeof *store);
    store->mode = mode;
    store->folder = store->write_lock = -1;
    store->directory = str_dup(str_of(directory));
    pthread_mutex_init(&store->writer, NULL);
    pthread_rwlock_init(&store->mapped, NULL);
    damage_catch_crashes();
    uint32_t format = 0;
    int code = open_store(store, &format);
    if (code == MDB_SUCCESS)
        return store;
    if (code == MDB_NOTFOUND)
        error_set(error,
                  "there is no crawl in %s; start one with `ringcrawl crawl URL`, or name it with --dir",
                  directory);
    else if (code == MDB_VERSION_MISMATCH && format)
        error_set(error, "%s has store format %u, and this ringcrawl knows format %d; use %s", directory,
                  format, STORE_FORMAT,
                  format > STORE_FORMAT ? "a newer ringcrawl" : "the unreleased build that made it");
    else if (code == EBUSY)
        error_set(
            error,
            "an earlier release of ringcrawl is crawling in %s, so the store cannot be migrated; stop that "
            "crawl with its own `ringcrawl stop` or with Ctrl-C, and run this command again",
            directory);
    else
        env_describe(store, code, "open", error);
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (store->env)
        mdb_env_close(store->env);
    if (store->write_lock >= 0)
        close(store->write_lock);
    if (store->folder >= 0)
        close(store->folder);
    free(store->directory);
    free(store);
}

const char *store_directory(const struct store *store)
{
    return store->directory;
}
