#include "store/engine/env.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/log.h"
#include "store/damage.h"

enum { NEARLY_FULL = 4 * MIB };

const struct env_table env_tables[TABLE_COUNT] = {
#define TABLE(id, name, layout) {name, LAYOUT_##layout},
#include "store/tables.def"
#undef TABLE
};

static bool is_damage(int code)
{
    return code == MDB_CORRUPTED || code == MDB_PAGE_NOTFOUND || code == MDB_INVALID ||
           code == MDB_CURSOR_FULL || code == MDB_INCOMPATIBLE || code == MDB_BAD_VALSIZE ||
           code == MDB_BAD_TXN /* after one of those */;
}

/* LMDB reports a short write as EIO, and that is how a full disk often shows. */
static bool disk_is_full(const struct store *store, int code)
{
    struct statvfs disk;
    return code == ENOSPC || code == EDQUOT ||
           (code == EIO && statvfs(store->directory, &disk) == 0 &&
            disk.f_bavail * disk.f_frsize < NEARLY_FULL);
}

bool env_describe(const struct store *store, int code, const char *verb, struct error *error)
{
    const char *remedy = "mend that and run the same command to resume";
    if (disk_is_full(store, code)) {
        code = code == EIO ? ENOSPC : code;
        remedy = "free some and run the same command to resume";
    } else if (is_damage(code)) {
        damage_tell_handler(mdb_strerror(code));
        remedy = "the file is damaged, so restore it from a copy";
    }
    return error_set(error, "cannot %s %s/data.mdb: %s; %s", verb, store->directory, mdb_strerror(code),
                     remedy);
}

void env_check(const struct store *store, int code, const char *verb)
{
    struct error error;
    if (code != MDB_SUCCESS && !env_describe(store, code, verb, &error))
        log_fatal("%s", error.text);
}

static size_t used_size(struct store *store)
{
    MDB_envinfo info;
    MDB_stat stat;
    mdb_env_info(store->env, &info);
    mdb_env_stat(store->env, &stat);
    return (info.me_last_pgno + 1) * stat.ms_psize;
}

uint64_t store_size(struct store *store)
{
    pthread_rwlock_rdlock(&store->mapped);
    size_t used = used_size(store);
    pthread_rwlock_unlock(&store->mapped);
    return used;
}

int env_grow_map(struct store *store)
{
    size_t used = used_size(store);
    return mdb_env_set_mapsize(store->env, used + used / 2 + 2 * ENV_HEADROOM);
}

void env_make_room(struct store *store, bool forced)
{
    MDB_envinfo info;
    pthread_rwlock_rdlock(&store->mapped);
    mdb_env_info(store->env, &info);
    bool has_room = used_size(store) + ENV_HEADROOM <= info.me_mapsize;
    pthread_rwlock_unlock(&store->mapped);
    if (has_room && !forced)
        return;
    pthread_rwlock_wrlock(&store->mapped);
    env_check(store, env_grow_map(store), "map");
    pthread_rwlock_unlock(&store->mapped);
}

int env_open_file(const struct store *store, const char *name, int flags)
{
    return openat(store->folder, name, flags | O_CLOEXEC, 0600);
}

void store_give_to_owner(const struct store *store, int fd)
{
    struct stat data;
    if (geteuid() == 0 && fstatat(store->folder, "data.mdb", &data, 0) == 0 &&
        fchown(fd, data.st_uid, data.st_gid) < 0)
        log_warn("a new file in %s stays root's: %m", store->directory);
}

uint64_t env_count_tables(struct store *store, MDB_txn *txn)
{
    MDB_stat stat;
    env_check(store, mdb_stat(txn, ENV_LIST_OF_TABLES, &stat), "read");
    return stat.ms_entries;
}

/* Each value of that table is a count, and then as many page numbers. */
uint64_t env_count_free_pages(struct txn *txn, uint64_t first, uint64_t last)
{
    MDB_cursor *cursor;
    MDB_val key, value;
    uint64_t found = 0;
    int code;
    env_check(txn->store, mdb_cursor_open(txn->mdb, ENV_FREE_PAGES, &cursor), "read");
    while ((code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT)) == MDB_SUCCESS) {
        size_t count = 0, page;
        memcpy(&count, value.mv_data, MIN(sizeof count, value.mv_size));
        if (count >= value.mv_size / sizeof count)
            table_damaged(txn, "its list of free pages makes no sense");
        for (size_t i = 1; i <= count; i++) {
            memcpy(&page, (const char *)value.mv_data + i * sizeof page, sizeof page);
            found += page >= first && page <= last;
        }
    }
    mdb_cursor_close(cursor);
    env_check(txn->store, code == MDB_NOTFOUND ? MDB_SUCCESS : code, "read");
    return found;
}
