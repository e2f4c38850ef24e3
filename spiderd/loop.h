/* loop - the spider's event loop, which turns queue entries into records in the ring.
 *
 * In each round it learns from the store which origins have work (queue_watch.c), takes their jobs through
 * the steps of fetching (steps.c) in the order that the scheduler gives (sched/), and puts the results in the
 * ring (publish.c). While there is anything to fetch, it never waits for the store's write lock: whatever
 * must be stored goes through the ring. */
#pragma once

#include "proc/daemon.h"

/* Returns when the run has ended. */
void loop_run(struct daemon *daemon);
