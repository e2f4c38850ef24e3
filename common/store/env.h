/* env - what store.c and table.c share: LMDB's handles. */
#pragma once

#include <lmdb.h>
#include <pthread.h>

#include "store/table.h"

struct store {
    MDB_env *env;
    MDB_dbi tables[TABLE_COUNT];
    char *directory;
    int write_lock;          /* a descriptor, for flock() */
    pthread_mutex_t writer;  /* flock() does not tell threads apart */
    pthread_rwlock_t mapped; /* a transaction shares it, since the map may only move when there is none */
    struct store_costs costs;
};

extern const char *const env_table_names[TABLE_COUNT];

/* Ends the process unless `code` is MDB_SUCCESS. */
void env_check(const struct store *store, int code, const char *verb);

/* Calls the handler of store_on_damage(). */
void env_tell_damage(const char *cause);

/* Leaves room in the map for any one transaction. The caller has no transaction. */
void env_make_room(struct store *store, bool forced);
