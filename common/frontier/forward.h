/* forward - what a seed that only sends its visitors on does to the scope. No I/O.
 *
 * The user who types a seed means the page that their browser ends up on. So the URL that a seed forwards to
 * gets ROUTE_FROM_SEED in its turn, and frontier.h widens the scope by it. A seed forwards by a redirect, by
 * a prompt refresh on a stub, or by a frame that is all there is. A sitemap or a feed stands for its entries.
 */
#pragma once

#include "frontier/route.h"
#include "web/links/document.h"

/* How a reference could send a visitor on without a click. */
enum forward_kind {
    FORWARD_NONE,
    FORWARD_REDIRECT,
    FORWARD_AT_ONCE, /* a refresh with no delay */
    FORWARD_SOON,    /* one within ten seconds */
    FORWARD_FRAME,
    FORWARD_ENTRY, /* of a sitemap or a feed */
};

/* The page that the references are on. */
struct forward_page {
    const struct url *url;
    const struct route *route;
    struct document *document; /* NULL if there is none, as for an error */

    /* Set by the functions below. */
    size_t links, frames;
    bool is_folder; /* it forwards to a folder, to something below its own path, or to a login */
};

/* Call it for each of the page's references. It is FORWARD_NONE for all but redirects and instant refreshes,
 * unless the page is a seed's. */
enum forward_kind forward_note(struct forward_page *page, const struct reference *reference);

/* Once all have been noted: sets or clears ROUTE_FROM_SEED and ROUTE_ITSELF in the route from the page to
 * `target`. Returns whether a browser would go there unasked, so that nofollow does not apply. */
bool forward_decide(struct forward_page *page, enum forward_kind kind, const struct url *target,
                    struct route *route);

/* Whether a URL that a seed's route has led to opens only itself and what is below it. That holds for one
 * like /docs, which may be a folder, until it has answered. */
bool forward_opens_only_itself(const struct url *url, const struct route *route);

/* Once all have been decided: whether the page was such a URL, and has turned out to be a page. It then opens
 * the folder that it is in. */
bool forward_opens_folder(const struct forward_page *page);
