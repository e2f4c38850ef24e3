/* guard - who may use the dashboard. No I/O but the making of a token.
 *
 * Any page in the user's browser can send requests to loopback, and by rebinding its own name can read the
 * replies. So the Host must be a name of ours, an Origin must be that very host, and changes need the token.
 */
#pragma once

#include "base/error.h"
#include "web/url/address.h"

enum { GUARD_SHORTEST_TOKEN = 16, GUARD_LONGEST_TOKEN = 256 };

struct guard {
    char token[GUARD_LONGEST_TOKEN + 1];
    bool reading_needs_token;
    struct str
        names; /* of ours, between commas; loopback's and the address that was called need no mention */
};

/* The headers are empty if they are absent. */
struct guard_request {
    struct str host, origin, fetch_site, fetch_mode, authorization;
    struct str token;      /* from the query */
    struct address called; /* our end of the connection */
};

void guard_make_token(struct guard *guard);
bool guard_set_token(struct guard *guard, struct str token, struct error *error);

bool guard_knows_host(const struct guard *guard, const struct guard_request *request);

/* Whether a page of another origin sent it. Following a link to us does not count. */
bool guard_is_foreign(const struct guard_request *request);

bool guard_has_token(const struct guard *guard, const struct guard_request *request);
