/* trap - recognise the endless URLs that a wrong relative link or a looping directory makes. */
#pragma once

#include "base/str.h"

/* Whether a run of one or more segments comes four times in a row, as in /a/b/a/b/a/b/a/b/.
 * `path` has no query. */
bool trap_in_path(struct str path);

/* Whether a run of parameters comes eight times in a row; or a URL has been escaped into the query of another
 * five times over, as by /login?next=/login%3Fnext... `query` has no "?". */
bool trap_in_query(struct str query);
