/* route - how a crawl came to a URL, and what its rules make of that. These values are stored. */
#pragma once

#include <stdint.h>

#include "web/reason.h"

enum {
    ROUTE_MAX_EMBEDS = 3, /* one more embed in a row counts as a link */
    ROUTE_MAX_HOPS = 20,
    ROUTE_MAX_INDEXES = 5, /* sitemaps.org allows one, and some sites have two or three */
};

enum route_step { ROUTE_SEED, ROUTE_LINK, ROUTE_EMBED, ROUTE_REDIRECT, ROUTE_SITEMAP, ROUTE_ROBOTS };

/* Only a page counts towards max-pages. A URL found in two roles takes the later one of this list. */
enum route_role { ROLE_PAGE, ROLE_SITEMAP, ROLE_ROBOTS };

enum route_flag {
    ROUTE_FROM_SEED = 1 << 0,  /* a seed, or where its own redirects and refreshes lead: it makes the scope */
    ROUTE_COOKIE_SET = 1 << 1, /* a redirect of this chain set a cookie, or its site had some */
    ROUTE_DOWNGRADED = 1 << 2, /* the way led from https to http, so no secret may follow it */
    ROUTE_ASSET = 1 << 3,      /* only images, scripts and the like name it, or a URL that redirects to it */
};

struct route {
    uint64_t via;        /* the id of the URL before, or 0 */
    uint32_t depth;      /* links from a seed */
    uint8_t step;        /* enum route_step: the last one */
    uint8_t role;        /* enum route_role */
    uint8_t embeds;      /* in a row, up to here */
    uint8_t hops;        /* redirects in a row */
    uint8_t flags;       /* enum route_flag */
    uint8_t handed_over; /* by another node, so it is ours even if our Public Suffix List disagrees */
    uint8_t indexes;     /* the sitemap indexes above a sitemap */
    uint8_t spare[5];
};

/* Which of a URL's own links are followed. Each includes those before it. */
enum follow_level { FOLLOW_REDIRECTS, FOLLOW_EMBEDS, FOLLOW_ALL };

struct verdict {
    enum reason reason; /* REASON_NONE if it is to be fetched */
    enum follow_level follow;
    bool obey_robots;
};

/* The way to what `step` leads to from the URL `via`, which was itself reached by `from`. */
struct route route_extend(const struct route *from, uint64_t via, enum route_step step);

/* Whether a URL with this reach has such a step followed. */
bool route_is_followed(enum follow_level follow, const struct route *from, enum route_step step);

/* What is left of a URL's reach if its answer is HTML, which no browser reads in an asset. */
static inline enum follow_level route_follow_level_in_html(enum follow_level follow,
                                                           const struct route *route)
{
    return route->flags & ROUTE_ASSET ? FOLLOW_REDIRECTS : follow;
}

bool route_is_shorter(const struct route *route, const struct route *than);

/* "seed", "link", "embed", "redirect", "sitemap" or "robots". */
const char *route_step_name(enum route_step step);
