/* markup - gumbo builds a tree, in which elements are moved, copied and implied, so they are matched with our
 * tags by where they start. */
#include "tests/support/markup.h"

#include <gumbo.h>
#include <stdlib.h>

#include "tests/support/test.h"
#include "web/html/entity.h"
#include "web/links/document.h"

struct comparison {
    struct str page;
    const char *name;
    const GumboElement **starts; /* for each byte, the element that starts there */
    const GumboElement *current;
    size_t elements, anchors, passed, links;
    struct buf decoded;
};

/* Check reports each assertion that passes, which is too slow for millions. */
#define EXPECT(condition, page, name, at)                                                               \
    do {                                                                                                \
        if (!(condition))                                                                               \
            ck_abort_msg("%s: not %s at byte %zu: %.*s", name, #condition, (size_t)((at) - (page).ptr), \
                         STR_ARG(str_head(str_skip(page, (size_t)((at) - (page).ptr)), 200)));          \
    } while (0)

/* Gumbo counts a "</>" as part of the tag that follows it. */
static struct str written_tag(const GumboElement *element)
{
    struct str tag = {element->original_tag.data, element->original_tag.length};
    while (str_starts(tag, STR("</>")))
        tag = str_skip(tag, 3);
    return tag;
}

static void index_elements(struct comparison *comparison, const GumboNode *node)
{
    if (node->type != GUMBO_NODE_ELEMENT && node->type != GUMBO_NODE_TEMPLATE)
        return;
    const GumboElement *element = &node->v.element;
    struct str tag = written_tag(element);
    if (tag.len && tag.ptr[1] != '/' && !comparison->starts[tag.ptr - comparison->page.ptr]) {
        comparison->starts[tag.ptr - comparison->page.ptr] = element;
        comparison->elements++;
    }
    for (unsigned i = 0; i < element->children.length; i++)
        index_elements(comparison, element->children.data[i]);
}

/* Gumbo has made each line end a line feed. */
static bool same_value(struct str ours, const char *theirs)
{
    for (size_t i = 0; i < ours.len; i++)
        if (ours.ptr[i] == *theirs ||
            (ours.ptr[i] == '\r' && *theirs == '\n' && !str_starts(str_skip(ours, i), STR("\r\n"))))
            theirs++;
        else if (ours.ptr[i] != '\r')
            return false;
    return *theirs == '\0';
}

static bool same_attributes(struct comparison *comparison, const struct html_token *token,
                            const GumboElement *element)
{
    struct html_attribute attribute;
    unsigned count = 0;
    for (struct str rest = token->attributes, first; html_next_attribute(&rest, &attribute);) {
        struct str before = str_between(token->attributes.ptr, attribute.name.ptr);
        bool repeated =
            html_find_attribute(&(struct html_token){.attributes = before}, attribute.name, &first);
        if (repeated && !attribute.value.len)
            return true; /* gumbo wrongly joins this name to the next */
        if (repeated)
            continue;
        if (count == element->attributes.length)
            return false;
        const GumboAttribute *theirs = element->attributes.data[count++];
        if (!same_value(entity_view(&comparison->decoded, attribute.value, ENTITY_IN_ATTRIBUTE),
                        theirs->value))
            return false;
    }
    return count == element->attributes.length;
}

/* Out of its place, a tree builder drops these, or merges them with another. */
static bool may_be_dropped(enum html_tag tag)
{
    return tag == HTML_HTML || tag == HTML_HEAD || tag == HTML_BODY || tag == HTML_FORM || tag == HTML_TR ||
           tag == HTML_TD || tag == HTML_TH;
}

static bool is_anchor(const GumboElement *element)
{
    return element->tag == GUMBO_TAG_A
               ? element->tag_namespace != GUMBO_NAMESPACE_MATHML
               : element->tag == GUMBO_TAG_AREA && element->tag_namespace == GUMBO_NAMESPACE_HTML;
}

static void compare_tags(struct comparison *comparison)
{
    static const GumboNamespaceEnum spaces[] = {GUMBO_NAMESPACE_HTML, GUMBO_NAMESPACE_SVG,
                                                GUMBO_NAMESPACE_MATHML};
    struct str page = comparison->page;
    struct html html;
    struct html_token token;
    size_t matched = 0;
    for (html_start(&html, page, HTML_SYNTAX_HTML); html_next(&html, &token);) {
        if (token.type != HTML_TOKEN_START)
            continue;
        const GumboElement *element = comparison->starts[token.text.ptr - page.ptr];
        matched += element != NULL;
        if (may_be_dropped(token.tag))
            continue;
        EXPECT(element, page, comparison->name, token.text.ptr);
        EXPECT(written_tag(element).len == token.text.len, page, comparison->name, token.text.ptr);
        EXPECT(element->tag_namespace == spaces[token.space], page, comparison->name, token.text.ptr);
        EXPECT(same_attributes(comparison, &token, element), page, comparison->name, token.text.ptr);
        comparison->anchors += is_anchor(element) && gumbo_get_attribute(&element->attributes, "href");
    }
    EXPECT(matched == comparison->elements, page, comparison->name, page.ptr);
}

