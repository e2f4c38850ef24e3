/* verdict - which boxes of a page stay. content.c makes it from the model's chances, and verdict.c amends it.
 */
#pragma once

#include "web/content/boxes.h"

struct verdict {
    const struct box *all;
    uint32_t count;
    uint32_t *kept; /* for each box, the bytes of its text that stay */
};

void verdict_set(struct verdict *verdict, uint32_t leaf, bool is_kept);

/* The model is right about most of a page's words, but a reader needs some things whole, however few words
 * they have: the flow of an article, a heading and its section, a post with its author and date. And some
 * short lines, such as "Read also: ...", are never content. These rules see to both. */
void verdict_amend(struct verdict *verdict);
