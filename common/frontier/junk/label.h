/* label - show a shape to people: a path and query, with * for a part that varies and ** for all the rest.
 * A label begins as its shape's first URL, and only gains the wildcards that later ones need. No I/O. */
#pragma once

#include "base/buf.h"

/* Appends a label that covers `path_and_query` too. `label` may be empty. False, with nothing appended, if
 * `label` does already. */
bool label_widen(struct buf *out, struct str label, struct str path_and_query);

/* Appends a regular expression for the URLs that the label covers, as `block` takes it. */
void label_add_pattern(struct buf *out, struct str origin, struct str label);
