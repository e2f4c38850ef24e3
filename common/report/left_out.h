/* left_out - say what a crawl has left out on the strength of a site's word, of what it has learnt, or of the
 * user's patterns. */
#pragma once

#include "frontier/scope.h"
#include "report/remarks.h"
#include "store/urls.h"

/* Adds the summary's remarks on junk, nofollow and each pattern. It renews the transaction as it goes. */
void left_out_summarise(struct remarks *remarks, struct txn *txn, struct scope *scope);

/* For a URL that the crawl does not know: looks for a page that links to it and says nofollow, and appends
 * that page's URL. Only so many such pages are parsed, and `*is_complete` says whether that was all of them.
 * It renews the transaction. */
bool left_out_find_nofollow(struct buf *out, struct txn *txn, const struct conf *conf, const struct url *url,
                            bool *is_complete);

/* Appends the rule that decided on a skipped URL, with the user's pattern or the shape if there is one. */
void left_out_add_rule(struct buf *out, struct txn *txn, struct scope *scope, const struct url_entry *entry);
