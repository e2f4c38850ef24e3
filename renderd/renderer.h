/* renderer - the loop of renderd: claim a task, decide whether its page needs a browser, and render it.
 *
 * A task goes in the same commit that stores its rendering and the links in that, so a kill loses nothing. */
#pragma once

#include "proc/daemon.h"

/* Returns when the daemon is to end, with its browser stopped. */
void renderer_run(struct daemon *daemon);
