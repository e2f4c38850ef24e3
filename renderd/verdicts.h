/* verdicts - commit what has been decided about pages, and end their tasks. Pages that need no browser are
 * gathered, so that a static site costs one commit for many. */
#pragma once

#include "proc/crawl.h"
#include "store/render/rendering.h"

enum { VERDICTS_AT_ONCE = 64 };

struct verdict_on_page {
    uint64_t page, url;
    uint64_t group; /* or 0; see choice.h */

    /* As they were when the page was read. If either has changed by the commit, the task stays. */
    uint16_t route_version;
    struct hash128 settings_digest;

    struct rendering rendering;
    struct str packed_dom;
};

/* All zeros is empty. */
struct verdicts {
    struct verdict_on_page list[VERDICTS_AT_ONCE];
    size_t count;
};

/* For a page that may not need a browser. If it has a group, that decides. A `url` of 0 only ends the task.
 */
void verdicts_add(struct verdicts *verdicts, struct verdict_on_page verdict);

/* Returns whether some of the pages are to be rendered after all. Their tasks stay, with that choice stored.
 */
bool verdicts_commit(struct verdicts *verdicts, struct crawl *crawl);

/* For a page whose links have been offered again. */
void verdicts_end_task(struct txn *txn, const struct verdict_on_page *verdict);

/* For a page that the browser has had. `has_gained` is what choice_has_gained() said. */
void verdicts_put_rendered(struct txn *txn, struct verdict_on_page verdict, bool has_gained);

/* For a page that crashes renderers. It keeps a DOM that it has already. */
void verdicts_put_given_up(struct txn *txn, struct verdict_on_page verdict);
