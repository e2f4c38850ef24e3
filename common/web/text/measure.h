/* measure - count what each element of a tree holds, for those who judge or write it. */
#pragma once

#include "web/html/tree.h"

/* The bits of a node's `holds`: what it is, or has below it. */
enum {
    HOLDS_MAIN = 1 << 0,
    HOLDS_TITLE = 1 << 1, /* an <h1> */
    HOLDS_HEADING = 1 << 2,
    HOLDS_IMAGE = 1 << 3,
    HOLDS_LISTING = 1 << 4, /* a preformatted block of several lines */
    HOLDS_TABLE = 1 << 5,
    HOLDS_LIST = 1 << 6,
    HOLDS_EXIT = 1 << 7,  /* a link to another page */
    HOLDS_BLOCK = 1 << 8, /* below it; being one does not count */
};

/* Fills in `holds` and the counts, for `root` and all below it. A node that `is_dropped` gets its own, but
 * adds nothing to its parent's. */
void measure_tree(struct tree_node *root);

/* Removes the nodes below `root` that are marked `is_dropped`. A block stays as an empty element, so that the
 * text on each side of it stays apart and a cell keeps its column. */
void measure_remove_dropped(struct tree_node *root);

/* The text that is not in links. */
static inline uint32_t measure_prose(const struct tree_node *node)
{
    return node->text - node->link_text;
}

static inline bool measure_is_empty(const struct tree_node *node)
{
    return !node->text && !(node->holds & HOLDS_IMAGE);
}

/* The sibling with text that a reader sees before or after `node`, if one is near. */
const struct tree_node *measure_neighbour(const struct tree_node *node, bool after);
