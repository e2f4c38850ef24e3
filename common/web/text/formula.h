/* formula - mathematics as TeX between dollar signs, so that 10 to the 4th does not come out as "104". */
#pragma once

#include "web/html/tree.h"

/* If the node is a formula, makes it a <math> that holds only one text, such as "$10^{4}$", and returns
 * true. It knows MathML, and the markup of KaTeX, MathJax and MediaWiki. The TeX is the page's own if it has
 * any, and is otherwise made from the MathML. The text is one line that cannot begin a tag, a link or code in
 * Markdown, so it needs no escapes. */
bool formula_convert(struct arena *arena, struct tree_node *node);
