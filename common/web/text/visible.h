/* visible - cut a tree down to the text that a reader can see, or can unfold.
 *
 * Scripts, controls and hidden elements go. Closed tabs and accordions stay, with their buttons, and so
 * does a button that holds a paragraph. We have no style sheets, so all this is judged from tags, attributes
 * and well-known classes. */
#pragma once

#include "web/html/tree.h"

/* An element that `is_selected` always stays. Formulas become TeX (formula.h). Each element that is left gets
 * its `purpose`, and the tree is measured. New nodes come from `arena`. */
void visible_keep(struct arena *arena, struct tree_node *root);
