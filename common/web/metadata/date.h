/* date - find a date in a short text, as people and programs write them. No I/O. */
#pragma once

#include "base/buf.h"

/* Appends the first date in `text` as ISO 8601, and returns false if there is none. It knows "2024-03-09",
 * "2024/3/9", "2024年3月9日", "9.3.2024", "3/9/2024", "9 March 2024" and "Mar 9th, 2024", with the months of
 * the larger languages of western Europe. A time and its zone are kept if they follow as ISO 8601 has them.
 * Where "3/9" could be either, the month is first if `language` is "en", "en-US" or empty. */
bool date_find(struct buf *out, struct str text, struct str language);
