/* listing - a preformatted block as fenced code. */
#pragma once

#include "base/buf.h"
#include "web/html/tree.h"

/* Appends the fences and the code between them, with no line feed at the end, or nothing if it is blank.
 * The language is named if a class on the block, its <code> or its wrappers tells it. */
void listing_write(struct buf *out, const struct tree_node *listing);
