/* declared - read <meta charset>, <?xml encoding?> and @charset. */
#include "web/links/declared.h"

#include "web/html/html.h"
#include "web/links/css.h"

enum { PRESCAN_SIZE = 1024 };

/* We have just read this label as ASCII, so the document cannot be UTF-16 even if the label says so. */
static const struct charset *by_ascii_label(struct str label)
{
    const struct charset *charset = label.len ? charset_by_label(label) : NULL;
    return charset == charset_utf16le || charset == charset_utf16be ? charset_utf8 : charset;
}

/* The value in `text` of the first `name` that an "=" follows. */
static struct str find_parameter(struct str text, struct str name)
{
    do {
        size_t found = str_find_nocase(text, name);
        if (found == STR_NONE)
            return STR("");
        text = str_trim(str_skip(text, found + name.len));
    } while (!str_starts(text, STR("=")));

    text = str_trim(str_skip(text, 1));
    if (text.len && (text.ptr[0] == '"' || text.ptr[0] == '\'')) {
        size_t len = str_find_char(str_skip(text, 1), text.ptr[0]);
        return len == STR_NONE ? STR("") : (struct str){text.ptr + 1, len};
    }
    size_t len = 0;
    while (len < text.len && text.ptr[len] != ';' && !ascii_is_space(text.ptr[len]))
        len++;
    return str_head(text, len);
}

static const struct charset *in_meta(const struct html_token *meta)
{
    struct str label, value;
    if (!html_find_attribute(meta, STR("charset"), &label) &&
        html_find_attribute(meta, STR("http-equiv"), &value) &&
        str_equal_nocase(value, STR("content-type")) && html_find_attribute(meta, STR("content"), &value))
        label = find_parameter(value, STR("charset"));
    const struct charset *charset = by_ascii_label(label);
    return charset == charset_user_defined ? charset_windows_1252 : charset;
}

static bool ends_head(const struct html_token *token)
{
    if (token->type == HTML_TOKEN_END && (token->tag == HTML_HEAD || token->tag == HTML_HTML))
        return true;
    return token->type != HTML_TOKEN_TEXT && !html_tag_is(token->tag, HTML_IS_METADATA);
}

const struct charset *declared_in_html(struct str bytes)
{
    struct html html;
    struct html_token token;
    bool in_head = true;
    html_start(&html, bytes, HTML_SYNTAX_HTML);
    while (html_next(&html, &token) && (in_head || token.text.ptr - bytes.ptr < PRESCAN_SIZE)) {
        const struct charset *charset =
            token.type == HTML_TOKEN_START && token.tag == HTML_META ? in_meta(&token) : NULL;
        if (charset)
            return charset;
        in_head = in_head && !ends_head(&token);
    }
    return declared_in_xml(bytes);
}

const struct charset *declared_in_xml(struct str bytes)
{
    if (str_starts(bytes, STR("<\0?\0x\0")))
        return charset_utf16le;
    if (str_starts(bytes, STR("\0<\0?\0x")))
        return charset_utf16be;
    if (!str_starts(bytes, STR("<?xml")))
        return NULL;
    struct str start = str_head(bytes, PRESCAN_SIZE);
    return by_ascii_label(find_parameter(str_cut(&start, '>'), STR("encoding")));
}

const struct charset *declared_in_css(struct str bytes)
{
    return by_ascii_label(css_charset_label(bytes));
}
