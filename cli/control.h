/* control - change a crawl, running or not. For the commands and the dashboard.
 * Those that can fail return false with a message. To set or to kill, the crawl must be open for writing. */
#pragma once

#include "proc/crawl.h"

/* Stores options, which then last, and tells the running daemons. */
bool control_set(struct crawl *crawl, const struct settings *settings, struct error *error);

/* Has the daemons and their supervisor read the store again. */
void control_notify(struct crawl *crawl);

/* Whether any process runs or is about to run this crawl, in whatever container and of whatever build. */
bool control_is_running(const struct crawl *crawl);

/* These fail if nothing is running. With `wait` they return once it has happened, or fail after two minutes.
 */
bool control_pause(struct crawl *crawl, bool pause, bool wait, struct error *error);
bool control_stop(struct crawl *crawl, bool wait, struct error *error);

/* For a crawl that has been told to stop in another way. */
bool control_await_end(struct crawl *crawl, struct error *error);

/* Without `replace`, its pool shrinks by one. */
bool control_kill(struct crawl *crawl, uint32_t serial, bool replace, struct error *error);
