#include "web/links/anchor.h"

#include "base/utf8.h"
#include "web/html/entity.h"

/* A line of text that is being gathered at the end of `out`. */
struct line {
    struct buf *out;
    size_t start;
    bool wants_space;
    struct buf decoded;
};

static void advance(struct anchors *anchors)
{
    anchors->has_token = html_next(&anchors->html, &anchors->token);
}

void anchor_begin(struct anchors *anchors, struct str text, enum html_syntax syntax)
{
    html_start(&anchors->html, text, syntax);
    advance(anchors);
}

static bool is_full(const struct line *line)
{
    return line->out->len - line->start >= ANCHOR_MAX_TEXT;
}

static void add_words(struct line *line, struct str text, enum entity_place place)
{
    for (struct str rest = entity_view(&line->decoded, text, place); rest.len && !is_full(line);) {
        uint32_t c = utf8_next(&rest);
        bool is_space = c <= ' ' || (c >= 0x7f && c <= 0xa0);
        if (!is_space && line->wants_space && line->out->len > line->start)
            buf_add_char(line->out, ' ');
        if (!is_space)
            utf8_add(line->out, c);
        line->wants_space = is_space;
    }
}

static void add_alt(struct line *line, const struct html_token *tag)
{
    struct str alt;
    html_find_attribute(tag, STR("alt"), &alt);
    line->wants_space = true;
    add_words(line, alt, ENTITY_IN_ATTRIBUTE);
    line->wants_space = true;
}

static bool parts_words(enum html_tag tag)
{
    return tag == HTML_BR || tag == HTML_P || tag == HTML_DIV || tag == HTML_LI ||
           (tag >= HTML_H1 && tag <= HTML_H6);
}

/* Up to the next tag of an <a>, whether that ends this link or begins another. */
static void add_contents(struct line *line, struct anchors *anchors)
{
    const struct html_token *token = &anchors->token;
    for (advance(anchors); anchors->has_token && token->tag != HTML_A && !is_full(line); advance(anchors)) {
        if (token->type == HTML_TOKEN_TEXT && !token->literal)
            add_words(line, token->text, ENTITY_IN_TEXT);
        else if (token->type == HTML_TOKEN_START && token->tag == HTML_IMG)
            add_alt(line, token);
        else
            line->wants_space |= parts_words(token->tag);
    }
}

void anchor_add_text(struct anchors *anchors, const struct reference *reference, struct buf *out)
{
    const struct html_token *token = &anchors->token;
    const char *place = reference->source.ptr;
    while (place && anchors->has_token && token->text.ptr + token->text.len <= place)
        advance(anchors);
    if (!place || !anchors->has_token || token->text.ptr > place || token->type != HTML_TOKEN_START)
        return;
    struct line line = {out, .start = out->len};
    if (token->tag == HTML_IMG || token->tag == HTML_AREA)
        add_alt(&line, token);
    else if (token->tag == HTML_A && reference->kind == REFERENCE_LINK && !token->empty)
        add_contents(&line, anchors);
    buf_free(&line.decoded);
}
