/* env - the LMDB environment of an open store. Private to common/store. */
#pragma once

#include <lmdb.h>
#include <pthread.h>

#include "store/table.h"

struct store {
    MDB_env *env;
    MDB_dbi tables[TABLE_COUNT]; /* 0 for one that the file lacks */
    bool lacks_tables;
    uint64_t tables_in_file; /* when the handles were got */
    char *directory;
    int write_lock;          /* a descriptor of write.lock, for flock(); -1 in a reader */
    pthread_mutex_t writer;  /* flock() does not tell threads apart */
    pthread_rwlock_t mapped; /* a transaction shares it, since the map may only move when there is none */
    struct store_costs costs;
};

extern const struct env_table {
    const char *name;
    enum { LAYOUT_CHECKED, LAYOUT_RAW, LAYOUT_RETIRED } layout;
} env_tables[TABLE_COUNT];

/* open(), for a file of the crawl's directory. */
int env_open_file(const struct store *store, const char *name, int flags);

/* Ends the process unless `code` is MDB_SUCCESS. */
void env_check(const struct store *store, int code, const char *verb);

/* Calls the handler of store_on_damage(). */
void env_tell_damage(const char *cause);

/* Leaves room in the map for any one transaction. The caller has no transaction. */
void env_make_room(struct store *store, bool forced);

/* How many tables the file has, including any that we do not know. */
uint64_t env_count_tables(struct store *store, MDB_txn *txn);

/* Gets handles for tables that a writer has added since we opened the file. The caller has no transaction. */
void env_find_new_tables(struct store *store);
