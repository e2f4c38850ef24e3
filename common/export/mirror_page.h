/* mirror_page - write a response as a file that a browser opens from disk. No I/O but a sink's.
 *
 * HTML, SVG and CSS come out in UTF-8, with each link made relative to a copy or else absolute, and without
 * what would stop a browser from loading the copies. Scripts come out in UTF-8. All else is unchanged. */
#pragma once

#include "web/links/document.h"

/* The path of the file that stands for `url`, or the empty str. If a redirect on the way there names a
 * fragment, that replaces what `fragment` holds, which is empty or begins with '#'. */
typedef struct str mirror_finder(void *context, const struct url *url, struct buf *fragment);

/* `document` has just been opened, and `path` is its own. The sink never refuses. */
void mirror_page_write(struct document *document, struct str path, mirror_finder *find, void *context,
                       struct sink out);
