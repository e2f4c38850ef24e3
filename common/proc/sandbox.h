/* sandbox - limit what a hostile page can do to a writer or a parser, and record which page crashed it. */
#pragma once

#include "proc/daemon.h"

/* Caps the worker's memory. From here on a crash, or too much memory or CPU, is counted against the slot that
 * the worker is processing. A SIGKILL is not. */
void sandbox_start(struct daemon *daemon);

/* Forbids sockets and exec with seccomp, for the rest of the process's life. */
void sandbox_lock_down(void);

/* Call these around the work on one slot. The page's size sets its CPU limit. */
void sandbox_enter(uint32_t slot, uint64_t bytes);
void sandbox_leave(void);
