/* post_query - the body of a POST as a query string, which is how replay tools tell one POST to a URL from
 * another:
 * {"a": {"b": "x y"}, "b": 2} gives "b=x+y&b.2_=2". No I/O. */
#pragma once

#include "base/buf.h"

/* `request` is as it is stored: the head, then the body. False, with nothing appended, if it is not a POST.
 */
bool post_query_add(struct buf *out, struct str request);
