/* progress - one line on standard error that says how far long work has come. It is shown only on a terminal,
 * and only once the work has taken a moment. A process has one such line. */
#pragma once

#include <stdint.h>

/* Shows as "exporting: 1,200 of 5,000 pages (24%), 12 s left". The two texts are not copied. */
void progress_begin(const char *doing, const char *things, uint64_t total);

/* Cheap enough for every turn of a loop. `done` may pass the total, as the crawl may be running. */
void progress_update(uint64_t done);

/* Wipes the line, before other text or at the end. The next update may draw it again. Safe in a signal
 * handler. */
void progress_clear(void);
