/* Any page gives a tree of bounded depth, and prose that is valid UTF-8 without control characters. */
#include "web/text/prose.h"

#include <assert.h>

#include "base/utf8.h"
#include "web/charset/charset.h"
#include "web/html/tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_tree(const struct tree_node *parent, size_t depth)
{
    const struct tree_node *previous = NULL;
    assert(depth <= TREE_MAX_DEPTH);
    TREE_EACH(node, parent) {
        assert(node->parent == parent && node->previous == previous);
        check_tree(node, depth + 1);
        previous = node;
    }
    assert(parent->last == previous);
}

static void check_clean(struct str text, bool has_lines)
{
    assert(charset_is_valid_utf8(text));
    assert(!has_lines || !text.len || str_ends(text, STR("\n")));
    while (text.len) {
        uint32_t c = utf8_next(&text);
        assert((c >= ' ' && c < 0x7f) || c >= 0xa0 || (has_lines && (c == '\n' || c == '\t')));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct url url;
    url_split(STR("http://a.test/d/p.html"), &url);
    struct prose prose = {0};
    struct arena arena = {0};
    for (enum html_syntax syntax = HTML_SYNTAX_HTML; syntax <= HTML_SYNTAX_XML; syntax++) {
        struct prose_input input = {
            .html = {(const char *)data, size}, .syntax = syntax, .url = &url, .wants_links = true};
        check_tree(tree_parse(&arena, input.html, syntax).root, 0);
        prose_read(&prose, &input);
        check_clean(buf_str(&prose.title), false);
        check_clean(buf_str(&prose.links), true);
        check_clean(buf_str(&prose.text), true);
        check_clean(buf_str(&prose.markdown), true);
    }
    arena_free(&arena);
    prose_free(&prose);
    return 0;
}
