/* changes - whether a URL is new, changed or gone since an earlier pass. Only rows and heads are read;
 * comparison.h looks into the pages.
 *
 * A URL is there while it answers 2xx or 3xx, and is gone once it answers 404 or 410. Other errors and failed
 * fetches say nothing of the page, so they are passed over, now and in earlier passes. */
#pragma once

#include "store/urls.h"

enum change_kind { CHANGE_NONE, CHANGE_NEW, CHANGE_CHANGED, CHANGE_GONE, CHANGE_UNKNOWN };

enum change_what {
    CHANGE_NOT_COMPARED,
    CHANGE_IN_CONTENT, /* a document is new or gone, or has another status, main text or links in that text */
    CHANGE_IN_MARKUP,  /* its bytes differ, and none of those do */
    CHANGE_IN_EMBED,   /* it is no document, but an image, a script or the like */
};

struct change {
    enum change_kind kind; /* CHANGE_UNKNOWN: it was there, and this pass got an error or no answer */
    enum change_what what; /* set by comparison_run() */
    uint16_t status;       /* now; 0 if the fetch failed */
    uint16_t old_status;   /* these three are 0 if there was no answer before */
    uint32_t old_pass;
    uint64_t old_page;     /* its fetch id */
    uint64_t old_dom, dom; /* the responses whose renderings are compared, or 0 */
};

/* Compares the URL with what it was when pass `since` ended; 0 stands for the pass before the latest.
 * CHANGE_NONE also if it has not been tried since then, and for robots.txt and sitemaps. */
struct change changes_of(struct txn *txn, const struct url_entry *entry, uint32_t since);

/* "new", "changed", "gone" or "unknown"; NULL for CHANGE_NONE. */
const char *changes_name(enum change_kind kind);

/* One object: url, change, status, previous_status, previous_pass; what, if it was compared; and
 * diff, unless that is empty. An embed's `what` is "markup". */
void changes_add_json(struct buf *out, const struct url_entry *entry, const struct change *change,
                      struct str diff);
