/* supervisor - start the daemons, keep the pools at their sizes, replace the dead, and pass on signals. */
#pragma once

#include "proc/crawl.h"
#include "shm/presence.h"
#include "shm/run_state.h"

/* Makes the supervisor read the pools' sizes from the store at once. */
#define SUPERVISOR_RELOAD PRESENCE_RELOAD_SIGNAL

/* Takes the supervisor's lock on the directory, or exits if a crawl is running there. */
void supervisor_claim(struct crawl *crawl);

/* Returns the phase that the run ended in, once its daemons have exited. For PHASE_FAILED it sets `error`,
 * which is empty if a daemon has told the user itself. */
enum phase supervisor_run(struct crawl *crawl, struct error *error);
