/* sandbox - limit what a hostile page can do to a worker, and record which page crashed it. */
#pragma once

#include <stdint.h>

/* Caps the worker's memory. From here on a crash, or too much memory or CPU, is counted against the page that
 * the worker is processing: `blame` is called from a signal handler, and the worker dies. A SIGKILL is not.
 */
void sandbox_start(void (*blame)(void *context, uint64_t page), void *context);

/* Forbids sockets and exec with seccomp, for the rest of the process's life. */
void sandbox_lock_down(void);

/* Call these around the work on one page, which is named as `blame` wants it. Its size sets its CPU limit. */
void sandbox_enter(uint64_t page, uint64_t bytes);
void sandbox_leave(void);

/* Starts the page's CPU limit afresh. For a loop that has a time limit of its own. */
void sandbox_renew(void);
