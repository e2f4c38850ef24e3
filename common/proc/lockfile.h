/* lockfile - the two posts that only one process may hold on a crawl directory. A claim lasts until the exit.
 */
#pragma once

#include "proc/crawl.h"

enum post { POST_SUPERVISOR, POST_SPIDER };

/* Fatal if another process has it, after a short wait for one that is just exiting. */
void lockfile_take(const struct crawl *crawl, enum post post);

/* The same, without taking it. */
void lockfile_expect_free(const struct crawl *crawl, enum post post);

/* The pid of the other process that has it; 0 if none has, and -1 if it is in another pid namespace. */
int lockfile_holder(const struct crawl *crawl, enum post post);
