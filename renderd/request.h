/* request - a request that the browser has paused: what it asks for, whether a crawler should make it at all,
 * and the reply that lets the page go on. No I/O but the DevTools pipe. */
#pragma once

#include "base/arena.h"
#include "conf/options.h"
#include "renderd/devtools.h"
#include "store/render/script_requests.h"
#include "web/url/url.h"

enum request_kind {
    REQUEST_DOCUMENT, /* of the page or of a frame */
    REQUEST_CODE,     /* a script or a style sheet */
    REQUEST_DATA,     /* by fetch() or XMLHttpRequest */
    REQUEST_NEEDLESS, /* adds nothing to the DOM: a film, a beacon, a prefetch, a stream of events */
};

struct request {
    const char *id;
    enum request_kind kind;
    struct str frame, method;
    struct url url;    /* as it is stored: with a variant if the method or the headers call for one */
    struct str accept; /* empty if it takes anything */
    struct str origin; /* of the page, if this is a CORS request */
    bool is_preflight;
    struct script_request script;
};

/* Reads the parameters of Fetch.requestPaused, copying them to `arena`. If the crawl `has_credentials`, code
 * from another domain is a third party's request too, since a page can read it by running it, as with JSONP.
 */
struct request *request_read(struct arena *arena, const json_t *paused, const struct url *page,
                             bool has_credentials);

/* Gives the URL a variant that stands for this method, these headers and this body. */
void request_make_variant(struct request *request, struct arena *arena);

/* Why the options forbid it, or NULL. */
const char *request_objection(const struct request *request, const struct options *options);

struct reply {
    struct str head; /* as it came */
    struct str type; /* in place of its Content-Type, unless empty */
    struct str body; /* without its content coding */
};

/* Each request gets one of these three. */
void request_answer(const struct request *request, struct devtools *devtools, struct reply reply);
void request_answer_preflight(const struct request *request, struct devtools *devtools);
void request_fail(const struct request *request, struct devtools *devtools);
