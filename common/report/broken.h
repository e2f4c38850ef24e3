/* broken - the links of a page that lead nowhere, each once.
 *
 *     for (struct url_entry entry = {0}; urls_next(&txn, &entry);)
 *         for (broken_open(broken, conf, &txn, &entry); broken_next(broken, &txn, &link);) ...
 *
 * A link is broken if it is no valid URL, or ends, after any redirects, in a 4xx or 5xx, a failed URL or a
 * loop, or in a whole HTML page that lacks its fragment. A link of which that is not known is counted as
 * unchecked. Both calls may renew the transaction, so no view of the store outlasts them. */
#pragma once

#include "archive/links.h"
#include "report/filter.h"

/* It lasts until the next call. */
struct broken_link {
    struct str from;
    struct str url;     /* with its fragment only if that is the problem */
    struct str problem; /* the status, a reason ("trap" for a loop), "fragment" or "invalid" */
    struct str end;     /* where redirects led, or empty if there were none */
    enum reference_kind kind;
    struct str text; /* that a reader sees, or empty */
    uint32_t line;   /* or 0 */
};

/* Why a link was not checked. The causes before these are the reasons for which its target was skipped. */
enum broken_unchecked {
    UNCHECKED_QUEUED = REASON_COUNT,
    UNCHECKED_NOFOLLOW,
    UNCHECKED_ELSEWHERE,
    UNCHECKED_REFUSED,
    UNCHECKED_FRAGMENT,
    UNCHECKED_FOR_PROGRAMS,
    UNCHECKED_DAMAGED,
    UNCHECKED_UNKNOWN,
    UNCHECKED_IGNORED,
    UNCHECKED_ACCEPTED,
    UNCHECKED_COUNT
};

/* What the user does not want to hear of. All zeros is nothing. */
struct broken_excuses {
    struct patterns ignored; /* of links */
    struct filter accepted;  /* of statuses, if it is `by_status` */
};

/* It keeps the fragments of recent targets, in a few megabytes. */
struct broken *broken_new(void);
void broken_free(struct broken *broken);

/* `excuses` must last as long as `broken`. */
void broken_excuse(struct broken *broken, const struct broken_excuses *excuses);

/* `conf` must last until the page's links have been taken. */
void broken_open(struct broken *broken, const struct conf *conf, struct txn *txn,
                 const struct url_entry *entry);
bool broken_next(struct broken *broken, struct txn *txn, struct broken_link *link);

/* The links so far that were not checked for this cause, each once for a page; and words for the cause. */
uint64_t broken_unchecked(const struct broken *broken, int cause);
const char *broken_unchecked_text(int cause);

/* How many of the HTML pages so far were stored only in part, so that their later links are not known. */
uint64_t broken_cut_pages(const struct broken *broken);

/* One object, and only its members: from, url, problem, kind, redirected_to, text, line. */
void broken_add_json(struct buf *out, const struct broken_link *link);
void broken_add_members(struct buf *out, const struct broken_link *link);
