/* versions - the responses that one URL has had, pass after pass. Only rows and heads are read.
 *
 *     for (struct page page = {0}; versions_previous(txn, &entry, &page);) ...
 */
#pragma once

#include "store/pages.h"
#include "store/urls.h"

/* Reads one response of a URL. If it is damaged, this names the URL to damage_pass_over(), leaves a page of
 * zeros with `is_damaged` set, and returns false. */
bool versions_get(struct txn *txn, struct str url, uint64_t id, struct page *page);

/* Moves to the response before `page`, or to the latest if `page->id` is 0. False after the oldest, and at
 * one that is damaged, as above. */
bool versions_previous(struct txn *txn, const struct url_entry *entry, struct page *page);

/* Makes a row say what it said of its page when `pass` ended: `page`, `latest`, `status`, `state` and the
 * flags that describe the page. A URL that had no response by then becomes queued, with no page. Pass 0
 * stands for the latest, and changes nothing. Such a row is only for reading. False if a response on the way
 * is damaged. */
bool versions_rewind(struct txn *txn, struct url_row *row, uint32_t pass);

/* The fetch id of the latest of its responses whose head is damaged or missing, or 0 if none is. */
uint64_t versions_find_damaged(struct txn *txn, const struct url_row *row);

/* For a report that rests on this pass. versions_parse_pass() calls it. */
void versions_warn_if_pruned(uint32_t pass, const struct totals *totals);

/* Reads the value of a flag such as --pass. A bad number, or a pass that has not begun, ends the process. */
uint32_t versions_parse_pass(const char *flag, const char *text, const struct totals *totals);
