/* json - write JSON straight into a buf, with no tree. Any bytes may go in; valid JSON comes out.
 * `name` is the member's name, or NULL inside an array and at the top. Commas place themselves. */
#pragma once

#include "base/buf.h"

/* `bracket` is { or [, and then } or ]. */
void json_open(struct buf *out, const char *name, char bracket);
void json_close(struct buf *out, char bracket);

void json_add_text(struct buf *out, const char *name, struct str text);
void json_add_text_or_null(struct buf *out, const char *name, struct str text); /* null if it is empty */
void json_add_int(struct buf *out, const char *name, int64_t value);
void json_add_int_or_null(struct buf *out, const char *name, int64_t value); /* null if it is 0 */
void json_add_real(struct buf *out, const char *name, double value);
void json_add_bool(struct buf *out, const char *name, bool value);
void json_add_null(struct buf *out, const char *name);

/* `json` is a value that is JSON already. */
void json_add_raw(struct buf *out, const char *name, struct str json);
