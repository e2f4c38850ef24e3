/* job - work on the crawl in a child process, so that the event loop never waits for a scan or for the write
 * lock, and outlives whatever a stored page or a full disk does to the work. */
#pragma once

#include <event2/event.h>

#include "base/list.h"
#include "proc/crawl.h"

/* Runs in the child, on a crawl of its own. It appends JSON to `out`, or fails. */
typedef bool job_work(struct crawl *crawl, const void *input, struct buf *out, struct error *error);

struct job_plan {
    job_work *work;
    const void *input; /* need only last until job_start() returns, since the child has a copy */
    enum store_mode mode;
    bool in_background; /* it gives way to the crawl */

    /* Called once, from the loop, with the JSON or else the message. */
    void (*done)(void *context, bool succeeded, struct str output);
    void *context;
};

struct jobs {
    struct event_base *base;
    const char *directory;
    struct list running;
    unsigned readers, writers;
};

void jobs_init(struct jobs *jobs, struct event_base *base, const char *directory);

/* Fails if too many are running. Those that write are counted apart, so readers cannot crowd them out. */
bool job_start(struct jobs *jobs, struct job_plan plan, struct error *error);

/* Kills those that are running, which then fail. */
void jobs_end(struct jobs *jobs);
