/* Each line is a Set-Cookie value and a line of a file. Nothing may break out of a header or a saved line. */
#include "web/http/cookie.h"

#include <stdlib.h>

#include "base/clock.h"

#define NOW (1000000000 * SECOND)

static const char *const urls[] = {"https://www.example.com/a/b", "http://example.com/", "http://[::1]:81/a"};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str text = {(const char *)data, size};
    struct cookie_jar jar = {0}, loaded = {0};
    struct buf saved = {0}, again = {0}, header = {0};
    for (struct str rest = text; rest.len;) {
        struct str line = str_cut(&rest, '\n');
        cookie_set(&jar, str_of(urls[line.len % COUNT_OF(urls)]), line, NOW);
    }
    cookie_save(&jar, &saved);
    cookie_load(&loaded, buf_str(&saved), NOW);
    cookie_save(&loaded, &again);
    if (!str_equal(buf_str(&saved), buf_str(&again)))
        abort();

    cookie_load(&jar, text, NOW);
    cookie_header(&jar, str_of(urls[0]), NOW, &header);
    if (strcspn(buf_cstr(&header), "\r\n") != header.len)
        abort();

    buf_free(&saved);
    buf_free(&again);
    buf_free(&header);
    cookie_jar_free(&jar);
    cookie_jar_free(&loaded);
    return 0;
}
