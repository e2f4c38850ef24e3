/* changes - what the latest pass made of a URL, compared with the passes before it.
 *
 * A URL is there while it answers 2xx or 3xx, and is gone once it answers 404 or 410. Other errors and failed
 * fetches say nothing of the page, so they are passed over, now and in earlier passes. */
#pragma once

#include "store/urls.h"

enum change_kind { CHANGE_NONE, CHANGE_NEW, CHANGE_CHANGED, CHANGE_GONE, CHANGE_UNKNOWN };

struct change {
    enum change_kind kind; /* CHANGE_UNKNOWN: it was there, and this pass got an error or no answer */
    uint16_t status;       /* now; 0 if the fetch failed */
    uint16_t old_status;   /* these two are 0 if there was no answer before */
    uint32_t old_pass;
};

/* CHANGE_NONE also for what this pass has not come to, and for robots.txt and sitemaps. */
struct change changes_of(struct txn *txn, const struct url_entry *entry);

/* "new", "changed", "gone" or "unknown"; NULL for CHANGE_NONE. */
const char *changes_name(enum change_kind kind);

/* One object: url, change, status, previous_status, previous_pass. */
void changes_add_json(struct buf *out, const struct url_entry *entry, const struct change *change);
