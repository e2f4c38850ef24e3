/* stored_page - the page of a task, read from the store with all that a renderer needs to know of it. */
#pragma once

#include "archive/reader.h"
#include "proc/crawl.h"
#include "renderd/request.h"
#include "store/render/rendering.h"

/* All zeros is ready for use. What it holds are copies, which last until it is opened again. */
struct stored_page {
    uint64_t id; /* of the fetch */
    struct url_entry entry;
    struct reader reader;
    struct document *document;    /* as it came */
    struct rendering_row earlier; /* what has been done for this fetch already, if `has_earlier` */
    bool has_earlier;
    struct buf earlier_dom;
    uint64_t settings; /* a hash of the options on which a rendering of it depends */

    /* Private. */
    struct buf url, type;
    struct packer *packer;
};

/* Sets `id`, `entry` and `settings`, without touching what the server sent. False if it is nothing to render:
 * no longer its URL's latest response, or on a host for which `render` is never. */
bool stored_page_find(struct stored_page *page, struct crawl *crawl, struct txn *txn, uint64_t id);

/* Sets the rest, for a page that was found in this transaction. False if it is not HTML. */
bool stored_page_read(struct stored_page *page, struct crawl *crawl, struct txn *txn);

/* The rendering that stood for the page until now, which may be that of an earlier pass. False if it has no
 * DOM. `dom` lasts until the page is opened again. */
bool stored_page_last_rendering(struct stored_page *page, struct txn *txn, struct rendering_row *row,
                                struct str *dom);

const struct options *stored_page_options(const struct stored_page *page, const struct crawl *crawl);

/* The response to give the browser. It is empty for a hash route, which has none of its own. */
struct reply stored_page_reply(struct stored_page *page);

/* The cookies that its scripts may read, for Network.setCookies, or NULL if there are none. The others stay
 * with the spider. Release with json_decref(). */
json_t *stored_page_cookies(const struct stored_page *page, struct txn *txn);

void stored_page_free(struct stored_page *page);
