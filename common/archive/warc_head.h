/* warc_head - rewrite an HTTP head for an archive: as HTTP/1.x with CRLFs, without secrets, and with fields
 * that agree with the stored body. No I/O. The head is appended with its empty line. */
#pragma once

#include "base/buf.h"

void warc_head_request(struct buf *out, struct str head);

/* `body` has no chunked framing, and may be cut short. It came with `coding_head`, which is an earlier
 * response's if the page has not changed. A field that contradicts the body, such as a wrong
 * Content-Length, is renamed with the prefix "X-Crawler-". */
void warc_head_response(struct buf *out, struct str head, struct str coding_head, struct str body);

/* "h2" or "h3" if the response came that way, which its new status line hides. Otherwise NULL. */
const char *warc_head_protocol(struct str head);
