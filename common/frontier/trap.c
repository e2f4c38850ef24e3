/* trap - find a run of path segments, or of parameters, that repeats. */
#include "frontier/trap.h"

#include <stdlib.h>

#include "base/hash.h"

/* The fields of a form may well be equal, so a query gets more room. */
enum { REPEATS_IN_PATH = 4, REPEATS_IN_QUERY = 8, USUAL_SEGMENTS = 64 };

/* A run of `period` segments repeats where enough segments in a row each equal the one a period later.
 * Such a row is tested from its end, so that one difference rules out every row that it lies in. */
static bool repeats(const uint64_t *segments, size_t count, size_t period, size_t times)
{
    size_t row = (times - 1) * period;
    for (size_t start = 0; start + row + period <= count;) {
        size_t i = start + row;
        while (i > start && segments[i - 1] == segments[i - 1 + period])
            i--;
        if (i == start)
            return true;
        start = i;
    }
    return false;
}

static bool has_run(struct str text, char separator, size_t times)
{
    size_t most = 1;
    for (size_t i = 0; i < text.len; i++)
        most += text.ptr[i] == separator;
    if (most < times)
        return false;

    uint64_t usual[USUAL_SEGMENTS];
    uint64_t *segments = most <= USUAL_SEGMENTS ? usual : mem_resize(NULL, most, sizeof *segments);
    size_t count = 0;
    while (text.len) {
        struct str segment = str_cut(&text, separator);
        if (segment.len || separator == '/') /* "&&&&" is only sloppy */
            segments[count++] = hash_64(segment, 0);
    }
    bool found = false;
    for (size_t period = 1; !found && period * times <= count; period++)
        found = repeats(segments, count, period, times);
    if (segments != usual)
        free(segments);
    return found;
}

bool trap_in_path(struct str path)
{
    return has_run(str_skip(path, str_starts(path, STR("/"))), '/', REPEATS_IN_PATH);
}

bool trap_in_query(struct str query)
{
    return has_run(query, '&', REPEATS_IN_QUERY) || str_find(query, STR("%25252525")) != STR_NONE;
}
