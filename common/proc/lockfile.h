/* lockfile - run.lock, which allows a crawl directory one supervisor and one spider. A lock is held until the
 * process exits. */
#pragma once

#include "proc/crawl.h"

enum post { POST_SUPERVISOR, POST_SPIDER };

/* Fatal if another process holds the lock. It first waits a moment, in case that one is just exiting. */
void lockfile_take(const struct crawl *crawl, enum post post);

/* The same check, without taking the lock. */
void lockfile_expect_free(const struct crawl *crawl, enum post post);

/* The pid of the other process that holds the lock; 0 if none does, and -1 if it is in another pid namespace.
 */
int lockfile_holder(const struct crawl *crawl, enum post post);
