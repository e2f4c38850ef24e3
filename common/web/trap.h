/* trap - recognise the endless paths that a wrong relative link or a looping directory makes. */
#pragma once

#include "base/str.h"

/* Whether a run of one or more segments comes four times in a row, as in /a/b/a/b/a/b/a/b/.
 * `path` has no query. */
bool trap_in_path(struct str path);
