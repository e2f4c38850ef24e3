/* junk - give each URL its shape, and hold back those whose shape has proved to bring nothing new.
 * docs/junk.md has the rules, sample.h looks at pages, and learn.h keeps the score.
 *
 * Each page that brings nothing adds to its shape's debt, and a page that pays clears it. A shape whose debt
 * has reached JUNK_DEBT is junk. Its URLs are skipped, but for ever rarer samples. */
#pragma once

#include "frontier/junk/shape.h"
#include "frontier/scope.h"
#include "store/urls.h"

enum { JUNK_DEBT = 100, JUNK_DOUBTFUL_DEBT = 40 };

static inline uint64_t junk_debt(const struct shape_row *shape)
{
    return shape->charged - shape->cleared;
}

/* The pages of the shape that brought something new, or were given the benefit of the doubt. */
static inline uint64_t junk_paid(const struct shape_row *shape)
{
    return shape->fetched - MIN(shape->fetched, shape->unpaid);
}

/* Whether it is a shape of tiny embeds that differ only in their URLs. */
static inline bool junk_has_beacons(const struct shape_row *shape)
{
    return shape->sign == SIGN_BEACON && junk_paid(shape) <= 1;
}

/* Only reads. */
struct shape_guess junk_guess(struct txn *txn, const struct url *url, const struct route *route);

/* For a URL that has none yet, and is about to be saved. */
void junk_give_shape(struct txn *txn, struct url_entry *entry, const struct shape_guess *guess);

/* Whether a URL with this route can be junk: an ordinary link, and not a seed, an embed, the target of a
 * redirect or an entry of a sitemap. */
bool junk_may_be(const struct route *route);

/* For a row that has just been made due in BAND_NORMAL, and is about to be saved. If its shape is in debt,
 * moves it to a later band or skips it. */
void junk_hold_back(struct txn *txn, struct url_row *row, const struct verdict *verdict);

/* What the spider should do with a queued URL, since its shape may have turned out badly meanwhile. */
enum junk_advice {
    JUNK_GO_ON,
    JUNK_ON_TRIAL, /* fetch it, but do not run far ahead of the parsers, whose verdict is still to come */
    JUNK_RETURN,   /* report it as REASON_JUNK without a request, and junk_hold_back() will decide */
};
enum junk_advice junk_advise(struct txn *txn, const struct url_row *row, const struct verdict *verdict);

/* Whether every page of this URL's shape is worth a close look just now. */
bool junk_is_on_trial(const struct url_row *row, const struct shape_row *shape);

/* Whether the URL is of a shape that has beacons. A site makes a new such URL for
 * each visit, so a later pass does not fetch the old ones again. */
bool junk_is_beacon(struct txn *txn, const struct url_row *row);
