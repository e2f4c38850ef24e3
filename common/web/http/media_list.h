/* media_list - a user's list of media types, with commas between them. A star stands for any type or subtype.
 */
#pragma once

#include "base/str.h"

/* False if an item is not TYPE/SUBTYPE. `bad` is then that item. */
bool media_list_check(struct str list, struct str *bad);

/* `media` is as in "text/html", in any case. No list has the empty one. */
bool media_list_has(struct str list, struct str media);
