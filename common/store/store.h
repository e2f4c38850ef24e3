/* store - the crawl directory's LMDB environment, and its transactions. docs/store.md has the format.
 *
 * Once a store is open, trouble with it is trouble with the machine, so every function of this folder ends
 * the process through log_fatal() rather than return an error. Nothing is lost by that: docs/store.md says
 * why.
 *
 * A thread has one transaction at a time. What it reads is a view, which lasts until the transaction ends or
 * writes. Keep read transactions short: the file grows for as long as one is open. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "web/reason.h"

enum { STORE_FORMAT = 3, STORE_OLDEST_FORMAT = 2 };

enum store_mode { STORE_READ, STORE_WRITE, STORE_CREATE };

enum url_state {
    URL_QUEUED,
    URL_FETCHED,
    URL_FAILED,
    URL_SKIPPED,
    URL_STATE_COUNT,                 /* of those that are listed and counted */
    URL_ELSEWHERE = URL_STATE_COUNT, /* another node's: see partition.h */
};

/* What has come of rendering a URL's page. */
enum url_rendering {
    URL_NOT_RENDERED,
    URL_RENDERED,
    URL_RENDERED_IN_PART,
    URL_RENDERING_FAILED,
    URL_RENDERINGS
};

enum crawl_limit { LIMIT_NONE, LIMIT_PAGES, LIMIT_BYTES, LIMIT_DURATION };

/* What cut one URL short, or kept it from being fetched, where its reason does not tell. */
enum url_limit {
    URL_LIMIT_NONE,
    URL_LIMIT_PAGE_SIZE,
    URL_LIMIT_ROBOTS_SIZE,
    URL_LIMIT_HEAD_SIZE,
    URL_LIMIT_MAX_TIME,
    URL_LIMIT_TIMEOUT,
    URL_LIMIT_HOPS,
    URL_LIMIT_INDEXES,
    URL_LIMIT_CHECKED, /* see PAGE_ONLY_HEAD */
    URL_LIMIT_COUNT
};

/* The latest message of the cluster's log that a node has sent or received: see cluster/log_mark.h. */
struct log_mark {
    uint64_t sequence;
    uint64_t hash; /* or 0 if it is not known */
};

/* A node's place in its cluster. All zeros for a crawl on one machine. It cannot grow: add to the totals. */
struct totals_partition {
    uint64_t directory, crawl; /* random ids */
    uint32_t node, nodes;      /* 0 until it has joined */
    uint64_t last_message;
    uint64_t received; /* its place in the cluster's log */
};

/* The totals of a crawl. They change in the transaction that they count, so they are always exact. New fields
 * go at the end. */
struct totals {
    uint64_t states[8];   /* URLs by enum url_state */
    uint64_t reasons[32]; /* URLs by enum reason */
    uint64_t limits[32];  /* URLs by enum url_limit */
    uint64_t due;         /* URLs that wait for a fetch: those queued, and in a later pass the others too */
    uint64_t pages;       /* fetched in this pass, without robots.txt and sitemaps */
    uint64_t bytes;       /* of bodies in this pass, as they came */
    uint64_t responses;   /* in all passes */
    uint64_t all_bytes;
    uint64_t truncated;     /* URLs whose page is cut */
    uint64_t broken_robots; /* origins whose robots.txt answers 5xx */
    int64_t elapsed;        /* time spent crawling in this pass */
    uint64_t last_url, last_seq, last_change, last_sample;
    uint64_t rescan_from; /* see rescan.h */
    uint32_t rescan_reasons;
    uint32_t last_origin;
    uint32_t run;        /* starts of the spider */
    uint32_t pass;       /* from 1 */
    uint32_t generation; /* rises with each change of the settings, seeds or secrets */
    uint32_t opened;     /* the address ranges that seeds have opened */
    uint32_t finished;
    uint32_t limit;    /* the enum crawl_limit that finished it */
    uint64_t abridged; /* URLs with links that the parser's limits left out */
    struct totals_partition partition;
    uint32_t not_found;    /* URLs whose page is a 404, without robots.txt and sitemaps */
    uint32_t other_errors; /* likewise, any other 4xx or 5xx */
    uint64_t tasks[8];     /* those that are owed, by enum task_kind */
    uint64_t first_format; /* the format in which the crawl began, which tells what its ringcrawl could do */
    uint64_t has_credentials; /* the user has given cookies, a login or headers */
    struct log_mark log_mark;

    uint64_t removed_responses, removed_bytes; /* of `responses` and `all_bytes`, by prune and forget */
    uint32_t pruned_pass;                      /* the latest pass that prune has left incomplete, or 0 */
    uint32_t partial_passes;                   /* since the last pass that was over all URLs */
    uint64_t is_choosing;                      /* the URLs of a partial pass are not all queued yet */
    uint64_t held_back;                        /* URLs that are URL_HELD_BACK */
    uint64_t renders;                          /* the options ask for rendering, so new pages get a task */
    uint64_t
        renderings[4]; /* URLs by enum url_rendering. Of those not rendered, only the URL_LOOKS_SCRIPTED */
};

struct store;

struct txn {
    struct totals totals; /* saved by the commit */

    /* The rest belongs to this folder. */
    struct store *store;
    struct MDB_txn *mdb;
    bool writing;
    bool is_old; /* the store has an earlier format, or its migration is not finished */
    struct totals totals_before;
    struct buf scratch, key, changelog;
    int64_t locked_at;
    int guard; /* see locks_hold_off_writers(), or -1 */
};

/* NULL if there is no crawl there, or it has a newer format, or it cannot be opened. An earlier format is
 * read as it is, and is migrated when it is opened for writing. A store does not survive fork(). */
struct store *store_open(const char *directory, enum store_mode mode, struct error *error);
void store_close(struct store *store);

void store_read(struct store *store, struct txn *txn);

/* Waits for the one write lock of all processes. */
void store_write(struct store *store, struct txn *txn);

/* Whether store_write() would have to wait just now. */
bool store_is_busy(struct store *store);

/* Commits a write transaction, and returns once it is on the disk. */
void store_end(struct txn *txn);

/* Ends the transaction and begins another of its kind. */
void store_renew(struct txn *txn);

struct totals store_totals(struct store *store);

/* Frees what dead processes held. Called now and then by one thread, it also warns of a living reader that
 * has stayed in one transaction while the file grows. */
void store_forget_dead_readers(struct store *store);

/* The pid of a reader that has stayed in one transaction through hundreds of commits, or 0. */
int store_stalled_reader(struct store *store);

struct store_costs {
    uint64_t commits;
    int64_t locked; /* time under the write lock */
};

/* This process's, since the last call. */
struct store_costs store_take_costs(struct store *store);

const char *store_directory(const struct store *store);

/* Gives a file of that directory the owner of data.mdb, so that a command run by root does not shut that user
 * out. */
void store_give_to_owner(const struct store *store, int fd);

/* The size of the data on disk. */
uint64_t store_size(struct store *store);
