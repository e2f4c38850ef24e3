#include "web/html/quoted_html.h"

enum { END_OF_STRING = '\0' };

/* How each format writes the characters that make a tag. */
static const struct spelling {
    struct str text;
    char means;
} spellings[][7] = {
    [QUOTED_HTML_IN_JSON] = {{STR_INIT("\\\\"), '\\'},
                             {STR_INIT("\\\""), '"'},
                             {STR_INIT("\\u0022"), '"'},
                             {STR_INIT("\\u003c"), '<'},
                             {STR_INIT("\\u003e"), '>'},
                             {STR_INIT("\""), END_OF_STRING}},
    [QUOTED_HTML_IN_XML] = {{STR_INIT("&quot;"), '"'},
                            {STR_INIT("&lt;"), '<'},
                            {STR_INIT("&gt;"), '>'},
                            {STR_INIT("<"), END_OF_STRING}},
};

static struct spelling first_character(struct str text, enum quoted_html_in format)
{
    for (const struct spelling *known = spellings[format]; known->text.len; known++)
        if (text.ptr[0] == known->text.ptr[0] && str_starts_nocase(text, known->text))
            return (struct spelling){str_head(text, known->text.len), known->means};
    return (struct spelling){str_head(text, 1), text.ptr[0]};
}

/* Outside its values. Anything else shows that the "<" began no tag, as in `if (a<b) c="d"`. */
static bool may_be_in_tag(char c)
{
    return ascii_is_alpha(c) || ascii_is_digit(c) || ascii_is_space(c) || (c && strchr("=-_:/\\", c));
}

void quoted_html_empty_attributes(struct buf *out, struct str file, enum quoted_html_in format)
{
    enum { IN_TEXT, IN_TAG, IN_VALUE, IN_HREF } state = IN_TEXT;
    size_t value = 0; /* where it begins in `out` */
    while (file.len) {
        struct spelling c = first_character(file, format);
        file = str_skip(file, c.text.len);
        if (state == IN_VALUE || state == IN_HREF) {
            out->len = state == IN_VALUE && c.means == '"' ? value : out->len;
            state = c.means == '"' ? IN_TAG : c.means == END_OF_STRING ? IN_TEXT : state;
        } else if (state == IN_TAG && c.means == '"' && str_ends(buf_str(out), STR("="))) {
            state = str_ends(buf_str(out), STR("href=")) ? IN_HREF : IN_VALUE;
            value = out->len + c.text.len;
        } else if (c.means == '<') {
            state = file.len && ascii_is_alpha(file.ptr[0]) ? IN_TAG : IN_TEXT;
        } else if (!may_be_in_tag(c.means)) {
            state = IN_TEXT;
        }
        buf_add(out, c.text);
    }
}
