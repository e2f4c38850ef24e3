/* way - how a crawl came to a URL, and what its rules make of that. These values are stored. */
#pragma once

#include <stdint.h>

#include "web/reason.h"

enum {
    WAY_MAX_EMBEDS = 3, /* one more embed in a row counts as a link */
    WAY_MAX_HOPS = 20,
    WAY_MAX_INDEXES = 5, /* sitemaps.org allows one, and some sites have two or three */
};

enum way_step { WAY_SEED, WAY_LINK, WAY_EMBED, WAY_REDIRECT, WAY_SITEMAP, WAY_ROBOTS };

/* Only a page counts towards max-pages. A URL found in two roles takes the later one of this list. */
enum way_role { ROLE_PAGE, ROLE_SITEMAP, ROLE_ROBOTS };

enum way_flag {
    WAY_FROM_SEED = 1 << 0,  /* a seed, or where its own redirects and refreshes lead: it makes the scope */
    WAY_COOKIE_SET = 1 << 1, /* a redirect of this chain set a cookie, or its site had some */
    WAY_DOWNGRADED = 1 << 2, /* the way led from https to http, so no secret may follow it */
    WAY_ASSET = 1 << 3,      /* only images, scripts and the like name it, or a URL that redirects to it */
};

struct way {
    uint64_t via;        /* the id of the URL before, or 0 */
    uint32_t depth;      /* links from a seed */
    uint8_t step;        /* enum way_step: the last one */
    uint8_t role;        /* enum way_role */
    uint8_t embeds;      /* in a row, up to here */
    uint8_t hops;        /* redirects in a row */
    uint8_t flags;       /* enum way_flag */
    uint8_t handed_over; /* by another node, so it is ours even if our Public Suffix List disagrees */
    uint8_t indexes;     /* the sitemap indexes above a sitemap */
    uint8_t spare[5];
};

/* Which of a URL's own links are followed. Each includes those before it. */
enum reach { REACH_REDIRECTS, REACH_EMBEDS, REACH_ALL };

struct verdict {
    enum reason reason; /* REASON_NONE if it is to be fetched */
    enum reach reach;
    bool obey_robots;
};

/* The way to what `step` leads to from the URL `via`, which was itself reached by `from`. */
struct way way_follow(const struct way *from, uint64_t via, enum way_step step);

/* Whether a URL with this reach has such a step followed. */
bool way_is_followed(enum reach reach, const struct way *from, enum way_step step);

/* What is left of a URL's reach if its answer is HTML, which no browser reads in an asset. */
static inline enum reach way_reach_in_html(enum reach reach, const struct way *way)
{
    return way->flags & WAY_ASSET ? REACH_REDIRECTS : reach;
}

bool way_is_shorter(const struct way *way, const struct way *than);

/* "seed", "link", "embed", "redirect", "sitemap" or "robots". */
const char *way_step_name(enum way_step step);
