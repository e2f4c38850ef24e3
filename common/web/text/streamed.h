/* streamed - put together a page that React has sent in pieces, as its inline scripts would.
 *
 * Such a page first has a placeholder, <template id="B:0"> and a "Loading..." up to <!--/$-->. The real part
 * comes at the end, in <div hidden id="S:0">. */
#pragma once

#include "web/html/tree.h"

/* `html` is the text that the tree was parsed from. */
void streamed_assemble(struct tree *tree, struct str html);
