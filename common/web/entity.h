/* entity - HTML's character references: &amp;, &#233;, &#xe9; and all the other named ones. No I/O. */
#pragma once

#include "base/buf.h"

/* In an attribute, a name without its ";" is left alone before "=", a letter or a digit: ?a=1&copy=2. */
enum entity_place { ENTITY_IN_TEXT, ENTITY_IN_ATTRIBUTE };

/* Appends `text` to `out` with its references as UTF-8. All other bytes are copied. */
void entity_decode(struct buf *out, struct str text, enum entity_place place);

/* `text` itself if it has no "&". Otherwise replaces what `scratch` holds with the decoded text. */
struct str entity_view(struct buf *scratch, struct str text, enum entity_place place);

/* One step of entity_decode(): takes a reference, or else one byte, from `*rest`, which is not empty. */
void entity_take(struct buf *out, struct str *rest, enum entity_place place);
