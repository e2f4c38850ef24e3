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

/* The file also keeps why the last run failed, since the store and the log may be just what could not be
 * written. A run begins by noting that it was killed, which also reserves the room on the disk, and replaces
 * that when it ends: by the cause of its failure, or by nothing. */
void lockfile_note_start(const struct crawl *crawl);
void lockfile_note_end(const struct crawl *crawl, const struct ring *ring);

/* Empty if the last run ended as it was asked to, or has not ended yet. */
struct error lockfile_last_failure(const struct crawl *crawl);
