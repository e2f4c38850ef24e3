/* cdxj - the lines of a web archive's index: a key, a time, and a JSON object. No I/O. */
#pragma once

#include "archive/warc.h"

/* Writes the lines for the record that `warc` has just written from `reader`, each in one call of the sink.
 * There is one for each of the URL's keys: see surt.h. */
void cdxj_write(const struct warc *warc, const struct reader *reader, bool is_revisit, const char *filename,
                struct sink out);

/* Appends a wall time as the first `digits` of yyyyMMddHHmmssSSS. */
void cdxj_add_time(struct buf *out, int64_t wall, size_t digits);
