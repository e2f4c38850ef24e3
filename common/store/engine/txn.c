/* txn - begin and end transactions. */
#include <errno.h>
#include <stddef.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/hook.h"
#include "store/damage.h"
#include "store/engine/locks.h"
#include "store/engine/migrate.h"
#include "store/queue.h"
#include "store/timeline.h"

_Static_assert(offsetof(struct totals, first_format) == 832,
               "the totals are stored, so they grow at the end");
_Static_assert(REASON_COUNT <= COUNT_OF(((struct totals *)0)->reasons),
               "the totals have a count for each reason");

_Static_assert(URL_LIMIT_COUNT <= COUNT_OF(((struct totals *)0)->limits),
               "the totals have a count for each limit");

static void take_locks(struct store *store, struct txn *txn, bool writing)
{
    *txn = (struct txn){.store = store, .writing = writing, .guard = -1};
    if (writing) {
        /* Writers queue here rather than on LMDB's robust mutex, where a waiter that is killed just as it is
         * woken can take the wake-up with it. */
        pthread_mutex_lock(&store->writer);
        locks_take(store, store->write_lock, LOCK_EX);
        txn->locked_at = clock_now();
        env_make_room(store, false);
    } else if (store->is_unlisted) {
        txn->guard = locks_hold_off_writers(store);
    }
    pthread_rwlock_rdlock(&store->mapped);
}

static void drop_write_lock(struct store *store)
{
    flock(store->write_lock, LOCK_UN);
    pthread_mutex_unlock(&store->writer);
}

static void drop_other_locks(struct txn *txn)
{
    pthread_rwlock_unlock(&txn->store->mapped);
    if (txn->guard >= 0)
        close(txn->guard);
}

/* ESTALE asks for env_refresh(). On any failure it holds no lock. */
static int try_to_begin(struct store *store, struct txn *txn, bool writing)
{
    take_locks(store, txn, writing);
    int code = locks_are_stale(store)
                   ? ESTALE
                   : mdb_txn_begin(store->env, NULL, writing ? 0 : env_read_flags(store), &txn->mdb);
    if (!code && store->lacks_tables && env_count_tables(store, txn->mdb) != store->tables_in_file) {
        mdb_txn_abort(txn->mdb);
        code = ESTALE;
    }
    if (code && writing)
        drop_write_lock(store);
    if (code)
        drop_other_locks(txn);
    return code;
}

static void begin(struct store *store, struct txn *txn, bool writing)
{
    bool tidied = false;
    for (int code; (code = try_to_begin(store, txn, writing));) {
        if (code == ESTALE) {
            env_refresh(store);
        } else if (code == MDB_MAP_RESIZED) {
            env_make_room(store, true);
        } else if (code == MDB_READERS_FULL && !tidied) {
            pthread_rwlock_rdlock(&store->mapped);
            mdb_reader_check(store->env, NULL);
            pthread_rwlock_unlock(&store->mapped);
            tidied = true;
        } else {
            env_check(store, code, writing ? "write" : "read");
        }
    }
    damage_directory = store->directory;
    txn->is_old = !store->is_current && migrate_is_owed(txn);
    struct value totals;
    if (table_get(txn, TABLE_TOTALS, key_of_name("totals"), &totals))
        TABLE_ROW(totals, &txn->totals);
    else
        migrate_read_old_totals(txn);
    txn->totals_before = txn->totals;
}

void store_read(struct store *store, struct txn *txn)
{
    begin(store, txn, false);
}

void store_write(struct store *store, struct txn *txn)
{
    begin(store, txn, true);
}

bool store_is_busy(struct store *store)
{
    if (pthread_mutex_trylock(&store->writer) != 0)
        return true;
    bool is_busy = flock(store->write_lock, LOCK_EX | LOCK_NB) < 0;
    if (!is_busy)
        flock(store->write_lock, LOCK_UN);
    pthread_mutex_unlock(&store->writer);
    return is_busy;
}

static void commit(struct txn *txn)
{
    struct store *store = txn->store;
    queue_write_changelog(txn);
    timeline_sample(txn, clock_wall());
    if (memcmp(&txn->totals, &txn->totals_before, sizeof txn->totals) != 0)
        table_patch(txn, TABLE_TOTALS, key_of_name("totals"), VALUE_OF(txn->totals));
    HOOK_CRASH("before-commit");
    env_check(store, mdb_txn_commit(txn->mdb), "write");
    store->costs.commits++;
    store->costs.locked += clock_now() - txn->locked_at;
    drop_write_lock(store);
    /* LMDB has synced the pages. The meta page that names them is synced here, with the lock already free. */
    HOOK_CRASH("before-sync");
    env_check(store, mdb_env_sync(store->env, true), "write");
    HOOK_CRASH("after-commit");
}

void store_end(struct txn *txn)
{
    if (txn->writing)
        commit(txn);
    else
        mdb_txn_abort(txn->mdb);
    drop_other_locks(txn);
    damage_directory = NULL;
    txn->mdb = NULL;
    buf_free(&txn->scratch);
    buf_free(&txn->key);
    buf_free(&txn->changelog);
}

void store_renew(struct txn *txn)
{
    store_end(txn);
    if (txn->guard >= 0)
        clock_sleep(MILLISECOND); /* or we would have the lock again before a waiting writer has woken */
    (txn->writing ? store_write : store_read)(txn->store, txn);
}

struct totals store_totals(struct store *store)
{
    struct txn txn;
    store_read(store, &txn);
    store_end(&txn);
    return txn.totals;
}

struct store_costs store_take_costs(struct store *store)
{
    pthread_mutex_lock(&store->writer);
    struct store_costs costs = store->costs;
    store->costs = (struct store_costs){0};
    pthread_mutex_unlock(&store->writer);
    return costs;
}
