/* released - the long flags of each release, so that a prefix which a release accepted keeps its meaning.
 * `--pr` was short for --proxy, and still is, however many newer flags begin with "pr".
 *
 * Adding a flag needs no change here. Making a release does: append a row for each command that has gained
 * flags. tests/crawl/flags.c fails if a released flag is gone, or if a new name is itself a released prefix.
 */
#pragma once

#include "base/str.h"

struct released_flags {
    const char *command; /* as in struct syntax: "ringcrawl ls", "spiderd" */
    const char *names;   /* all that it took after two dashes, with spaces between them */
};

/* Oldest release first. Ends with a row of zeros. */
extern const struct released_flags released_flags[];

/* The flag that `prefix` stood for in the oldest release in which it was unambiguous. Empty if there is none.
 */
struct str released_expand(const char *command, struct str prefix);
