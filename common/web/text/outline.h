/* outline - lay Markdown's blocks out in lines, within their list items and quotes.
 * Begin with all zeros but `out`, which is empty. */
#pragma once

#include "base/buf.h"

/* Items and quotes that would be indented further are not set apart, so that a line's cost is bounded. */
enum { OUTLINE_MAX_INDENT = 64 };

struct outline {
    struct buf *out;
    char prefix[OUTLINE_MAX_INDENT]; /* of the next line; it has the markers of the items not yet begun */
    size_t indent;                   /* the length of that */
    size_t begun;                    /* how much of it belongs to items and quotes that have a line */
    bool tight;                      /* no blank line before the next block; set by the caller */
    size_t blank_lines;              /* so far */
};

/* Enters a quote ("> ") or an item ("- ", "12. "). Returns what outline_leave() takes.
 * Nothing is written for one that stays empty. */
size_t outline_enter(struct outline *outline, struct str marker);
void outline_leave(struct outline *outline, size_t outer);

/* A block of lines, with no line feed after the last. Stops once `out` has `limit` bytes. */
void outline_add(struct outline *outline, struct str lines, size_t limit);
