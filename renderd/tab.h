/* tab - show one page in the browser, answer its requests until it has settled, and take its DOM.
 *
 * The page's side of settling is renderd/page/settle.js. This side counts the open requests and the time. */
#pragma once

#include "base/map.h"
#include "renderd/browser.h"
#include "renderd/supply.h"
#include "store/render/rendering.h"

struct tab_page {
    const struct url_entry *entry;
    struct reply
        document;    /* its head is empty for a hash route, whose document is asked for like a script's */
    json_t *cookies; /* for Network.setCookies; may be NULL */
    int64_t timeout;
};

/* All zeros, with `supply.daemon` set, is a tab whose browser has not started. */
struct tab {
    struct browser browser;
    struct supply supply;

    /* Of the last page. */
    struct buf dom;
    int64_t duration;
    bool has_loaded; /* if not, the page before may be to blame for any trouble */

    /* Private. */
    bool is_blank;
    uint32_t pass, pages; /* in which the browser started, and that it has shown */
    struct arena arena;
    struct map open; /* the ids of the requests that the page has begun and not finished */
};

/* Clears what the tab and its supply say of the last page. */
void tab_forget_page(struct tab *tab);

/* Starts the browser if need be. RENDERING_NOT_TRIED means that the daemon is to end, or that the browser was
 * killed, so the page is not to blame. `dom` is empty unless the page was rendered, in whole or in part. */
enum rendering_end tab_render(struct tab *tab, const struct tab_page *page);

/* Leaves the last page, which could otherwise go on using the CPU. */
void tab_rest(struct tab *tab);

void tab_free(struct tab *tab);
