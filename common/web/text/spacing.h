/* spacing - part the words that only a style sheet keeps apart. <span>2024</span><span>By admin</span> is two
 * boxes on the screen, but would be read as "2024By admin". */
#pragma once

#include "web/html/tree.h"

/* Adds spaces below `root`, which has been measured. Code is left as it is. */
void spacing_mend(struct arena *arena, struct tree_node *root);
