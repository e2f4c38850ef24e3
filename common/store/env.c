/* env - open the LMDB environment, check its format, and keep its map large enough. */
#include "store/env.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/log.h"

enum { MOST_TABLES = 64, MOST_READERS = 510, LOCK_FILE_SIZE = 32 * KIB, NEARLY_FULL = 4 * MIB };

/* Far more than the largest transaction, so that none meets the end of the map. */
static const size_t headroom = (size_t)512 * MIB;

const char *const env_table_names[TABLE_COUNT] = {
#define TABLE(id, name) name,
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

uint64_t store_size(struct store *store)
{
    MDB_envinfo info;
    MDB_stat stat;
    pthread_rwlock_rdlock(&store->mapped);
    mdb_env_info(store->env, &info);
    mdb_env_stat(store->env, &stat);
    pthread_rwlock_unlock(&store->mapped);
    return (info.me_last_pgno + 1) * stat.ms_psize;
}

void env_make_room(struct store *store, bool forced)
{
    size_t used = store_size(store);
    MDB_envinfo info;
    pthread_rwlock_rdlock(&store->mapped);
    mdb_env_info(store->env, &info);
    pthread_rwlock_unlock(&store->mapped);
    if (!forced && used + headroom <= info.me_mapsize)
        return;
    pthread_rwlock_wrlock(&store->mapped);
    env_check(store, mdb_env_set_mapsize(store->env, used + used / 2 + 2 * headroom), "map");
    pthread_rwlock_unlock(&store->mapped);
}

static int open_file(const struct store *store, const char *name, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", store->directory, name);
    return open(path, flags | O_CLOEXEC, 0600);
}

/* LMDB maps its lock file, so a hole in that would end in SIGBUS on a full disk. This comes before LMDB opens
 * it, because closing any descriptor of a file drops the process's locks on it. */
static int allocate_lock_file(const struct store *store)
{
    int fd = open_file(store, "lock.mdb", O_RDWR | O_CREAT | O_EXCL);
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

static int read_format(struct store *store, MDB_txn *txn, uint32_t *format)
{
    struct key name = key_of_name("format");
    MDB_val value;
    int code = mdb_dbi_open(txn, env_table_names[TABLE_META], 0, &store->tables[TABLE_META]);
    if (!code)
        code = mdb_get(txn, store->tables[TABLE_META], &(MDB_val){name.len, name.bytes}, &value);
    if (!code && value.mv_size != sizeof *format)
        code = MDB_CORRUPTED;
    if (!code)
        memcpy(format, value.mv_data, sizeof *format);
    return code;
}

static int put_meta(struct store *store, MDB_txn *txn, const char *name, struct str value)
{
    struct key key = key_of_name(name);
    return mdb_put(txn, store->tables[TABLE_META], &(MDB_val){key.len, key.bytes},
                   &(MDB_val){value.len, (void *)value.ptr}, 0);
}

/* MDB_NOTFOUND if there is no crawl yet, and MDB_VERSION_MISMATCH if `*format` is not ours. */
static int open_tables(struct store *store, bool create, uint32_t *format)
{
    MDB_txn *txn;
    int code;
    while ((code = mdb_txn_begin(store->env, NULL, create ? 0 : MDB_RDONLY, &txn)) == MDB_MAP_RESIZED)
        env_make_room(store, true);
    if (code)
        return code;
    code = read_format(store, txn, format);
    bool is_new = create && code == MDB_NOTFOUND;
    if (is_new)
        code = 0;
    else if (!code && *format != STORE_FORMAT)
        code = MDB_VERSION_MISMATCH;
    for (int table = 0; table < TABLE_COUNT && !code; table++)
        code = mdb_dbi_open(txn, env_table_names[table], is_new ? MDB_CREATE : 0, &store->tables[table]);
    if (is_new && !code)
        code = put_meta(store, txn, "format", VALUE_OF((uint32_t){STORE_FORMAT}));
    if (is_new && !code)
        code = put_meta(store, txn, "tally", VALUE_OF((struct totals){.pass = 1}));
    if (!code)
        return mdb_txn_commit(txn);
    mdb_txn_abort(txn);
    return code;
}

static int open_store(struct store *store, enum store_mode mode, uint32_t *format)
{
    int code = 0;
    store->write_lock = open_file(store, "data.mdb", O_RDONLY | (mode == STORE_CREATE ? O_CREAT : 0));
    struct stat file;
    if (store->write_lock < 0 || fstat(store->write_lock, &file) < 0)
        return errno == ENOENT ? MDB_NOTFOUND : errno;
    if (file.st_size == 0 && mode != STORE_CREATE)
        return MDB_NOTFOUND;
    if (mode != STORE_READ)
        code = allocate_lock_file(store);
    if (!code)
        code = open_environment(store, mode == STORE_READ ? MDB_RDONLY : MDB_NOMETASYNC /* see store.c */);
    if (code == EACCES && mode == STORE_READ) /* a copy that may only be read */
        code = open_environment(store, MDB_RDONLY | MDB_NOLOCK);
    if (code)
        return code;
    store_forget_dead_readers(store);
    code = open_tables(store, false, format);
    if (code != MDB_NOTFOUND || mode != STORE_CREATE)
        return code;

    code = open_tables(store, true, format);
    int directory = open_file(store, ".", O_RDONLY); /* the new file's name has to survive a power cut too */
    if (directory >= 0) {
        fsync(directory);
        close(directory);
    }
    return code;
}

struct store *store_open(const char *directory, enum store_mode mode, struct error *error)
{
    struct store *store = mem_zalloc(sizeof *store);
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
