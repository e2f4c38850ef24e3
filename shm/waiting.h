/* waiting - what holds a run back, judged from one snapshot, and what would help. No I/O. */
#pragma once

#include "shm/snapshot.h"

struct waiting {
    /* One word for programs: start, spider, pause, writers, parsers, renderers, disk, rate, network, dns,
     * politeness, retry, cluster, add or unknown. NULL if the run has ended. */
    const char *cause;
    char on[RING_URL_SIZE + 64]; /* follows "waiting on" */
    const char *advice;          /* or NULL */
};

/* `awaits_seeds` says that nothing is queued, and that keep-running is on. */
struct waiting waiting_explain(const struct snapshot *snapshot, bool awaits_seeds);
