/* fetch - an HTTP request in; a response or a typed error out, by callback.
 *
 * It knows nothing of the store, the ring or the scheduler. It follows no redirect, keeps no cookie and makes
 * no retry: those are the caller's. Call it from the one thread that runs `events`; the callbacks come in
 * that thread too, however many others do the work. So a scheduler above it needs no locks, and counts
 * exactly. */
#pragma once

#include <event2/event.h>

#include "spiderd/fetch/fetch_message.h"

/* With more than one thread, each has an event loop and connections of its own, and requests are divided
 * between them by their keys. With one, the transfers run on `events` itself. */
struct fetch *fetch_new(struct event_base *events, size_t threads);

/* Cancels what is in flight, and closes all connections. */
void fetch_free(struct fetch *fetch);

/* Call this before the first request, and whenever a limit changes. `rate` is in bytes a second for all
 * transfers together, or INT64_MAX. It raises the process's limit on open files as far as it needs to. */
void fetch_set_limits(struct fetch *fetch, size_t connections, int64_t rate);

/* Where large bodies go: see download.h. */
struct download_pool *fetch_downloads(struct fetch *fetch);

/* Copies the request, which goes out at the next fetch_flush(). `done` is called exactly once, from the event
 * loop or from fetch_cancel_all(). The response lasts until it returns; to keep the body, move it out and
 * leave zeros in its place. `done` may start other requests. The result is good until `done`. */
struct transfer *fetch_start(struct fetch *fetch, const struct fetch_request *request,
                             void (*done)(void *context, struct fetch_response *response), void *context);
void fetch_flush(struct fetch *fetch);

/* Asks for a transfer to end soon with FETCH_CANCELLED, unless more than `most_lost` bytes of its body have
 * come by then. It may also end by itself first. */
void fetch_cancel(struct fetch *fetch, struct transfer *transfer, uint64_t most_lost);

/* Returns once every request has had its `done`. Those that had not ended get FETCH_CANCELLED.
 * It may not be called from a `done`. */
void fetch_cancel_all(struct fetch *fetch);

/* The requests that have not had their `done`. */
size_t fetch_count(const struct fetch *fetch);

/* How many requests the caller may have in flight: `connections`, or fewer if descriptors are short. */
size_t fetch_connections(const struct fetch *fetch);

/* How many connections stay open between requests, in all, if the keys in use are evenly spread. */
size_t fetch_connections_kept(const struct fetch *fetch);

/* Gives it the file at a response's `issuer_url`, to complete the chains that name that URL. */
void fetch_add_issuer(struct fetch *fetch, struct str url, struct str file);
bool fetch_has_issuer(struct fetch *fetch, struct str url);

/* Whether more has come than `rate` allows. If so, the event loop is woken when that is over. */
bool fetch_is_over_rate(struct fetch *fetch);

/* How many transfers are being held back by `rate`. */
size_t fetch_throttled(const struct fetch *fetch);

/* The bytes of bodies that have come since the last call, in transfers that have ended or not. */
uint64_t fetch_take_received(struct fetch *fetch);
