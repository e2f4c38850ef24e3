/* Any bytes as a body of each type. Its links must be UTF-8, and their sources in order within its text. */
#include "web/links/document.h"

#include <stdlib.h>

#include "web/charset/charset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool check_text(void *context __attribute__((unused)), const struct reference *reference)
{
    if (reference->source.ptr && !charset_is_valid_utf8(reference->text))
        abort();
    return true;
}

static bool check_source(void *context, const struct reference *reference)
{
    struct str *rest = context, source = reference->source;
    if (!source.ptr)
        return true;
    if (source.ptr < rest->ptr || source.len > rest->len || source.ptr + source.len > rest->ptr + rest->len)
        abort();
    *rest = str_between(source.ptr + source.len, rest->ptr + rest->len);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const heads[] = {
        "",
        "HTTP/1.1 200 OK\nContent-Type: text/html\n",
        "HTTP/1.1 200 OK\nContent-Type: image/svg+xml\n",
        "HTTP/1.1 200 OK\nContent-Type: text/css\n",
        "HTTP/1.1 200 OK\nContent-Type: application/xml\n",
    };
    static struct document document;
    struct url url;
    url_split(STR("http://example.com/a/b"), &url);
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        document_open(&document, &(struct document_input){.url = &url,
                                                          .head = str_of(heads[i]),
                                                          .body = {(const char *)data, size}});
        document_links(&document, check_text, NULL);
        struct str rest = document_text(&document);
        document_links(&document, check_source, &rest);
    }
    return 0;
}
