/* entity - HTML's character references: &amp;, &#233;, &#xe9; and all the other named ones. No I/O. */
#pragma once

#include "base/buf.h"

/* In an attribute, a name without its ";" is left alone before "=", a letter or a digit: ?a=1&copy=2.
 * And a NUL there becomes U+FFFD. */
enum entity_place { ENTITY_IN_TEXT, ENTITY_IN_ATTRIBUTE };

/* Whether `text` has nothing to decode, so that it can be used as it is. */
bool entity_is_plain(struct str text, enum entity_place place);

/* Returns `text` with its character references decoded to UTF-8. The result is `text` itself if it has none,
 * and otherwise a view of `scratch`, whose contents it replaces. */
struct str entity_view(struct buf *scratch, struct str text, enum entity_place place);

/* One step of decoding: takes a reference, or else one byte, from `*rest`, which is not empty. */
void entity_take(struct buf *out, struct str *rest, enum entity_place place);
