/* broken_targets - broken links gathered by where they lead, so that a link in every page's footer is one
 * row. Memory grows with the number of targets, and not with that of links. All zeros is empty. */
#pragma once

#include "base/map.h"
#include "report/broken.h"

enum { BROKEN_TARGETS_PAGES_KEPT = 10 };

struct broken_target {
    struct broken_link first;
    uint64_t count;                              /* of pages that link to it */
    struct str pages[BROKEN_TARGETS_PAGES_KEPT]; /* the first of those */
};

struct broken_targets {
    struct broken_target **list;
    size_t count;

    /* Private. */
    size_t capacity;
    struct map by_url;
    struct arena arena;
};

void broken_targets_add(struct broken_targets *targets, const struct broken_link *link);

/* Puts those with the most links first, and the rest in the order of their URLs. */
void broken_targets_sort(struct broken_targets *targets);

/* One object: the members of its first link, then `count` and `pages`. */
void broken_targets_add_json(struct buf *out, const struct broken_target *target);

void broken_targets_free(struct broken_targets *targets);
