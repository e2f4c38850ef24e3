/* cue - find the words of cues.def, such as "related" or "byline", in an element's names or in a short text.
 * A set of cues is a uint64_t. Safe in any thread. */
#pragma once

#include "web/html/tree.h"

enum cue {
#define CUE(id, names, texts) CUE_##id,
#include "web/text/cues.def"
    CUE_COUNT
};

#define CUE_BIT(id) (UINT64_C(1) << CUE_##id)

enum { CUE_MAX_TEXT = 256 }; /* bytes that are read of a text or an attribute */

/* From its class, id, itemprop and the like, and from the name of a custom element. */
uint64_t cue_of_element(const struct tree_node *element);

uint64_t cue_of_text(struct str text);
