/* html_outside - guess whether an element is open around an <svg> or <math>.
 *
 * It matters only for an end tag within them that matches nothing there, which is rare. So nothing is kept as
 * the page is read: when the question comes, the tags up to the drawing are counted, roughly and once. */
#include "web/html/html_private.h"

/* The counter for an element's name. <h1> to <h6> share one, since the end tag of any of them closes any
 * other. */
static uint32_t *count_of(struct html *html, struct str name, enum html_tag tag)
{
    if (tag == HTML_UNKNOWN)
        return &html->outside[HTML_TAG_COUNT + html_hash_name(name) % HTML_OTHER_NAMES];
    return &html->outside[tag >= HTML_H1 && tag <= HTML_H6 ? HTML_H1 : tag];
}

/* `rest` begins with "<". Returns what follows the tag. */
static struct str count_tag(struct html *html, struct str rest)
{
    bool is_end = str_starts(rest, STR("</"));
    rest = str_skip(rest, 1 + is_end);
    if (!rest.len || !ascii_is_alpha(rest.ptr[0]))
        return rest;
    struct str inside = str_cut(&rest, '>'), name = str_head(inside, 0);
    while (name.len < inside.len && !html_ends_name(inside.ptr[name.len]))
        name.len++;

    enum html_tag tag = html_tag_find(name);
    uint32_t *count = count_of(html, name, tag);
    if (is_end) {
        *count -= *count > 0;
        return rest;
    }
    bool has_slash = str_ends(inside, STR("/"));
    *count += tag != HTML_UNKNOWN || !has_slash; /* <div/> opens an element, and <path/> does not */
    return html_tag_is(tag, HTML_IS_RAW | HTML_IS_RCDATA) && !has_slash
               ? str_skip(rest, html_raw_length(rest, tag))
               : rest;
}

bool html_is_open_outside(struct html *html, const struct html_token *token)
{
    if (html->counted == html->start)
        memset(html->outside, 0, sizeof html->outside);
    struct str rest = str_between(html->counted, html->drawing);
    while ((rest = str_skip(rest, str_find_char(rest, '<'))).len)
        rest =
            str_starts(rest, STR("<!--")) ? str_skip(rest, html_comment_length(rest)) : count_tag(html, rest);
    html->counted = html->drawing;

    /* Browsers add these elements to a table even where the page omits their start tags. */
    bool may_be_implied = token->tag == HTML_TR || token->tag == HTML_TBODY;
    return *count_of(html, token->name, may_be_implied ? HTML_TABLE : token->tag) > 0;
}
