/* notation - spell out in characters what a browser shows by position or by style, so that 10<sup>4</sup>
 * does not become "104". The tree has been through measure_tree(), and the new text is from `arena`. */
#pragma once

#include "web/html/tree.h"

void notation_spell_out(struct arena *arena, struct tree_node *root);
