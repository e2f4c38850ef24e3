/* broken - the links of a page that lead nowhere, each once.
 *
 *     for (struct url_entry entry = {0}; urls_next(&txn, &entry);)
 *         for (broken_open(broken, conf, &txn, &entry); broken_next(broken, &txn, &link);) ...
 *
 * A link is broken if it ends, after any redirects, in a 4xx or 5xx, a failed URL or a loop, or in a whole
 * HTML page that lacks its fragment. What is queued or skipped is not known to be broken.
 * Both calls may renew the transaction, so no view of the store outlasts them. */
#pragma once

#include "archive/links.h"

/* It lasts until the next call. */
struct broken_link {
    struct str from;
    struct str url;     /* with its fragment only if that is the problem */
    struct str problem; /* the status, a reason ("trap" for a loop) or "fragment" */
    struct str end;     /* where redirects led, or empty if there were none */
    enum reference_kind kind;
};

/* It keeps the fragments of recent targets, in a few megabytes. */
struct broken *broken_new(void);
void broken_free(struct broken *broken);

/* `conf` must last until the page's links have been taken. */
void broken_open(struct broken *broken, const struct conf *conf, struct txn *txn,
                 const struct url_entry *entry);
bool broken_next(struct broken *broken, struct txn *txn, struct broken_link *link);

/* One object: from, url, problem, kind, redirected_to. */
void broken_add_json(struct buf *out, const struct broken_link *link);
