/* wget_notes - the flags of wget that we accept with another effect, and what to tell the user about each. */
#pragma once

#include "conf/settings.h"

/* `typed` has the long names of the wget flags on a command line, with spaces between them.
 * `settings` has all the options that came with them. Appends one line for each difference that matters. */
void wget_notes_add(struct buf *out, struct str typed, const struct settings *settings);
