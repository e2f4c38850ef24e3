/* trap - find a run of path segments that repeats. */
#include "web/trap.h"

#include <stdlib.h>

#include "base/hash.h"

enum { REPEATS = 4, USUAL_SEGMENTS = 64 };

/* A run of `period` segments repeats where enough segments in a row each equal the one a period later.
 * Such a row is tested from its end, so that one difference rules out every row that it lies in. */
static bool repeats(const uint64_t *segments, size_t count, size_t period)
{
    size_t row = (REPEATS - 1) * period;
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

bool trap_in_path(struct str path)
{
    path = str_skip(path, str_starts(path, STR("/")));
    size_t most = 1;
    for (size_t i = 0; i < path.len; i++)
        most += path.ptr[i] == '/';
    if (most < REPEATS)
        return false;

    uint64_t usual[USUAL_SEGMENTS];
    uint64_t *segments = most <= USUAL_SEGMENTS ? usual : mem_resize(NULL, most, sizeof *segments);
    size_t count = 0;
    while (path.len)
        segments[count++] = hash_64(str_cut(&path, '/'), 0);
    bool found = false;
    for (size_t period = 1; !found && period * REPEATS <= count; period++)
        found = repeats(segments, count, period);
    if (segments != usual)
        free(segments);
    return found;
}
