/* readers - look after LMDB's list of readers. While one keeps a snapshot, no page that is freed can be
 * reused. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "store/engine/env.h"

#define PATIENCE (2 * SECOND)

/* Each commit copies some tens of pages, so fewer than this cost little. */
enum { HARMLESS_COMMITS = 32 };

/* A single look cannot tell how long a reader has stayed, so it allows more. */
enum { STALLED_COMMITS = 256 };

struct oldest {
    int pid;
    uint64_t snapshot;
};

/* LMDB gives a line for each reader: its pid, its thread, and its snapshot or a dash. */
static int take_line(const char *line, void *context)
{
    struct oldest *oldest = context;
    char *rest;
    int pid = (int)strtol(line, &rest, 10);
    (void)strtoull(rest, &rest, 16);
    uint64_t snapshot = strtoull(rest, NULL, 10);
    if (pid && snapshot && snapshot < oldest->snapshot)
        *oldest = (struct oldest){pid, snapshot};
    return 0;
}

/* `*latest` becomes the number of the latest commit. */
static struct oldest find_oldest(struct store *store, uint64_t *latest)
{
    MDB_envinfo info;
    pthread_rwlock_rdlock(&store->mapped);
    mdb_env_info(store->env, &info);
    struct oldest oldest = {.snapshot = *latest = info.me_last_txnid};
    mdb_reader_check(store->env, NULL);
    mdb_reader_list(store->env, take_line, &oldest);
    pthread_rwlock_unlock(&store->mapped);
    return oldest;
}

void store_forget_dead_readers(struct store *store)
{
    uint64_t latest;
    struct oldest oldest = find_oldest(store, &latest);
    struct laggard *laggard = &store->laggard;
    if (oldest.snapshot != laggard->snapshot)
        *laggard = (struct laggard){oldest.snapshot, .since = clock_now()};
    if (laggard->was_reported || latest - oldest.snapshot < HARMLESS_COMMITS ||
        clock_now() < laggard->since + PATIENCE)
        return;
    laggard->was_reported = true;
    log_warn(
        "process %d has stayed in one read of the store, so %s/data.mdb grows faster than it should; if that "
        "reader is suspended, resume or end it",
        oldest.pid, store->directory);
}

int store_stalled_reader(struct store *store)
{
    uint64_t latest;
    struct oldest oldest = find_oldest(store, &latest);
    return latest - oldest.snapshot >= STALLED_COMMITS ? oldest.pid : 0;
}
