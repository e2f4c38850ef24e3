/* server - what the files of the dashboard share, and the answer to each path of routes.c.
 *
 * One event loop answers every request, and only reads the store, a bounded number of rows at a time. What
 * takes longer or writes is a job. */
#pragma once

#include <event2/http.h>
#include <event2/keyvalq_struct.h>

#include "cli/serve/guard.h"
#include "cli/serve/job.h"
#include "cli/serve/report.h"

struct server {
    struct crawl crawl;
    ino_t identity; /* of the store that is open */
    struct guard guard;
    struct jobs jobs;
    struct report_cache summary, hosts, shapes, broken, changes;
};

/* One request. `http` lasts until it has had its reply, and the rest until the answer returns. */
struct call {
    struct server *server;
    struct evhttp_request *http;
    struct evkeyvalq query;
};

void routes_answer(struct server *server, struct evhttp_request *http);

/* False if there is no such file. The page itself can come with another status than 200. */
bool assets_answer(struct evhttp_request *http, const char *path, int status);

/* Appends the --dir for commands that the page suggests. The path is absolute, since the reader's shell may
 * be anywhere. */
void live_add_dir_flag(struct buf *out, const struct crawl *crawl);

/* Adds the member "stamp", which differs whenever any URL's row may. */
void live_add_stamp(struct buf *out, const struct totals *totals);

void live_answer_status(struct call *call);
void live_answer_timeline(struct call *call);
void metrics_answer(struct call *call);
void explain_answer(struct call *call);
void search_answer(struct call *call);
void hosts_answer(struct call *call);
void shapes_answer(struct call *call);
void summary_answer(struct call *call);
void broken_answer(struct call *call);
void changes_answer(struct call *call);
void changes_answer_diff(struct call *call);
void actions_answer_pause(struct call *call);
void actions_answer_resume(struct call *call);
void actions_answer_stop(struct call *call);
void actions_answer_pools(struct call *call);
void actions_answer_replace(struct call *call);
