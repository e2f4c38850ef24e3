/* markdown - a tree as Markdown, in GitHub's dialect.
 *
 * That has no definition lists, so a term becomes an item with its definition indented below it. The rows of
 * a table that no grid could hold become items too. */
#pragma once

#include "web/text/target.h"

/* Fills `out`, which is empty, from a tree that has been measured. False if it stopped at about `limit`. */
bool markdown_write(struct buf *out, const struct tree_node *root, struct target *target, size_t limit);
