/* diff - the unified diff of two texts, by lines.
 *
 * It is a patience diff: lines that occur once in each text are lined up first, and equal lines next to those
 * are added. That takes time n log n for any input. The diff is always right, but where lines repeat it may
 * not be the shortest one. */
#pragma once

#include "base/buf.h"

enum { DIFF_CONTEXT = 3 }; /* unchanged lines on each side of a change */

/* Appends the hunks, each beginning with "@@", or nothing if the lines are the same. A last line counts as
 * having a line feed whether it has one or not. */
void diff_write(struct buf *out, struct str old, struct str new);
