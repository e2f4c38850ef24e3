/* request - what to send for a job: the headers, credentials and limits that the options and the store call
 * for, and what the job's kind adds to them. */
#pragma once

#include "spiderd/fetch/fetch_message.h"
#include "spiderd/jobs/secrets.h"

#define REQUEST_ACCEPT_HTML "text/html,application/xhtml+xml,*/*;q=0.8"

struct request {
    /* Its pointers lead into the settings, so they are good only until those are next reloaded. */
    struct fetch_request fetch;
    struct buf stored; /* the head as the store may keep it: no user's headers, credentials or cookies */
    const char *what;  /* for messages, if `fetch.needs_whole`: "only a part of robots.txt came" */
    bool ignores_robots;
    bool is_anonymous; /* a kind's `prepare` may set this: no cookies are sent, and none are taken */

    /* So may it these. */
    struct str more_cookies; /* as in a Cookie field. Those that the jar has by the same name win */
    bool stores_body;        /* `stored` gets the body too */

    /* Private. */
    struct secrets secrets;
    struct buf headers, excluded_types;
};

void request_build(struct request *request, const struct job *job, const struct fetch_endpoint *endpoint);
void request_free(struct request *request);

/* Whether the transfer was ended at its head because of `exclude-type`. */
bool request_was_excluded(const struct request *request, const struct fetch_response *response);

/* For a kind's `prepare`. Both add a header, unless the request or the user has one of that name. An empty
 * value is left out, and so is one with a line break, which a server's ETag may have. A secret is not stored.
 */
void request_add_header(struct request *request, struct str name, struct str value);
bool request_add_secret(struct request *request, struct str name, struct str value);

/* For `prepare`: sets `is_anonymous`, and leaves out the user's headers, credentials and certificate too. */
void request_make_anonymous(struct request *request);
