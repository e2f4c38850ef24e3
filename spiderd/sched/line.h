/* line - origins that wait for the same thing, in their order of arrival, with a second list for those that
 * go first. */
#pragma once

#include "base/list.h"

struct line {
    struct list first, rest;
};

static inline void line_init(struct line *line)
{
    list_init(&line->first);
    list_init(&line->rest);
}

/* The list to join. */
static inline struct list *line_list(struct line *line, bool goes_first)
{
    return goes_first ? &line->first : &line->rest;
}

/* The node at the front, or NULL. */
static inline struct list *line_front(const struct line *line)
{
    if (!list_is_empty(&line->first))
        return line->first.next;
    return list_is_empty(&line->rest) ? NULL : line->rest.next;
}
