/* env - open the LMDB environment, check its format, and keep its map large enough. */
#include "store/engine/env.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/log.h"
#include "store/engine/migrate.h"

enum { MOST_TABLES = 128, MOST_READERS = 510, LOCK_FILE_SIZE = 32 * KIB, NEARLY_FULL = 4 * MIB };

enum { LIST_OF_TABLES = 1 }; /* LMDB's handle for its unnamed table */

/* Far more than the largest transaction, so that none meets the end of the map. */
static const size_t headroom = (size_t)512 * MIB;

const struct env_table env_tables[TABLE_COUNT] = {
#define TABLE(id, name, layout) {name, LAYOUT_##layout},
#include "store/tables.def"
#undef TABLE
};

static void (*damage_handler)(const char *cause);

void store_on_damage(void (*handler)(const char *cause))
{
    damage_handler = handler;
}

void env_tell_damage(const char *cause)
{
    if (damage_handler)
        damage_handler(cause);
}

static bool is_damage(int code)
{
    return code == MDB_CORRUPTED || code == MDB_PAGE_NOTFOUND || code == MDB_INVALID ||
           code == MDB_CURSOR_FULL || code == MDB_INCOMPATIBLE;
}

/* LMDB reports a short write as EIO, and that is how a full disk often shows. */
static bool disk_is_full(const struct store *store, int code)
{
    struct statvfs disk;
    return code == ENOSPC || code == EDQUOT ||
           (code == EIO && statvfs(store->directory, &disk) == 0 &&
            disk.f_bavail * disk.f_frsize < NEARLY_FULL);
}

static bool describe(const struct store *store, int code, const char *verb, struct error *error)
{
    const char *remedy = "mend that and run the same command to resume";
    if (disk_is_full(store, code)) {
        code = code == EIO ? ENOSPC : code;
        remedy = "free some and run the same command to resume";
    } else if (is_damage(code)) {
        env_tell_damage(mdb_strerror(code));
        remedy = "the file is damaged, so restore it from a copy";
    }
    return error_set(error, "cannot %s %s/data.mdb: %s; %s", verb, store->directory, mdb_strerror(code),
                     remedy);
}

