/* env - the LMDB environment of an open store: its handles, its map and its errors. Private to common/store.
 */
#pragma once

#include <lmdb.h>
#include <pthread.h>
#include <sys/types.h>

#include "store/table.h"

enum { ENV_MOST_TABLES = 128 };

/* LMDB's handles for its own two tables. */
enum { ENV_FREE_PAGES, ENV_LIST_OF_TABLES };

/* Free room in the map. It is far more than the largest transaction, so that none meets the end. */
#define ENV_HEADROOM ((size_t)512 * MIB)

/* The reader with the oldest snapshot, as store_forget_dead_readers() last saw it. */
struct laggard {
    uint64_t snapshot;
    int64_t since;
    bool was_reported;
};

struct store {
    char *directory;
    enum store_mode mode;
    int folder;              /* a descriptor of the directory */
    int write_lock;          /* a descriptor of write.lock, or -1 in a reader */
    pthread_mutex_t writer;  /* flock() does not tell threads apart */
    pthread_rwlock_t mapped; /* each transaction shares it. What follows may only change when there is none */

    MDB_env *env;
    MDB_dbi tables[TABLE_COUNT]; /* 0 for one that the file lacks */
    bool lacks_tables;
    bool is_current;         /* it needed no migration when it was opened */
    uint64_t tables_in_file; /* when the handles were got */
    ino_t lock_inode, data_inode;
    bool is_unlisted; /* as a reader in lock.mdb: see locks.h */

    struct store_costs costs;
    struct laggard laggard;
};

extern const struct env_table {
    const char *name;
    enum { LAYOUT_CHECKED, LAYOUT_RAW, LAYOUT_RETIRED } layout;
} env_tables[TABLE_COUNT];

/* open(), for a file of the crawl's directory. */
int env_open_file(const struct store *store, const char *name, int flags);

/* Says what an LMDB code or an errno means, and what to do about it. Returns false. */
bool env_describe(const struct store *store, int code, const char *verb, struct error *error);

/* Ends the process unless `code` is MDB_SUCCESS. */
void env_check(const struct store *store, int code, const char *verb);

/* The flags of a transaction that only reads. A writer that is unlisted can only begin write transactions. */
static inline unsigned env_read_flags(const struct store *store)
{
    return store->is_unlisted && store->mode != STORE_READ ? 0 : MDB_RDONLY;
}

/* Leaves room in the map for any one transaction. The caller has none. */
void env_make_room(struct store *store, bool forced);

/* The same, forced, for a caller that knows that no thread has a transaction. */
int env_grow_map(struct store *store);

/* How many tables the file has, including any that we do not know. */
uint64_t env_count_tables(struct store *store, MDB_txn *txn);

/* How many of the pages numbered from `first` to `last` are free. */
uint64_t env_count_free_pages(struct txn *txn, uint64_t first, uint64_t last);

/* Opens the store again if its lock.mdb has changed, and finds tables that a writer has added. The caller has
 * no transaction and no lock. */
void env_refresh(struct store *store);
