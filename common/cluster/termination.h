/* termination - what each node says of itself, and whether that adds up to a finished crawl.
 * docs/cluster.md has the argument, and tests/model/cluster.pml checks it. */
#pragma once

#include "base/clock.h"
#include "store/store.h"

/* A running node reports at least once in each heartbeat. It counts as silent after this many beats without a
 * report. */
#define TERMINATION_BEAT (1 * SECOND)
enum { TERMINATION_SILENT_BEATS = 5 };

enum node_state {
    NODE_ABSENT,
    NODE_RUNNING,
    NODE_PAUSED,
    NODE_STOPPED,
    NODE_FINISHED,
    NODE_SILENT,
    NODE_STATES
};

/* The counts and `is_idle` come from one transaction. The store keeps every node's latest report, as the
 * roster. */
struct node_report {
    uint64_t directory, run; /* random */
    uint64_t state;          /* enum node_state */
    uint64_t is_idle;        /* it has nothing to fetch and nothing to send */
    uint64_t received;       /* its place in the log: it has taken in all its messages up to there */
    uint64_t mark;           /* the sequence number of its log_mark */
    uint64_t order;          /* the latest --all-nodes command that it has obeyed */
    uint64_t has_good_seed;
    uint64_t queued, fetched, failed, skipped, outbox;
    uint64_t mark_hash; /* not in the roster */
};

struct termination_node {
    struct node_report report;
    uint64_t version;     /* the report's place on the board */
    int64_t heard_at;     /* when that last changed */
    uint64_t last_for_it; /* the place in the log of its latest message, as of `log_end` */
    bool has_lost_mark;   /* so it has links to send again, and its `received` means nothing */
};

struct termination {
    uint32_t count;
    struct termination_node *nodes; /* node I is at I - 1 */
    uint64_t log_end;               /* as it was before `last_for_it` was read */
};

/* Fills in the counts of a report from its node's store. */
void termination_count(struct node_report *report, struct txn *txn);

void termination_init(struct termination *termination, uint32_t count);
void termination_free(struct termination *termination);

/* Takes in a report from the board. One that has not changed for long makes a live node NODE_SILENT. */
void termination_hear(struct termination_node *node, const struct node_report *report, uint64_t version,
                      int64_t now);

static inline bool termination_is_live(const struct node_report *report)
{
    return report->state == NODE_RUNNING || report->state == NODE_PAUSED;
}

bool termination_all_idle(const struct termination *termination);

/* `log_end` must have been read after all the rest. */
bool termination_is_done(const struct termination *termination, uint64_t log_end);

/* Appends why the crawl is not done, as "node 2 is silent", and returns whether that needs the operator. */
bool termination_explain(const struct termination *termination, uint32_t self, struct buf *out);

const char *termination_state_name(enum node_state state);

/* The stored form of all the reports, and node `number` of it. False if it has no such node. */
void termination_write_roster(const struct termination *termination, struct buf *roster);
bool termination_read_roster(struct str roster, uint32_t number, struct node_report *report);
