/* utf8 - read and write code points. */
#pragma once

#include "base/buf.h"

enum { UTF8_REPLACEMENT = 0xfffd };

/* Takes one code point from `*rest`, which is not empty. A bad sequence gives UTF8_REPLACEMENT, as the WHATWG
 * Encoding Standard prescribes. */
uint32_t utf8_next(struct str *rest);

void utf8_add(struct buf *out, uint32_t code_point);

/* Appends text that is safe on a terminal: valid UTF-8 without control characters. */
void utf8_add_printable(struct buf *out, struct str text);
