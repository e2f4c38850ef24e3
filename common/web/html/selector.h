/* selector - find the elements of a tree that a CSS selector matches. No I/O.
 *
 * It knows type, *, class, id and attribute selectors, the four combinators, lists, :not(), :is(), :where(),
 * :root, :empty, and the pseudo-classes of position such as :first-child and :nth-of-type(2n+1). A search is
 * one pass over the tree, with no backtracking, so it costs the size of the page times that of the selector.
 */
#pragma once

#include "base/error.h"
#include "web/html/tree.h"

enum {
    SELECTOR_MAX_COMPOUNDS = 256, /* parts such as "div.note", in the whole list */
    SELECTOR_MAX_NESTING = 16,    /* of :not() and the like */
};

/* NULL if `text` is malformed or uses what is not supported; `error` then says what and where. The result
 * does not refer to `text`, and searching does not change it, so threads may share it. */
struct selector *selector_parse(struct str text, struct error *error);

/* Accepts NULL. */
void selector_free(struct selector *selector);

/* False stops the search. It must not add, move or remove nodes. */
typedef bool selector_callback(void *context, struct tree_node *element);

/* Calls `found` for each match, in the order of the page. As in a browser, what a <template> holds is not
 * searched. */
void selector_each(const struct selector *selector, const struct tree *tree, selector_callback *found,
                   void *context);

/* The first match, or NULL. */
struct tree_node *selector_first(const struct selector *selector, const struct tree *tree);
