/* mirror_still - make a page's DOM fit for an offline copy. Its scripts have done their work, and if they ran
 * again from a disk they would find no server, and replace the content with an error. No I/O. */
#pragma once

#include "base/buf.h"

/* Replaces `out` with the DOM less its scripts, and returns that. */
struct str mirror_still(struct buf *out, struct str dom);
