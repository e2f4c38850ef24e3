/* comparison - whether a change is one that a reader would notice, and the lines that differ.
 *
 *     struct comparison comparison = {.conf = crawl.conf};
 *     struct change change = changes_of(&txn, &entry, 0);
 *     comparison_run(&comparison, &txn, &entry, &change);
 *     if (change.what == CHANGE_IN_CONTENT) ...
 *
 * What is compared is a page's status, its main text, and the targets of the links in that text. A feed is
 * compared by its links, JSON and XML without the attributes of the HTML in their strings, and any other file
 * by its bytes. */
#pragma once

#include "archive/reader.h"
#include "report/changes.h"
#include "web/text/prose.h"

/* Set the first three, and leave the rest zeros. It can compare page after page. */
struct comparison {
    const struct conf *conf;
    const struct prose_options *options; /* what counts as the text, or NULL for the main content */
    bool wants_diff;

    /* Of the latest page. */
    struct buf
        diff; /* a unified diff with its header, safe on a terminal; empty unless the content differs */
    bool selects_nothing; /* the user's selector matches nothing in either version */
    struct error damage;

    /* Private. */
    struct prose prose;
    struct comparison_version {
        struct reader reader;
        struct buf text, whole;
        bool is_there, is_html, is_opaque, has_match;
    } old, now;
};

/* Sets `change->what`, for a change that is new, changed or gone. It parses a page only if it must: when it
 * has changed, or for the diff. False if a version is damaged; `damage` then says how, and the change counts
 * as one of content. */
bool comparison_run(struct comparison *comparison, struct txn *txn, const struct url_entry *entry,
                    struct change *change);

void comparison_free(struct comparison *comparison);
