/* lookup - find the URL that the user typed among those of a crawl. */
#pragma once

#include "store/urls.h"

/* `entry->url` becomes a view of `text`: the stored spelling, or what was typed if the crawl does not know
 * it. What is no URL at all is fatal. */
bool lookup_find(struct txn *txn, const char *typed, struct buf *text, struct url_entry *entry);

/* An unknown URL is fatal too. */
void lookup_need(struct txn *txn, const char *typed, struct buf *text, struct url_entry *entry);
