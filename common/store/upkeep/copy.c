#include "store/upkeep/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/hook.h"
#include "base/human.h"
#include "base/log.h"
#include "base/progress.h"
#include "store/damage.h"
#include "store/engine/locks.h"

/* LMDB holds a transaction's pages in memory. */
enum { BYTES_AT_ONCE = 8 * MIB, ROW_OVERHEAD = 16 };

struct copy {
    struct txn *from;
    char path[PATH_MAX];
    MDB_env *env;
    MDB_txn *txn;
    size_t pending;
    uint64_t rows;
};

static void path_in(char path[PATH_MAX], const char *directory, const char *name)
{
    snprintf(path, PATH_MAX, "%s/%s", directory, name);
}

void copy_remove_unfinished(const char *directory)
{
    char path[PATH_MAX];
    path_in(path, directory, COPY_UNFINISHED);
    unlink(path);
}

static void check_write(const struct copy *copy, int code)
{
    if (!code)
        return;
    unlink(copy->path);
    progress_clear();
    if (code == MDB_KEYEXIST)
        table_damaged(copy->from, "its keys are out of order");
    /* The map has room for more than the whole source. */
    if (code == MDB_BAD_VALSIZE || code == MDB_MAP_FULL)
        table_damaged(copy->from, "a key or a value has an impossible length");
    log_fatal("cannot write %s: %s; see that its disk has room, and run the same command again", copy->path,
              mdb_strerror(code));
}

uint64_t copy_size(struct store *store)
{
    struct txn txn;
    MDB_stat stat;
    store_read(store, &txn);
    mdb_env_stat(store->env, &stat);
    uint64_t free_size = env_count_free_pages(&txn, 0, UINT64_MAX) * stat.ms_psize;
    store_end(&txn);
    return store_size(store) - free_size;
}

bool copy_fits(const char *directory, uint64_t size, struct error *error)
{
    struct statvfs disk;
    if (statvfs(directory, &disk) < 0)
        return error_set(error, "cannot use %s: %s", directory, strerror(errno));
    uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize, needed = size + size / 32 + MIB;
    return room >= needed || error_set(error, "the new file needs about %s in %s, and only %s are free",
                                       human_size(needed).text, directory, human_size(room).text);
}

static void append(struct copy *copy, MDB_dbi table, MDB_val *key, MDB_val *value)
{
    check_write(copy, mdb_put(copy->txn, table, key, value, MDB_APPEND));
    progress_update(++copy->rows);
    copy->pending += key->mv_size + value->mv_size + ROW_OVERHEAD;
    if (copy->pending < BYTES_AT_ONCE)
        return;
    check_write(copy, mdb_txn_commit(copy->txn));
    check_write(copy, mdb_txn_begin(copy->env, NULL, 0, &copy->txn));
    copy->pending = 0;
}

static void copy_table(struct copy *copy, const char *name, MDB_dbi table)
{
    struct store *store = copy->from->store;
    MDB_dbi target;
    MDB_cursor *cursor;
    MDB_val key, value;
    int code;
    check_write(copy, mdb_dbi_open(copy->txn, name, MDB_CREATE, &target));
    env_check(store, mdb_cursor_open(copy->from->mdb, table, &cursor), "read");
    while ((code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == MDB_SUCCESS) {
        if (table == store->tables[TABLE_BODIES])
            table_read_ahead((struct str){value.mv_data, value.mv_size});
        append(copy, target, &key, &value);
    }
    mdb_cursor_close(cursor);
    env_check(store, code == MDB_NOTFOUND ? MDB_SUCCESS : code, "read");
    HOOK_CRASH("copy");
}

/* By the file's own list, since a later build may have added tables. */
static void copy_tables(struct copy *copy)
{
    struct store *store = copy->from->store;
    MDB_cursor *cursor;
    MDB_val key;
    int code;
    env_check(store, mdb_cursor_open(copy->from->mdb, ENV_LIST_OF_TABLES, &cursor), "read");
    while ((code = mdb_cursor_get(cursor, &key, NULL, MDB_NEXT)) == MDB_SUCCESS) {
        char *name = str_dup((struct str){key.mv_data, key.mv_size});
        MDB_dbi table;
        env_check(store, mdb_dbi_open(copy->from->mdb, name, 0, &table), "read");
        copy_table(copy, name, table);
        free(name);
    }
    mdb_cursor_close(cursor);
    env_check(store, code == MDB_NOTFOUND ? MDB_SUCCESS : code, "read");
}

static void write_copy(struct copy *copy, const char *directory, size_t most)
{
    uint64_t rows = 0;
    for (int table = 0; table < TABLE_COUNT; table++)
        rows += table_count(copy->from, table);
    progress_begin("copying", "rows", rows);
    path_in(copy->path, directory, COPY_UNFINISHED);
    copy_remove_unfinished(directory);
    check_write(copy, mdb_env_create(&copy->env));
    mdb_env_set_maxdbs(copy->env, ENV_MOST_TABLES);
    mdb_env_set_mapsize(copy->env, most);
    check_write(copy, mdb_env_open(copy->env, copy->path, MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600));
    check_write(copy, mdb_txn_begin(copy->env, NULL, 0, &copy->txn));
    damage_is_in_lookup = true;
    copy_tables(copy);
    damage_is_in_lookup = false;
    check_write(copy, mdb_txn_commit(copy->txn));
    check_write(copy, mdb_env_sync(copy->env, true));
    progress_clear();
}

static size_t map_size_for(struct store *store)
{
    size_t size = store_size(store);
    return size + size / 2 + ENV_HEADROOM;
}

void copy_to(struct store *store, const char *directory)
{
    struct txn txn;
    struct copy copy = {.from = &txn};
    size_t most = map_size_for(store);
    store_read(store, &txn);
    write_copy(&copy, directory, most);
    store_end(&txn);
    mdb_env_close(copy.env);

    char path[PATH_MAX];
    path_in(path, directory, "data.mdb");
    HOOK_CRASH("before-replace");
    int folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    check_write(&copy, folder >= 0 && rename(copy.path, path) == 0 && fsync(folder) == 0 ? 0 : errno);
    close(folder);
}

void copy_compact(struct store *store)
{
    struct txn txn;
    struct copy copy = {.from = &txn};
    size_t most = map_size_for(store);
    store_write(store, &txn);
    write_copy(&copy, store->directory, most);
    mdb_filehandle_t fd;
    check_write(&copy, mdb_env_get_fd(copy.env, &fd));
    store_give_to_owner(store, fd);
    mdb_env_close(copy.env);
    check_write(&copy, locks_replace_data(store, COPY_UNFINISHED));
    store_end(&txn);
    env_refresh(store);
}
