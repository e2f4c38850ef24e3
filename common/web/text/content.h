/* content - find a page's main content, and cut the site's furniture out of it. */
#pragma once

#include "web/html/tree.h"

/* The bits of a node's `holds`: what it is, or has below it. */
enum {
    CONTENT_HOLDS_MAIN = 1 << 0,
    CONTENT_HOLDS_TITLE = 1 << 1, /* an <h1> */
    CONTENT_HOLDS_HEADING = 1 << 2,
    CONTENT_HOLDS_IMAGE = 1 << 3,
    CONTENT_HOLDS_LISTING = 1 << 4, /* a preformatted block of several lines */
    CONTENT_HOLDS_TABLE = 1 << 5,
    CONTENT_HOLDS_LIST = 1 << 6,
    CONTENT_HOLDS_EXIT = 1 << 7, /* a link to another page */
};

/* Removes what is not content from below `root`, and returns the element that holds the rest, with its counts
 * and those below it filled in. In doubt it keeps too much: a page that is only navigation keeps that. */
struct tree_node *content_choose(struct tree_node *root);

/* The same, but it removes only what a reader cannot see. A selected element counts as seen. */
struct tree_node *content_whole(struct tree_node *root);

static inline bool content_is_empty(const struct tree_node *node)
{
    return !node->text && !(node->holds & CONTENT_HOLDS_IMAGE);
}
