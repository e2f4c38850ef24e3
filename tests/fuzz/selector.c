/* The first line is a selector, and the rest a page. What parses matches exactly what its :not() does not. */
#include "web/html/selector.h"

#include <assert.h>

#include "base/buf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool count_match(void *context, struct tree_node *element)
{
    assert(!element->is_text);
    ++*(size_t *)context;
    return true;
}

static bool count_matches(struct str text, const struct tree *tree, size_t *count)
{
    struct error error;
    struct selector *selector = selector_parse(text, &error);
    bool is_sound = selector;
    assert(is_sound || error.text[0]);
    if (is_sound)
        selector_each(selector, tree, count_match, count);
    selector_free(selector);
    return is_sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str html = {(const char *)data, size}, text = str_cut(&html, '\n');
    struct arena arena = {0};
    struct tree tree = tree_parse(&arena, html, HTML_SYNTAX_HTML);
    struct buf negated = {0};
    buf_add(&negated, STR(":not("));
    buf_add(&negated, text);
    buf_add_char(&negated, ')');
    size_t either = 0, all = 0;
    if (count_matches(text, &tree, &either) && count_matches(buf_str(&negated), &tree, &either))
        assert(count_matches(STR("*"), &tree, &all) && either == all);
    buf_free(&negated);
    arena_free(&arena);
    return 0;
}
