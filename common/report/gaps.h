/* gaps - say what a link check or a list of changes could not see, so that an empty list is not taken for an
 * all-clear. The label of a remark is "gap" if something is unknown, "hidden" if it was only left out of the
 * list, and "total" for a count of what was found. */
#pragma once

#include "report/broken.h"
#include "report/comparison.h"
#include "report/remarks.h"

struct gaps_links {
    uint64_t links, pages; /* the broken links that were found, and the pages that have them */
    bool is_for_one_url;
};

/* For the end of a link check: how many links are broken, and how many were not checked, and why. */
void gaps_of_links(struct remarks *remarks, struct txn *txn, const struct broken *broken,
                   struct gaps_links found);

struct gaps_changes {
    /* What follows each count, to say how those pages can be seen. NULL leaves out the remark. */
    const char *markup_advice, *embeds_advice, *unknown_advice;

    uint64_t unknown, in_markup, in_embeds, unselected;
};

/* Counts a change, after comparison_run() has been given it. */
void gaps_count_change(struct gaps_changes *counts, const struct comparison *comparison,
                       const struct change *change);

void gaps_of_changes(struct remarks *remarks, const struct totals *totals, const struct gaps_changes *counts);

/* Adds a remark, and returns true, if any seed gave no page at the end of its redirects. No link need lead to
 * a seed, and it need never have been there, so neither list would show it. */
bool gaps_of_seeds(struct remarks *remarks, struct txn *txn);

/* Whether that is so for every seed. Then a link check cannot pass. */
bool gaps_all_seeds_failed(struct txn *txn);
