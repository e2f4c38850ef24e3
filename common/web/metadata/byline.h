/* byline - the author and the date that a page shows to its readers, for pages whose tags do not declare
 * them. No I/O. */
#pragma once

#include "base/buf.h"
#include "web/html/tree.h"

/* These append what they find, if anything. They search onwards from `heading`, which is the headline or
 * NULL, and then just above it. Menus, sidebars, teasers and comments are passed over. */
void byline_find_author(struct buf *out, const struct tree *tree, const struct tree_node *heading);
void byline_find_date(struct buf *out, const struct tree *tree, const struct tree_node *heading,
                      struct str language);

/* The part of a line that is a name: "Ann Lee" in "By Ann Lee | 9 March". Empty if there is none. */
struct str byline_name_in(struct str line);
