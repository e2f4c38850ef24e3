/* route - how a crawl came to a URL, as it is stored. frontier/route.h has the rules for routes. */
#pragma once

#include <stdint.h>

enum {
    ROUTE_MAX_EMBEDS =
        4, /* as a player's frame, its two playlists and a segment. One more counts as a link */
    ROUTE_MAX_HOPS = 20,
    ROUTE_MAX_INDEXES = 5, /* sitemaps.org allows one, and some sites have two or three */
};

enum route_step {
    ROUTE_SEED,
    ROUTE_LINK,
    ROUTE_EMBED,
    ROUTE_REDIRECT,
    ROUTE_SITEMAP,
    ROUTE_ROBOTS,
    ROUTE_SCRIPT, /* a page's script asked for it, and nothing links to it or embeds it */
};

/* Only a page counts towards max-pages. A URL found in two roles takes the later one of this list. */
enum route_role { ROLE_PAGE, ROLE_SITEMAP, ROLE_ROBOTS };

enum route_flag {
    ROUTE_FROM_SEED = 1 << 0,  /* a seed, or where its own redirects and refreshes lead: it makes the scope */
    ROUTE_COOKIE_SET = 1 << 1, /* a redirect of this chain set a cookie, or its site had some */
    ROUTE_DOWNGRADED = 1 << 2, /* the route led from https to http, so no secret may follow it */
    ROUTE_ASSET = 1 << 3,      /* only images, scripts and the like name it, or a URL that redirects to it */
    ROUTE_ACTION = 1 << 4,     /* only links whose markup says that they change something name it */
    ROUTE_IN_SITEMAP = 1 << 5, /* a sitemap lists it, so it is never junk */
    ROUTE_ITSELF = 1 << 6,     /* a seed has led to it, but it does not bring its folder into the scope */
};

struct route {
    uint64_t via;            /* the id of the URL before, or 0 */
    uint32_t depth;          /* links from a seed */
    uint8_t step;            /* enum route_step: the last one */
    uint8_t role;            /* enum route_role */
    uint8_t embeds;          /* in a row, up to here */
    uint8_t hops;            /* redirects in a row */
    uint8_t flags;           /* enum route_flag */
    uint8_t handed_over;     /* by another node, so it is ours even if our Public Suffix List disagrees */
    uint8_t indexes;         /* the sitemap indexes above a sitemap */
    uint8_t referrer_policy; /* enum referrer_policy, for the request that this route leads to */
    uint8_t is_guess;        /* a sitemap that nobody has named: see frontier/sitemap_guess.h */
    uint8_t spare[3];
};

/* Which of a URL's own links are followed. Each includes those before it. */
enum follow_level { FOLLOW_REDIRECTS, FOLLOW_EMBEDS, FOLLOW_ALL };

/* "seed", "link", "embed", "redirect", "sitemap", "robots" or "script". */
const char *route_step_name(enum route_step step);
