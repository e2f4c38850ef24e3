#include "conf/nearest.h"

/* The edit distance, ignoring case. Swapping two neighbouring letters counts as one edit. */
static size_t edit_distance(struct str a, struct str b)
{
    uint8_t cost[NEAREST_MAX_LENGTH + 1][NEAREST_MAX_LENGTH + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            char x = ascii_lower(a.ptr[i - 1]), y = ascii_lower(b.ptr[j - 1]);
            int best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + (x != y));
            if (i > 1 && j > 1 && x == ascii_lower(b.ptr[j - 2]) && y == ascii_lower(a.ptr[i - 2]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[a.len][b.len];
}

void nearest_offer(struct nearest *nearest, const char *word)
{
    struct str typed = nearest->typed, offered = str_of(word);
    if (typed.len > NEAREST_MAX_LENGTH || offered.len > NEAREST_MAX_LENGTH)
        return;
    size_t distance = edit_distance(typed, offered), longer = MAX(typed.len, offered.len);
    bool mistyped = distance < longer && distance <= (longer + 2) / 3;
    /* A part of the word counts as near, as "depth" is to "max-depth". */
    bool part = MIN(typed.len, offered.len) >= 3 &&
                (str_find_nocase(offered, typed) != STR_NONE || str_find_nocase(typed, offered) != STR_NONE);
    if (part)
        distance = MIN(distance, 2);
    if ((mistyped || part) && (!nearest->word || distance < nearest->distance)) {
        nearest->word = word;
        nearest->distance = distance;
    }
}
