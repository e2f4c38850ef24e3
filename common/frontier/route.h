/* route - the rules for routes: what each step adds to one, which steps are followed, and which of two routes
 * is the shorter. A route is how the crawl came to a URL; store/route.h has the struct. No I/O. */
#pragma once

#include <stdbool.h>

#include "store/route.h"

/* The route to the URL that `step` leads to from the URL `via`, which was itself reached by `from`. */
struct route route_extend(const struct route *from, uint64_t via, enum route_step step);

/* Whether such a step is taken from a URL that has this follow level and this route. */
bool route_is_followed(enum follow_level follow, const struct route *from, enum route_step step);

/* A URL's follow level if its response turns out to be HTML. A browser that asked for an image or a script
 * does not read HTML that comes in its place, so neither do we. */
static inline enum follow_level route_follow_level_in_html(enum follow_level follow,
                                                           const struct route *route)
{
    return (route->flags & ROUTE_ASSET) || route->step == ROUTE_SCRIPT ? FOLLOW_REDIRECTS : follow;
}

/* Fewer links from a seed; then fewer embeds in a row; then fewer sitemap indexes. */
bool route_is_shorter(const struct route *route, const struct route *than);
