/* browser - one headless Chromium in a container, with one tab, ready to be driven over the DevTools pipe.
 *
 * Every request of every page, frame and worker is paused and reported to us, and the scripts of renderd/page
 * run in each document before its own. */
#pragma once

#include "conf/options.h"
#include "renderd/container.h"
#include "renderd/devtools.h"

/* For each of the browser's processes. The heap of a page's scripts has a lower limit of its own. */
#define BROWSER_MEMORY (UINT64_C(2048) * MIB)

struct browser {
    struct container container;
    struct devtools devtools;
    char session[64]; /* of the tab */
    char frame[64];   /* the id of its main frame */
    int complaints;   /* the browser's standard error */
};

/* Fatal if it cannot start, with a message that says what to do. Afterwards the browser may die at any time,
 * which closes `devtools`. It cannot see the crawl's `directory`. */
void browser_start(struct browser *browser, const struct options *options, const char *directory);

static inline bool browser_is_running(const struct browser *browser)
{
    return browser->container.pid != 0;
}

/* Kills it. It need not be running. */
void browser_stop(struct browser *browser);

/* devtools_send() to the tab. */
int64_t browser_send(struct browser *browser, const char *method, json_t *params);
