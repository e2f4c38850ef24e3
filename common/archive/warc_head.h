/* warc_head - an HTTP head as an archive needs it: HTTP/1.x with CRLFs, true of the body that is stored after
 * it, and without secrets. No I/O. Both functions append a head with its empty line. */
#pragma once

#include "base/buf.h"

void warc_head_request(struct buf *out, struct str head);

/* `body` has no chunked framing, and may be cut short. It came with `coding_head`, which is an earlier
 * response's if the page has not changed. A field that is not true of it gets a name that begins with
 * "X-Crawler-". */
void warc_head_response(struct buf *out, struct str head, struct str coding_head, struct str body);

/* "h2" or "h3" if the response came that way, which its new status line hides. Otherwise NULL. */
const char *warc_head_protocol(struct str head);
