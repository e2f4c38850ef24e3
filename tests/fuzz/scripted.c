/* What rendering reads of a page, a link and a script's POST. A route of a route is the same route. */
#include <assert.h>

#include "archive/post_query.h"
#include "export/mirror_still.h"
#include "web/html/scripts.h"
#include "web/http/graphql.h"
#include "web/url/url_variant.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_route(struct str link)
{
    struct buf first = {0}, second = {0};
    struct url page, route, again;
    url_split(STR("http://a.test/app?x"), &page);
    if (url_add_route(&first, &page, link, &route)) {
        bool is_route = url_add_route(&second, &page, route.text, &again);
        assert(is_route && str_equal(again.text, route.text));
        assert(str_equal(url_without_variant(&route).text, page.text));
    }
    buf_free(&first);
    buf_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {size ? (const char *)data : "", size};
    struct buf request = {0}, out = {0};
    check_route(input);
    assert(!scripts_is_shell(input, HTML_SYNTAX_HTML) || scripts_fingerprint(input, HTML_SYNTAX_HTML));
    scripts_count_words(input, HTML_SYNTAX_XML, SIZE_MAX);
    graphql_only_reads(STR("application/graphql"), input);
    graphql_only_reads(STR("application/json"), input);
    mirror_still(&out, input);

    buf_add(&request, STR("POST / HTTP/1.1\r\n\r\n"));
    buf_add(&request, input);
    out.len = 0;
    post_query_add(&out, buf_str(&request));
    for (size_t i = 0; i < out.len; i++)
        assert(out.ptr[i] > ' ' && out.ptr[i] != '#');
    buf_free(&request);
    buf_free(&out);
    return 0;
}
