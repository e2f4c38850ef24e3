/* sandbox - keep what a page can do to a writer or a parser within that worker, and put the blame on the
 * page. */
#pragma once

#include "proc/daemon.h"

/* Caps the worker's memory. From here on a crash, or too much memory or CPU, is counted against the slot that
 * it is on. SIGKILL never is. */
void sandbox_start(struct daemon *daemon);

/* Gives up the network and exec, for good. */
void sandbox_lock_down(void);

/* Says which slot the worker is on, and the size of its page. */
void sandbox_enter(uint32_t slot, uint64_t bytes);
void sandbox_leave(void);
