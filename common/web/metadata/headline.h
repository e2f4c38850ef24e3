/* headline - the title of a page's content as a reader sees it, without the site's name. No I/O. */
#pragma once

#include "base/buf.h"
#include "web/html/tree.h"

/* `headline` holds what the page's tags declare, if anything. It is replaced by the heading that agrees best
 * with that and with the <title>, and that heading is returned. If there is none, it becomes the main part of
 * a title such as "Tides | Harbour Trust", and the result is NULL. `site_name` may be empty. */
const struct tree_node *headline_choose(struct buf *headline, const struct tree *tree, struct str site_name);
