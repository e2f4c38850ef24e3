/* cdxj - the keys of a web archive's index. No I/O. */
#pragma once

#include "web/url/url.h"

/* Appends the SURT form that Webrecorder's readers look up: "https://www.Example.com/A?b&a" gives
 * "com,example)/a?a&b". */
void cdxj_add_surt(struct buf *out, const struct url *url);

/* Appends a wall time as the first `digits` of yyyyMMddHHmmssSSS. */
void cdxj_add_time(struct buf *out, int64_t wall, size_t digits);
