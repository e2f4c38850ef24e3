/* tree - a page as a light tree of elements and text, for reading it. No I/O.
 *
 * Omitted end tags are implied, and stray and misnested ones mended, much as a browser does. Every tree
 * has <html>, <head> and <body>. Unlike in a browser, what strays into a table stays there, and formatting
 * that a block's end has closed is not opened again. Time is linear, and memory is capped. */
#pragma once

#include "base/arena.h"
#include "web/html/html.h"

enum {
    TREE_MAX_DEPTH = 256, /* what would be deeper becomes a sibling, so a walk may recurse */
    TREE_MAX_NODES = 1000000,
    TREE_MAX_TOKENS = 2 * TREE_MAX_NODES,
    TREE_MAX_INPUT = 32 * MIB,
};

struct tree_node {
    struct tree_node *parent, *previous, *next, *first, *last;
    struct str source; /* an element's attributes as written, or text with its references decoded */
    struct str name;   /* of an element, in the page's case */
    enum html_tag tag; /* HTML_UNKNOWN for text */
    bool is_text;
    bool is_foreign; /* SVG or MathML */

    /* Zeros, until text/measure.h fills them in. The counts are of bytes other than space, here and below.
     */
    uint8_t visibility, purpose;
    bool is_counted; /* text, which never changes, is counted only once */
    uint16_t holds;
    bool is_selected; /* by the user's selector */
    bool is_dropped;  /* and soon to be removed */
    uint32_t text, link_text, links;
};

struct tree {
    struct tree_node *html, *head;
    struct tree_node *root;         /* the <body> */
    struct tree_node *title, *base; /* the elements that count for the page, or NULL */
    bool truncated;                 /* a limit was reached, and the rest of the page was not read */
};

#define TREE_EACH(child, node) \
    for (struct tree_node * (child) = (node)->first; (child); (child) = (child)->next)

/* The tree lasts as long as `arena` and `html` both do. */
struct tree tree_parse(struct arena *arena, struct str html, enum html_syntax syntax);

/* The value as written, or empty. */
struct str tree_attribute(const struct tree_node *element, struct str name);
bool tree_has_attribute(const struct tree_node *element, struct str name);

/* Whether `name` is in the element's class attribute. */
bool tree_has_class(const struct tree_node *element, struct str name);

/* Takes one name from a list such as a class attribute. Empty when there are no more. */
struct str tree_next_name(struct str *rest);

/* The node after `node` in the order of the page, or NULL after the last within `root`. */
struct tree_node *tree_following(const struct tree_node *node, const struct tree_node *root);

/* The same, but passing over all that `node` holds. */
struct tree_node *tree_after(const struct tree_node *node, const struct tree_node *root);

/* Takes a node from its parent. It keeps its `next`, so a TREE_EACH() goes on. */
void tree_remove(struct tree_node *node);

/* Adds a node that has no parent, or was removed from it: as the last child, or before a sibling. */
void tree_append(struct tree_node *parent, struct tree_node *node);
void tree_insert(struct tree_node *sibling, struct tree_node *node);

/* New nodes, not yet in a tree. `text` is not copied. */
struct tree_node *tree_new_element(struct arena *arena, enum html_tag tag);
struct tree_node *tree_new_text(struct arena *arena, struct str text);

/* Whether the element begins and ends a line. */
bool tree_is_block(const struct tree_node *node);

/* Whether it is a block that keeps its white space. */
bool tree_is_preformatted(const struct tree_node *node);

/* 1 to 6, or 0 for what is no heading. */
static inline int tree_heading_level(const struct tree_node *node)
{
    return node->tag >= HTML_H1 && node->tag <= HTML_H6 ? (int)node->tag - HTML_H1 + 1 : 0;
}

static inline bool tree_is_cell(const struct tree_node *node)
{
    return node->tag == HTML_TD || node->tag == HTML_TH;
}
