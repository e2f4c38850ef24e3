/* supervisor - start the daemons, keep the pools at their sizes, replace the dead, and pass on signals. */
#pragma once

#include <signal.h>

#include "proc/crawl.h"
#include "shm/run_state.h"

/* Has it read the pool sizes again. */
#define SUPERVISOR_RELOAD SIGUSR1

/* Takes the supervisor's claim, or exits if a crawl is running there. */
void supervisor_claim(struct crawl *crawl);

/* Returns the phase that the run ended in, once its daemons have exited. For PHASE_FAILED it sets `error`,
 * which is empty if a daemon has told the user itself. */
enum phase supervisor_run(struct crawl *crawl, struct error *error);
