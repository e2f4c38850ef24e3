/* devtools - the Chrome DevTools Protocol over a pair of pipes: JSON messages, each ending in a NUL.
 *
 * Nothing here blocks on a browser that has stopped reading, and nothing that it sends is trusted. */
#pragma once

#include <jansson.h>

#include "base/buf.h"

enum { DEVTOOLS_MOST_BYTES = 128 * MIB }; /* of one message from the browser */
enum { DEVTOOLS_BACKLOG = 8 * MIB };

struct devtools {
    int from, to;   /* the pipes, which do not block */
    bool is_closed; /* the browser has gone, or has sent too large a message */

    /* Private. */
    struct buf in, out;
    size_t taken, searched, sent;
    int64_t last_id;
    json_t *message;
};

/* Queues a command for a session, or with NULL for the browser itself. It takes over `params`, which may be
 * NULL. Returns the id that the reply will have. */
int64_t devtools_send(struct devtools *devtools, const char *session, const char *method, json_t *params);

/* Sends what is queued, and returns the next reply or event, which lasts until the next call. NULL if none
 * has come by `until`, a time of clock_now(); or after a signal; or if the pipe is closed. */
json_t *devtools_next(struct devtools *devtools, int64_t until);

/* Sends a command and returns its result, passing over all other messages. NULL if it fails or is late. */
json_t *devtools_call(struct devtools *devtools, const char *session, const char *method, json_t *params,
                      int64_t until);

/* Whether so much waits to be sent that no more bodies should be queued. */
static inline bool devtools_is_congested(const struct devtools *devtools)
{
    return devtools->out.len > DEVTOOLS_BACKLOG;
}

/* Closes the pipes, which asks the browser to exit. */
void devtools_close(struct devtools *devtools);

/* A member of a message by its path, such as "params.request.url". NULL, or the empty str, if it is absent.
 */
json_t *devtools_get(const json_t *message, const char *path);
struct str devtools_text(const json_t *message, const char *path);

/* The protocol carries bytes as base64. Decoding appends to `out`. */
json_t *devtools_encode(struct str bytes);
void devtools_decode(struct str base64, struct buf *out);