static bool compare_link(void *context, const struct reference *reference)
{
    struct comparison *comparison = context;
    struct str page = comparison->page;
    const char *at = reference->source.ptr;
    if (!at) {
        comparison->anchors--; /* <a href> */
        return true;
    }
    for (; comparison->passed < (size_t)(at - page.ptr); comparison->passed++)
        if (comparison->starts[comparison->passed])
            comparison->current = comparison->starts[comparison->passed];
    if (reference->syntax != REFERENCE_IN_ATTRIBUTE || reference->kind == REFERENCE_REFRESH)
        return true;

    const GumboElement *element = comparison->current;
    bool found = false;
    for (unsigned i = 0; element && i < element->attributes.length; i++)
        found |= same_value(reference->text, ((const GumboAttribute *)element->attributes.data[i])->value);
    EXPECT(found, page, comparison->name, at);
    comparison->anchors -= is_anchor(element) && reference->kind == REFERENCE_LINK;
    comparison->links++;
    return true;
}

void markup_compare_with_gumbo(struct str page, const char *name, struct markup_totals *totals)
{
    GumboOptions options = kGumboDefaultOptions;
    options.max_errors = 0;
    GumboOutput *output = gumbo_parse_with_options(&options, page.ptr, page.len);
    struct comparison comparison = {
        .page = page, .name = name, .starts = mem_zalloc((page.len + 1) * sizeof(void *))};
    index_elements(&comparison, output->root);
    compare_tags(&comparison);

    struct url url;
    struct document document = {0};
    url_split(STR("http://example.com/"), &url);
    document_open(&document,
                  &(struct document_input){
                      .url = &url,
                      .body = page,
                      .head = STR("HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\n")});
    document_links(&document, compare_link, &comparison);
    EXPECT(comparison.anchors == 0, page, name, page.ptr);

    totals->tags += comparison.elements;
    totals->links += comparison.links;
    document_free(&document);
    gumbo_destroy_output(&options, output);
    buf_free(&comparison.decoded);
    free(comparison.starts);
}

static const struct str watched[] = {STR_INIT("href"), STR_INIT("src"), STR_INIT("style")};

static bool is_notable(const struct html_token *token)
{
    struct str value;
    if (token->type != HTML_TOKEN_START)
        return false;
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        if (html_find_attribute(token, watched[i], &value) && value.ptr)
            return true;
    return token->tag == HTML_A || token->tag == HTML_AREA || token->tag == HTML_BASE ||
           token->space != HTML_SPACE_HTML || html_tag_is(token->tag, HTML_IS_RAW | HTML_IS_RCDATA);
}

static const char *next_notable(struct html *html)
{
    struct html_token token;
    struct html_watch watch = {0};
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        html_watch(&watch, watched[i]);
    while (html_next_notable(html, &watch, &token))
        if (is_notable(&token))
            return token.text.ptr;
    return NULL;
}

static bool is_same_view(struct str a, struct str b)
{
    return a.ptr == b.ptr && a.len == b.len;
}

static bool keeps_its_attributes(const struct html *html, const struct html_token *token)
{
    size_t count, read = 0;
    const struct html_attribute *kept = html_kept_attributes(html, &count);
    struct html_attribute wanted;
    for (struct str rest = token->attributes; html_next_attribute(&rest, &wanted); read++)
        if (kept && (read == count || !is_same_view(kept[read].name, wanted.name) ||
                     !is_same_view(kept[read].value, wanted.value) || kept[read].quote != wanted.quote))
            return false;
    return read == count;
}

static void compare_tokens(struct str page, const char *name)
{
    struct html fast, portable;
    struct html_token token, wanted;
    html_start(&fast, page, HTML_SYNTAX_HTML);
    html_start(&portable, page, HTML_SYNTAX_HTML);
    portable.vectors = false;
    while (html_next(&portable, &wanted)) {
        EXPECT(html_next(&fast, &token) && is_same_view(token.text, wanted.text), page, name,
               wanted.text.ptr);
        EXPECT(token.type != HTML_TOKEN_START || keeps_its_attributes(&fast, &token), page, name,
               token.text.ptr);
    }
    EXPECT(!html_next(&fast, &token), page, name, page.ptr);
}

void markup_compare_with_portable(struct str page, const char *name)
{
    compare_tokens(page, name);
    struct html fast, portable;
    html_start(&fast, page, HTML_SYNTAX_HTML);
    html_start(&portable, page, HTML_SYNTAX_HTML);
    portable.vectors = false;
    EXPECT(html_may_hold(&fast, HTML_BASE) == html_may_hold(&portable, HTML_BASE), page, name, page.ptr);
    for (const char *wanted = page.ptr; wanted;) {
        wanted = next_notable(&portable);
        EXPECT(next_notable(&fast) == wanted, page, name, wanted ? wanted : page.ptr);
    }
}
