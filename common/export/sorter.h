/* sorter - sort any number of lines by their bytes, in flat memory. All zeros is an empty sorter.
 * Sorted runs go to a spill, and are merged as they are read. */
#pragma once

#include "base/spill.h"

enum { SORTER_RUN = 8 * MIB };

struct sorter {
    struct buf unsorted;
    struct spill sorted;
    struct str *runs; /* a heap, ordered by first line; `ptr` is set when the merge begins */
    size_t run_count, run_capacity;
    bool merging;
};

/* `line` ends in its only line feed. */
void sorter_add(struct sorter *sorter, struct str line);

/* Takes the least line, which lasts as long as the sorter. Nothing may be added after the first call. */
bool sorter_next(struct sorter *sorter, struct str *line);

void sorter_free(struct sorter *sorter);
