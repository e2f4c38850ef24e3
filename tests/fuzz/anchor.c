/* The text of every link of any page is one short line. */
#include "web/links/anchor.h"

#include <assert.h>

#include "web/links/document.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool check_text(void *anchors, const struct reference *reference)
{
    struct buf text = {0};
    anchor_add_text(anchors, reference, &text);
    assert(text.len <= ANCHOR_MAX_TEXT + 4 && str_find_char(buf_str(&text), '\n') == STR_NONE);
    buf_free(&text);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct url url;
    struct document document = {0};
    struct anchors anchors;
    url_split(STR("http://a.test/"), &url);
    document_open(&document, &(struct document_input){.url = &url,
                                                      .head = DOCUMENT_HTML_HEAD,
                                                      .body = {(const char *)data, size}});
    anchor_begin(&anchors, document_text(&document), document_syntax(&document));
    document_links(&document, check_text, &anchors);
    document_free(&document);
    return 0;
}
