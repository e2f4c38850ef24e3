/* links - the links of a stored page, by parsing it again. All zeros is ready, and it can be opened again.
 *
 *     for (struct url_entry entry = {0}; urls_next(&txn, &entry);)
 *         for (links_open(&links, crawl.conf, &txn, &entry); links_next(&links, &link);) ...
 */
#pragma once

#include "archive/reader.h"
#include "base/set.h"
#include "web/links/anchor.h"

struct link {
    struct url url;      /* without userinfo */
    struct str fragment; /* without its '#'; it may be empty */
    struct str text;     /* as anchor.h gives it, where the link first comes */
    enum reference_kind kind;
    uint32_t line;          /* of the page's source, from 1; or 0 if it has none, as in a header */
    enum url_result result; /* unless it is URL_OK, `url.text` is the link as written, and no URL */
    bool is_for_programs;   /* see struct reference */
};

struct links {
    bool with_fragments; /* set it to keep fragments, so that /a#x and /a#y are two links */
    bool with_text;      /* set it to have the text and the line of each link */
    bool with_invalid;   /* set it to have links that are no valid URL, or too long a one */
    struct url from;     /* a copy of the page's URL */
    bool is_html;        /* the page has been read, and is HTML */

    /* Private. */
    struct buf from_text, resolved, bare, key, text;
    struct anchors anchors;
    bool has_anchors;
    struct str source; /* the page's text, from the place up to which its lines have been counted */
    uint32_t line;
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

/* The same in two steps, for a caller that opens the page itself, with READER_MARKUP or more. */
bool links_may_have(const struct url_row *row);
void links_find(struct links *links, const struct url_entry *entry, struct reader *reader);

/* Each http or https link once, in the page's order. It lasts until the next links_open(). */
bool links_next(struct links *links, struct link *link);

/* Resolves a page's Location, as url_resolve() does. URL_NOT_WEB also if it is no redirect. */
enum url_result links_redirect(struct buf *out, const struct url *from, const struct page *page,
                               struct url *to);

/* "link", "embed", "redirect", "refresh" or "sitemap". */
const char *links_kind_name(enum reference_kind kind);

void links_free(struct links *links);
