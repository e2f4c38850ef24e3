/* Any input, as a page, as JSON-LD or as a date, gives fields of one valid line, and JSON that parses. */
#include "web/metadata/metadata.h"

#include <assert.h>
#include <jansson.h>

#include "web/charset/charset.h"
#include "web/metadata/date.h"
#include "web/metadata/json_ld.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_array(struct str text)
{
    json_t *array = text.len ? json_loadb(text.ptr, text.len, JSON_DECODE_INT_AS_REAL, NULL) : json_array();
    assert(json_is_array(array) && str_find_char(text, '\n') == STR_NONE);
    json_decref(array);
}

static void read_as_page(struct str html)
{
    struct url url;
    url_split(STR("http://a.test/d/p.html"), &url);
    struct arena arena = {0};
    struct tree tree = tree_parse(&arena, html, HTML_SYNTAX_HTML);
    struct target target;
    target_start(&target, &url, tree.base, NULL);
    struct metadata metadata = {0};
    metadata_read(&metadata, &tree, &target, STR("ringcrawl"));
    for (size_t i = 0; i < METADATA_FIELDS; i++) {
        struct str value = buf_str(&metadata.fields[i]);
        assert(charset_is_valid_utf8(value) && str_find_char(value, '\n') == STR_NONE);
    }
    check_array(buf_str(&metadata.json_ld));
    metadata_free(&metadata);
    target_free(&target);
    arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = {(const char *)data, size};
    read_as_page(input);

    struct buf out = {0};
    struct json_ld json_ld = {0};
    json_ld_add(&json_ld, input, &out);
    json_ld_get(&json_ld, "author");
    check_array(buf_str(&out));
    json_ld_free(&json_ld);

    out.len = 0;
    assert(!date_find(&out, input, STR("")) || out.len >= sizeof "2024-03-09" - 1);
    buf_free(&out);
    return 0;
}
