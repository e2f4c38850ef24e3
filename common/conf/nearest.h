/* nearest - find the word that a user most likely meant.
 *
 *     struct nearest nearest = {.typed = str_of(word)};
 *     for (each command)
 *         nearest_offer(&nearest, command->name);
 *     if (nearest.word) ...
 */
#pragma once

#include "base/str.h"

enum { NEAREST_MAX_LENGTH = 64 }; /* a longer word is near nothing */

struct nearest {
    struct str typed;
    const char *word; /* the best so far, or NULL while none is near enough to suggest */
    size_t distance;
};

/* `word` must last as long as the result. Of equally near words, the first wins. */
void nearest_offer(struct nearest *nearest, const char *word);
