/* list - a circular, doubly linked list whose nodes lie inside its elements. A node on no list points to
 * itself. */
#pragma once

#include "base/mem.h"

struct list {
    struct list *next, *previous;
};

/* The loop's body may remove `node`, and no other. */
#define LIST_EACH(node, head)                                                                             \
    for (struct list * (node) = (head)->next, *node##_next; node##_next = (node)->next, (node) != (head); \
         (node) = node##_next)

static inline void list_init(struct list *list)
{
    list->next = list->previous = list;
}

static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

static inline void list_remove(struct list *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
    list_init(node);
}

/* Moves `node` from whatever list it is on to just before `place`. If `place` is the list's head, that
 * appends it. */
static inline void list_append(struct list *place, struct list *node)
{
    list_remove(node);
    node->next = place;
    node->previous = place->previous;
    place->previous->next = node;
    place->previous = node;
}

static inline void list_prepend(struct list *list, struct list *node)
{
    list_remove(node);
    list_append(list->next, node);
}
