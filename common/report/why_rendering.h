/* why_rendering - say why a page was rendered or not, and how that went. */
#pragma once

#include "conf/options.h"
#include "store/urls.h"

/* Appends a clause that begins "yes", "in part", "no" or "not yet". Nothing if the URL is not an HTML page.
 */
void why_rendering_add(struct buf *out, struct txn *txn, const struct url_row *row,
                       const struct options *options);

/* Appends how many pages of a crawl were rendered, were cut short, failed and still wait. Nothing if it
 * renders none. */
void why_rendering_add_totals(struct buf *out, const struct totals *totals);
