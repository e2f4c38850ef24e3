/* lazy - tell a URL from the other things that pages keep in the attributes of lazy loading. No I/O.
 * Each takes a trimmed value. */
#pragma once

#include "base/str.h"

bool lazy_is_json(struct str value);

/* JSON, markup, or a template that a script has yet to fill in, such as "{{url}}" or "/a_{width}.png". */
bool lazy_is_code(struct str value);

/* Whether it has the extension of an image. */
bool lazy_names_image(struct str value);

/* Whether it looks like a URL and not like a word, a phrase, a number or a colour: it is absolute, has a file
 * extension, or is a path or a query without spaces. */
bool lazy_looks_like_url(struct str value);
