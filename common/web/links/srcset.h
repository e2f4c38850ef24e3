/* srcset - the URLs in a srcset attribute. */
#pragma once

#include "base/str.h"

/* Takes the next candidate from `*rest`, which starts as the decoded value. Its descriptors are not checked.
 */
bool srcset_next(struct str *rest, struct str *url);
