/* content - remove what no markup marks as furniture, and yet is not the page's own: teasers, comments under
 * an article, author boxes, captions, calls to subscribe. A model judges each paragraph; see model.h. */
#pragma once

#include "web/html/tree.h"

/* `root` is what furniture_remove() returned, and is measured anew. A page with more than BOXES_MAX boxes is
 * left as it is. `title` is the page's, and may be empty. False if what is left has no headline. */
bool content_trim(struct arena *arena, struct tree_node *root, struct str title);
