/* html_foreign - track the elements that are open within <svg> and <math>.
 *
 * A browser decides by its whole tree. Knowing only this part of it, we guess whether an end tag
 * closes some element outside, and take it that elements left open within an integration point close with it.
 */
#include "web/html/html_private.h"

uint32_t html_hash_name(struct str name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < name.len; i++)
        hash = (hash ^ (uint8_t)ascii_lower(name.ptr[i])) * 16777619U;
    return hash;
}

static bool breaks_out(const struct html_token *token)
{
    struct str value;
    if (token->tag != HTML_FONT)
        return html_tag_is(token->tag, HTML_IS_BREAKOUT);
    return html_find_attribute(token, STR("color"), &value) ||
           html_find_attribute(token, STR("face"), &value) || html_find_attribute(token, STR("size"), &value);
}

static bool is_math_text(enum html_tag tag)
{
    return tag == HTML_MI || tag == HTML_MO || tag == HTML_MN || tag == HTML_MS || tag == HTML_MTEXT;
}

/* True of HTML's own elements, and of the standard's "integration points". */
static bool holds_html(const struct html_token *token)
{
    struct str encoding;
    if (token->space == HTML_SPACE_HTML)
        return true;
    if (token->space == HTML_SPACE_SVG)
        return token->tag == HTML_FOREIGNOBJECT || token->tag == HTML_DESC || token->tag == HTML_TITLE;
    if (token->tag == HTML_ANNOTATION_XML && html_find_attribute(token, STR("encoding"), &encoding))
        return str_equal_nocase(encoding, STR("text/html")) ||
               str_equal_nocase(encoding, STR("application/xhtml+xml"));
    return is_math_text(token->tag);
}

static void return_to_html(struct html *html)
{
    while (html->depth && !html->open[html->depth - 1].holds_html) {
        html->depth--;
        html->untracked = 0;
    }
}

static enum html_space space_of(const struct html *html, enum html_tag tag)
{
    enum html_space own = tag == HTML_SVG    ? HTML_SPACE_SVG
                          : tag == HTML_MATH ? HTML_SPACE_MATH
                                             : HTML_SPACE_HTML;
    if (!html_in_foreign(html))
        return own;
    const struct html_element *parent = &html->open[html->depth - 1];
    if (!parent->holds_html)
        return parent->tag == HTML_ANNOTATION_XML && tag == HTML_SVG ? own : parent->space;
    return is_math_text(parent->tag) && (tag == HTML_MGLYPH || tag == HTML_MALIGNMARK) ? HTML_SPACE_MATH
                                                                                       : own;
}

void html_open_element(struct html *html, struct html_token *token)
{
    bool lenient = html->syntax == HTML_SYNTAX_HTML;
    if (lenient && html_in_foreign(html) && breaks_out(token))
        return_to_html(html);

    token->space = space_of(html, token->tag);
    if (lenient && token->space == HTML_SPACE_HTML) {
        /* We may have guessed wrongly that an <svg> was closed. Then this is SVG's <title/> or <style/>, and
         * reading it as HTML's would turn the rest of the page into raw text. */
        bool may_be_foreign = html->guessed && token->empty;
        token->empty = html_tag_is(token->tag, HTML_IS_VOID);
        if (html_tag_is(token->tag, HTML_IS_RAW | HTML_IS_RCDATA) && !may_be_foreign)
            html->raw = token->tag;
    }

    if (token->empty || (html->depth == 0 && token->space == HTML_SPACE_HTML))
        return;
    if (html->depth == 0)
        html->drawing = token->text.ptr;
    if (html->depth == HTML_FOREIGN_DEPTH)
        html->untracked++;
    else
        html->open[html->depth++] = (struct html_element){html_hash_name(token->name), (uint8_t)token->tag,
                                                          (uint8_t)token->space, holds_html(token)};
}

void html_close_element(struct html *html, const struct html_token *token)
{
    bool lenient = html->syntax == HTML_SYNTAX_HTML;
    if (html->untracked && token->tag != HTML_SVG && token->tag != HTML_MATH) {
        html->untracked--;
        return;
    }
    if (lenient && (token->tag == HTML_P || token->tag == HTML_BR))
        return_to_html(html);

    uint32_t name_hash = html_hash_name(token->name);
    bool fenced = false;
    size_t depth = html->depth;
    for (; depth && html->open[depth - 1].name_hash != name_hash; depth--)
        fenced |= html->open[depth - 1].holds_html;

    bool closes_outside =
        lenient && html->depth && !depth && !fenced &&
        !html_tag_is(token->tag, HTML_IS_FOREIGN | HTML_IS_VOID | HTML_IS_RAW | HTML_IS_RCDATA) &&
        html_is_open_outside(html, token);
    html->guessed |= closes_outside;
    if (depth || closes_outside) {
        html->depth = depth ? depth - 1 : 0;
        html->untracked = 0;
    }
}
