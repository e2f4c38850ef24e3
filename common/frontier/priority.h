/* priority - the order in which an origin's URLs are fetched. What pages embed goes first, so that a crawl
 * that ends early leaves whole pages. Then come the URLs that the user prefers, then the rest, and last those
 * of shapes that have not paid. store/queue.h has the bands. */
#pragma once

#include "frontier/scope.h"
#include "store/urls.h"

/* urls_want_fetch(), in the right band. If the URL is junk, it may be skipped instead. The caller saves the
 * row. */
void priority_want_fetch(struct txn *txn, struct url_row *row, const struct verdict *verdict);

/* For a queued or junk URL that has been found by another route, or whose verdict may have changed: moves it
 * to the band that it now belongs in, or brings it back. The caller saves the row. */
void priority_raise(struct txn *txn, struct url_row *row, const struct route *route,
                    const struct verdict *verdict);

/* Whether priority_raise() could do anything for this route, whatever the verdict. */
bool priority_could_rise(const struct url_row *row, const struct route *route);
