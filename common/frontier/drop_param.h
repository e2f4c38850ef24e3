/* drop_param - remove from a URL the query parameters that only say where a visitor came from, such as
 * utm_source, or that the user has named with `drop-param`. No I/O. */
#pragma once

#include "conf/conf.h"
#include "web/url/url.h"

/* Appends the URL without them, and makes `bare` a view of that. False, with nothing appended, if it has
 * none.
 */
bool drop_param_apply(struct buf *out, const struct conf *conf, const struct url *url, struct url *bare);
