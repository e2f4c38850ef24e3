/* Any bytes, as a head and as each kind of value. */
#include "web/http/headers.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size}, rest = text, url;
    struct headers_field field;
    if (headers_next(&rest, &field) && !headers_get(text, field.name).ptr)
        abort();
    while (headers_next(&rest, &field))
        continue;

    struct headers_link link;
    for (rest = text; headers_next_link(&rest, &link);)
        continue;

    int64_t time;
    if (headers_retry_after(text, 0, &time) && time < 0)
        abort();
    headers_status(text);
    headers_content_type(text);
    headers_parse_type(text);
    headers_parse_date(text, &time);
    headers_parse_refresh(text, &url);
    headers_parse_robots(text, STR("ringcrawl"));
    return 0;
}