void env_check(const struct store *store, int code, const char *verb)
{
    struct error error;
    if (code != MDB_SUCCESS && !describe(store, code, verb, &error))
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

/* No thread may have a transaction. */
static int grow_map(struct store *store)
{
    size_t used = used_size(store);
    return mdb_env_set_mapsize(store->env, used + used / 2 + 2 * headroom);
}

void env_make_room(struct store *store, bool forced)
{
    MDB_envinfo info;
    pthread_rwlock_rdlock(&store->mapped);
    mdb_env_info(store->env, &info);
    bool has_room = used_size(store) + headroom <= info.me_mapsize;
    pthread_rwlock_unlock(&store->mapped);
    if (has_room && !forced)
        return;
    pthread_rwlock_wrlock(&store->mapped);
    env_check(store, grow_map(store), "map");
    pthread_rwlock_unlock(&store->mapped);
}

int env_open_file(const struct store *store, const char *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", store->directory, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

/* LMDB maps its lock file, so a hole in that would end in SIGBUS on a full disk. This comes before LMDB opens
 * it, because closing any descriptor of a file drops the process's locks on it. */
static int allocate_lock_file(const struct store *store)
{
    int fd = env_open_file(store, "lock.mdb", O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return errno == EEXIST ? 0 : errno;
    int code = posix_fallocate(fd, 0, LOCK_FILE_SIZE);
    close(fd);
    return code;
}

static int open_environment(struct store *store, unsigned flags)
{
    int code = mdb_env_create(&store->env);
    if (code)
        return code;
    mdb_env_set_maxdbs(store->env, MOST_TABLES);
    mdb_env_set_maxreaders(store->env, MOST_READERS);
    mdb_env_set_mapsize(store->env, 2 * headroom);
    code = mdb_env_open(store->env, store->directory, flags | MDB_NOTLS | MDB_NOMEMINIT, 0600);
    mdb_filehandle_t fd;
    if (code) {
        mdb_env_close(store->env);
        store->env = NULL;
    } else if (mdb_env_get_fd(store->env, &fd) == 0) {
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    }
    return code;
}

static int begin(struct store *store, unsigned flags, MDB_txn **txn)
{
    int code;
    while ((code = mdb_txn_begin(store->env, NULL, flags, txn)) == MDB_MAP_RESIZED)
        if ((code = grow_map(store)))
            break;
    return code;
}

uint64_t env_count_tables(struct store *store, MDB_txn *txn)
{
    MDB_stat stat;
    env_check(store, mdb_stat(txn, LIST_OF_TABLES, &stat), "read");
    return stat.ms_entries;
}

/* Gets a handle for each table that the file has. With MDB_CREATE it adds those that the file lacks. */
static int open_tables(struct store *store, MDB_txn *txn, unsigned flags)
{
    store->lacks_tables = false;
    for (int table = 0; table < TABLE_COUNT; table++) {
        bool is_retired = env_tables[table].layout == LAYOUT_RETIRED;
        int code = mdb_dbi_open(txn, env_tables[table].name, is_retired ? 0 : flags, &store->tables[table]);
        if (code && code != MDB_NOTFOUND)
            return code;
        store->lacks_tables |= code && !is_retired;
    }
    store->tables_in_file = env_count_tables(store, txn);
    return 0;
}

static int end(MDB_txn *txn, int code)
{
    if (!code)
        return mdb_txn_commit(txn); /* which keeps the handles, even of a read transaction */
    mdb_txn_abort(txn);
    return code;
}

static int find_tables(struct store *store)
{
    MDB_txn *txn;
    int code = begin(store, MDB_RDONLY, &txn);
    return code ? code : end(txn, open_tables(store, txn, 0));
}

void env_find_new_tables(struct store *store)
{
    pthread_rwlock_wrlock(&store->mapped);
    env_check(store, find_tables(store), "read");
    pthread_rwlock_unlock(&store->mapped);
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

static int check_format(struct store *store, uint32_t *format)
{
    MDB_txn *txn;
    int code = begin(store, MDB_RDONLY, &txn);
    return code ? code : end(txn, read_format(store, txn, format));
}

/* Creates the tables that are missing, and in a new store its first rows too. */
static int create_tables(struct store *store, uint32_t *format)
{
    struct txn txn = {.store = store};
    int code = begin(store, 0, &txn.mdb);
    if (code)
        return code;
    code = read_format(store, txn.mdb, format);
    bool is_new = code == MDB_NOTFOUND;
    if (!code || is_new)
        code = open_tables(store, txn.mdb, MDB_CREATE);
    if (!code && is_new) {
        struct totals totals = {.pass = 1, .first_format = STORE_FORMAT};
        TABLE_PUT(&txn, TABLE_META, key_of_name("format"), VALUE_OF((uint32_t){STORE_FORMAT}));
        TABLE_PUT(&txn, TABLE_TOTALS, key_of_name("totals"), VALUE_OF(totals));
    }
    return end(txn.mdb, code);
}

/* The name of a new file has to survive a power cut too. */
static void sync_directory(const struct store *store)
{
    int directory = env_open_file(store, ".", O_RDONLY);
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
}

static int open_file(struct store *store, enum store_mode mode)
{
    char path[PATH_MAX];
    struct stat file;
    snprintf(path, sizeof path, "%s/data.mdb", store->directory);
    if (mode != STORE_CREATE && stat(path, &file) < 0)
        return errno == ENOENT ? MDB_NOTFOUND : errno;
    if (mode != STORE_CREATE && file.st_size == 0)
        return MDB_NOTFOUND;
    int code = mode == STORE_READ ? 0 : allocate_lock_file(store);
    if (!code)
        code = open_environment(store, mode == STORE_READ ? MDB_RDONLY : MDB_NOMETASYNC /* see txn.c */);
    if (code == EACCES && mode == STORE_READ) /* a copy that may only be read */
        code = open_environment(store, MDB_RDONLY | MDB_NOLOCK);
    if (!code)
        store_forget_dead_readers(store);
    return code;
}

static int open_store(struct store *store, enum store_mode mode, uint32_t *format)
{
    int code = open_file(store, mode);
    if (!code)
        code = check_format(store, format);
    bool is_new = code == MDB_NOTFOUND && mode == STORE_CREATE;
    if (!code || is_new)
        code = find_tables(store);
    if (code || mode == STORE_READ)
        return code;

    /* The format is read again, since the process may be of our own build, and have just migrated it. */
    if (!is_new && *format < STORE_FORMAT && migrate_is_in_use(store) &&
        !(code = check_format(store, format)) && *format < STORE_FORMAT)
        return EBUSY;
    if (!code && (store->write_lock = env_open_file(store, "write.lock", O_RDWR | O_CREAT)) < 0)
        code = errno;
    if (!code && store->lacks_tables)
        code = create_tables(store, format);
    if (!code && is_new)
        sync_directory(store);
    if (!code)
        migrate_run(store);
    return code;
}

struct store *store_open(const char *directory, enum store_mode mode, struct error *error)
{
    struct store *store = mem_zalloc(sizeof *store);
    store->write_lock = -1;
    store->directory = str_dup(str_of(directory));
    pthread_mutex_init(&store->writer, NULL);
    pthread_rwlock_init(&store->mapped, NULL);
    uint32_t format = 0;
    int code = open_store(store, mode, &format);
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
        describe(store, code, "open", error);
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (store->env)
        mdb_env_close(store->env);
    if (store->write_lock >= 0)
        close(store->write_lock);
    free(store->directory);
    free(store);
}

void store_forget_dead_readers(struct store *store)
{
    mdb_reader_check(store->env, NULL);
}
