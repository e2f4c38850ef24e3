/* links - the links of a stored page, by parsing it again. All zeros is ready, and it can be opened again.
 *
 *     for (struct url_entry entry = {0}; urls_next(&txn, &entry);)
 *         for (links_open(&links, crawl.conf, &txn, &entry); links_next(&links, &link);) ...
 */
#pragma once

#include "archive/reader.h"
#include "base/set.h"

struct link {
    struct url url;      /* without userinfo */
    struct str fragment; /* without its '#'; it may be empty */
    enum reference_kind kind;
};

struct links {
    bool with_fragments;      /* set it to keep fragments, so that /a#x and /a#y are two links */
    struct url from;          /* a copy of the page's URL */
    struct document document; /* see links_open_document() */

    /* Private. */
    struct buf from_text, resolved, bare, key;
    struct reader reader;
    enum follow_level follow;
    struct route route;
    struct set seen;
    struct spill found;
    struct str rest;
};

/* Finds the links that the crawl follows from this URL. An error page has none, and a URL that was only
 * checked has just the target of its redirect. The transaction is ended and begun again around the parsing,
 * so no view of the store outlasts the call. */
void links_open(struct links *links, const struct conf *conf, struct txn *txn, const struct url_entry *entry);

/* Each http or https link once, in the page's order. It lasts until the next links_open(). */
bool links_next(struct links *links, struct link *link);

/* Opens `links->document` on a page that is fetched, and finds no links. */
void links_open_document(struct links *links, const struct conf *conf, struct txn *txn,
                         const struct url_entry *entry);

/* Resolves a page's Location, as url_resolve() does. URL_NOT_WEB also if it is no redirect. */
enum url_result links_redirect(struct buf *out, const struct url *from, const struct page *page,
                               struct url *to);

/* "link", "embed", "redirect", "refresh" or "sitemap". */
const char *links_kind_name(enum reference_kind kind);

void links_free(struct links *links);
