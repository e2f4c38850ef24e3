/* forward - what a seed that only sends its visitors on does to the scope. No I/O.
 *
 * The user who types a seed means the page that their browser ends up on. So the URL that a seed forwards to
 * gets ROUTE_FROM_SEED in its turn, and frontier.h widens the scope by it. */
#pragma once

#include "frontier/route.h"
#include "web/links/reference.h"

/* How a reference could send a browser on without a click. */
enum forward_kind { FORWARD_NONE, FORWARD_REDIRECT, FORWARD_REFRESH };

/* The page that the references are on. */
struct forward_page {
    const struct url *url;
    const struct route *route;
    size_t links; /* that a reader can click */
};

enum forward_kind forward_kind_of(const struct reference *reference);

/* Sets or clears ROUTE_FROM_SEED in the route that leads from the page to `target`. Call it once all the
 * page's references have been counted. */
void forward_decide(const struct forward_page *page, enum forward_kind kind, const struct url *target,
                    struct route *route);
