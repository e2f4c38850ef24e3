/* shapes - what the crawl has learnt about each shape of URL, for `shapes`, `why`, the summary and the
 * dashboard. docs/junk.md explains it. */
#pragma once

#include "base/arena.h"
#include "store/shapes.h"

/* It owns its strings, so it outlasts the transaction. */
struct shapes_item {
    struct shape_row row;
    struct str origin, label;
    struct str example; /* the URL that was charged last, or empty */
};

struct shapes_list {
    struct shapes_item *items; /* the largest first */
    size_t count;
    uint64_t total; /* of shapes that have a size */
    struct arena arena;
};

enum shapes_order { SHAPES_BY_URLS, SHAPES_BY_SKIPPED };

/* The `most` largest shapes. It renews the transaction as it goes. Release with shapes_list_free(). */
void shapes_list(struct shapes_list *list, struct txn *txn, enum shapes_order order, size_t most);
void shapes_list_free(struct shapes_list *list);

/* False if the URL has no shape. */
bool shapes_item_of_url(struct shapes_item *item, struct arena *arena, struct txn *txn,
                        const struct url_row *row);

/* "junk", "doubtful", "pays", "beacon" or "untried". */
const char *shapes_verdict(const struct shape_row *row);

/* The origin and the label, as in https://example.com/wiki?id=*&do=edit */
void shapes_add_name(struct buf *out, const struct shapes_item *item);

/* A sentence on how many of its pages have brought nothing new, and why. Nothing if none was charged. */
void shapes_add_evidence(struct buf *out, const struct shapes_item *item);

/* One object: shape, kind, fetched, queued, skipped, new, verdict, evidence and pattern. */
void shapes_add_json(struct buf *out, const struct shapes_item *item);
