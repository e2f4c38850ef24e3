#include "store/engine/locks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hook.h"

enum { MOST_READERS = 510, LOCK_FILE_SIZE = 32 * KIB, BLOCK = 512 };

/* 0 if there is no such file. */
static ino_t inode_of(const struct store *store, const char *name)
{
    struct stat file;
    return fstatat(store->folder, name, &file, 0) == 0 ? file.st_ino : 0;
}

void locks_take(const struct store *store, int fd, int operation)
{
    while (flock(fd, operation) < 0)
        if (errno != EINTR)
            env_check(store, errno, "lock");
}

int locks_open_file(const struct store *store, const char *name)
{
    int fd = env_open_file(store, name, O_RDWR | O_CREAT | O_EXCL);
    if (fd < 0)
        return errno == EEXIST ? env_open_file(store, name, O_RDWR) : -1;
    store_give_to_owner(store, fd);
    return fd;
}

/* With no write.lock, only a release of format 2 can be writing, and that locks data.mdb. */
int locks_hold_off_writers(const struct store *store)
{
    int fd = env_open_file(store, "write.lock", O_RDONLY);
    if (fd < 0)
        fd = env_open_file(store, "data.mdb", O_RDONLY);
    if (fd >= 0)
        locks_take(store, fd, LOCK_SH);
    return fd;
}

/* LMDB maps its lock file, so a hole in it would end in SIGBUS on a full disk. The file is only opened here
 * if it has one, since closing any descriptor of a file drops the process's locks on it. */
static int prepare_lock_file(const struct store *store)
{
    struct stat file;
    bool exists = fstatat(store->folder, "lock.mdb", &file, 0) == 0;
    if (exists ? faccessat(store->folder, "lock.mdb", R_OK | W_OK, AT_EACCESS) < 0
               : store->mode == STORE_READ)
        return errno;
    if (exists && file.st_size >= LOCK_FILE_SIZE && file.st_blocks * BLOCK >= LOCK_FILE_SIZE)
        return 0;
    int fd = locks_open_file(store, "lock.mdb");
    if (fd < 0)
        return errno;
    int code = fallocate(fd, 0, 0, LOCK_FILE_SIZE) == 0 || errno == EOPNOTSUPP ? 0 : errno;
    close(fd);
    return code;
}

static int open_env(struct store *store, bool without_list)
{
    int code = prepare_lock_file(store);
    store->is_unlisted = code || without_list;
    if (code && store->mode != STORE_READ)
        return code;
    if ((code = mdb_env_create(&store->env)))
        return code;
    mdb_env_set_maxdbs(store->env, ENV_MOST_TABLES);
    mdb_env_set_maxreaders(store->env, MOST_READERS);
    mdb_env_set_mapsize(store->env, 2 * ENV_HEADROOM);

    /* The pages of a table are scattered among bodies, so with read-ahead a scan of it would read the whole
     * file. table_read_ahead() does it for the bodies. */
    unsigned flags = MDB_NOTLS | MDB_NOMEMINIT | MDB_NORDAHEAD | (store->is_unlisted ? MDB_NOLOCK : 0) |
                     (store->mode == STORE_READ ? MDB_RDONLY : MDB_NOMETASYNC /* see txn.c */);
    mdb_filehandle_t fd;
    if ((code = mdb_env_open(store->env, store->directory, flags, 0600)) ||
        (code = mdb_env_get_fd(store->env, &fd)))
        return code;
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    store->lock_inode = inode_of(store, "lock.mdb");
    store->data_inode = inode_of(store, "data.mdb");
    return 0;
}

int locks_open_env(struct store *store, bool without_list)
{
    bool has_write_lock = false;
    locks_take(store, store->folder, LOCK_SH);
    if (store->mode != STORE_READ && !inode_of(store, "lock.mdb")) {
        flock(store->folder, LOCK_UN); /* the write lock always comes first */
        locks_take(store, store->write_lock, LOCK_EX);
        locks_take(store, store->folder, LOCK_SH);
        has_write_lock = true;
    }
    int code = open_env(store, without_list);
    flock(store->folder, LOCK_UN);
    if (has_write_lock)
        flock(store->write_lock, LOCK_UN);
    return code;
}

/* If data.mdb has gone too, there is nothing to open again. An unlisted reader does not keep lock.mdb open,
 * so a new one may get the same inode. */
bool locks_are_stale(const struct store *store)
{
    bool has_changed = inode_of(store, "lock.mdb") != store->lock_inode ||
                       (store->is_unlisted && inode_of(store, "data.mdb") != store->data_inode);
    return has_changed && inode_of(store, "data.mdb");
}

/* lock.mdb goes first. After a kill in between, the old file is still the store, and it gets a new lock.mdb.
 */
int locks_replace_data(struct store *store, const char *name)
{
    locks_take(store, store->folder, LOCK_EX);
    HOOK_CRASH("before-replace");
    bool done = unlinkat(store->folder, "lock.mdb", 0) == 0;
    HOOK_CRASH("during-replace");
    done = done && renameat(store->folder, name, store->folder, "data.mdb") == 0 && fsync(store->folder) == 0;
    int code = done ? 0 : errno;
    HOOK_CRASH("after-replace");
    flock(store->folder, LOCK_UN);
    return code;
}
