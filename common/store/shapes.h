/* shapes - a row for each shape of URL on an origin, with its counts and what has been learnt about it; the
 * URLs that each has had skipped; and fingerprints of text. frontier/junk has the rules. */
#pragma once

#include "store/urls.h"

/* The numbers of both enums are stored. */
enum shape_kind {
    SHAPE_LISTED,   /* ordinary pages link to its URLs */
    SHAPE_CHAIN,    /* each of its pages leads to the next, as in a calendar */
    SHAPE_FILTERS,  /* each of its pages leads to its own URL with something added */
    SHAPE_EMBEDDED, /* pages embed its URLs */
    SHAPE_KIND_COUNT
};

/* Why a page has not paid. */
enum shape_sign {
    SIGN_NONE,
    SIGN_NO_PAGE, /* an error or a redirect */
    SIGN_NOINDEX,
    SIGN_CANONICAL,
    SIGN_SAME_AS_REFERRER,
    SIGN_COPY, /* of another sample */
    SIGN_LITTLE_NEW,
    SIGN_BEACON,
    SIGN_COUNT
};

struct shape_row {
    uint64_t queued, fetched, skipped; /* its URLs in those states; skipped as junk. urls_save() keeps them */
    uint64_t unpaid;                   /* pages that have brought nothing new */
    uint64_t charged, cleared;         /* both only rise, and the difference is its debt */
    uint64_t held;                     /* URLs that it has had since it became junk */
    uint64_t example;                  /* the id of the URL that was charged last */
    uint64_t last_viewed, first_canonical; /* ids of URLs that its samples have pointed to */
    uint8_t variants;                      /* finer shapes that have been split off from it */
    uint8_t kind;                          /* enum shape_kind */
    uint8_t sign;                          /* enum shape_sign, of `example` */
    uint8_t spare[5];
};

struct shape {
    uint32_t origin, id;
    struct shape_row row;
    struct str label; /* a view; empty if it has had no URL of its own */
};

/* By `origin` and `id`. False, with nothing changed, if there is none. */
bool shapes_get(struct txn *txn, struct shape *shape);

/* False if the URL has no shape, as robots.txt has not, nor what an earlier release has stored. */
bool shapes_of_url(struct txn *txn, const struct url_row *row, struct shape *shape);

/* Moves to the next shape. Start with zeros; the transaction may be renewed between calls. */
bool shapes_next(struct txn *txn, struct shape *shape);

/* These add the shape if it is new. The first keeps its label. `label` may not be a view. */
void shapes_save(struct txn *txn, const struct shape *shape);
void shapes_relabel(struct txn *txn, const struct shape *shape, struct str label);

/* The oldest of its URLs that are skipped as junk. */
bool shapes_first_skipped(struct txn *txn, const struct shape *shape, uint64_t *url);

/* Notes that the page `url` has some text, and returns whether no other page was known to. An origin keeps
 * up to a million fingerprints, and as it nears that, new ones take the place of old ones. */
bool shapes_add_print(struct txn *txn, uint32_t origin, uint64_t print, uint64_t url);

/* For urls.c: follows a change of a URL's row. */
void shapes_count(struct txn *txn, uint64_t url, const struct url_row *old, const struct url_row *row);
