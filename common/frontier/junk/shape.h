/* shape - which URLs of a site are of one kind. No I/O.
 *
 * A shape is a URL with wildcards for the parts that vary, as in /wiki.php?id=*&do=edit. A part is a segment
 * of the path or a parameter. It is taken to vary unless it is a plain word, and also if it names the page
 * that the link is on.
 *
 * Endless sets of URLs feed themselves: each month of a calendar links to the next, and each filter of a shop
 * adds another. A URL that is several such steps from an ordinary page has a shape apart, so that what is
 * learnt about it never touches the URLs that ordinary pages list. */
#pragma once

#include "store/shapes.h"
#include "web/url/url.h"

/* A URL's `kin`: how it relates to the page that it was found on. It is stored in its row. */
enum shape_kin {
    KIN_RUN = 3,           /* a mask: steps in a row between similar URLs, up to 3 */
    KIN_NARROWS = 1 << 2,  /* it is that page's URL with something added */
    KIN_VIEW = 1 << 3,     /* it names that page, as /a/print and /edit?page=a name /a */
    KIN_DYNAMIC = 1 << 4,  /* it has a query or a date, or it is an embed with a long number in its path */
    KIN_PAGED = 1 << 5,    /* it looks like a later page of a list */
    KIN_NARROWED = 1 << 6, /* it is two or more such additions from an ordinary page */
};

/* What a URL and its referrer tell. The ids are hashes, never 0. */
struct shape_guess {
    uint32_t fine;   /* with the values that are plain words, as in do=edit */
    uint32_t coarse; /* without them, for when a parameter turns out to have many */
    uint8_t kind;    /* enum shape_kind */
    uint8_t kin;
};

struct shape_source {
    const struct url *url; /* of the referrer, or NULL if there is none on this origin */
    uint8_t kin;           /* the referrer's own */
    uint32_t depth;        /* of the URL whose shape is wanted */
    bool is_embed;
};

struct shape_guess shape_guess(const struct url *url, const struct shape_source *source);

/* Whether `url` has all the words and numbers of `than`, and more. */
bool shape_narrows(const struct url *url, const struct url *than);

/* Whether `url` asks for the result of the same query in another format, as /list.pdf?sort=a does of
 * /list?sort=a. */
bool shape_is_other_format(const struct url *url, const struct url *of);
