/* html_opaque - find the end of what holds no tags: raw text, scripts, comments and declarations. */
#include "web/html/html_private.h"

/* Whether `text` begins with `opener`, and then with the whole name of `tag`. */
static bool starts_tag(struct str text, struct str opener, enum html_tag tag)
{
    struct str name = html_tag_name(tag);
    size_t len = opener.len + name.len;
    return text.len > len && str_starts(text, opener) && html_ends_name(text.ptr[len]) &&
           str_starts_nocase(str_skip(text, opener.len), name);
}

static bool follows(struct str text, size_t at, struct str before)
{
    return str_ends(str_head(text, at), before);
}

/* In a script, between "<!--" and "-->", a "<script>" makes the next "</script>" plain text. Returns the
 * offset where this escaped state ends: at the ">" of "-->", or at the script's real end tag. */
static size_t escaped_length(struct str rest)
{
    bool hidden = false;
    for (size_t at = 0; at < rest.len; at++) {
        if (rest.ptr[at] == '>' && follows(rest, at, STR("--")))
            return at;
        if (rest.ptr[at] != '<')
            continue;
        if (starts_tag(str_skip(rest, at), STR("</"), HTML_SCRIPT)) {
            if (!hidden)
                return at;
            hidden = false;
        } else if (starts_tag(str_skip(rest, at), STR("<"), HTML_SCRIPT)) {
            hidden = true;
        }
    }
    return rest.len;
}

size_t html_raw_length(struct str rest, enum html_tag tag)
{
    if (tag == HTML_PLAINTEXT)
        return rest.len;
    for (struct str left = rest;;) {
        left = str_skip(left, str_find_char(left, '<'));
        if (left.len == 0 || starts_tag(left, STR("</"), tag))
            return rest.len - left.len;
        left = str_skip(left, tag == HTML_SCRIPT && str_starts(left, STR("<!--")) ? escaped_length(left) : 1);
    }
}

size_t html_comment_length(struct str rest)
{
    /* The dashes of "<!--" may serve for "-->" too, but not for "--!>". */
    for (size_t at = sizeof "<!--" - 1;; at++) {
        size_t found = str_find_char(str_skip(rest, at), '>');
        if (found == STR_NONE)
            return rest.len;
        at += found;
        if (follows(rest, at, STR("--")) || (at >= sizeof "<!----!" - 1 && follows(rest, at, STR("--!"))))
            return at + 1;
    }
}

size_t html_xml_declaration_length(struct str rest)
{
    bool in_subset = false;
    char quote = 0;
    for (size_t at = 0; at < rest.len; at++) {
        char c = rest.ptr[at];
        if (quote)
            quote = c == quote ? 0 : quote;
        else if (c == '"' || c == '\'')
            quote = c;
        else if (c == '[' || c == ']')
            in_subset = c == '[';
        else if (str_starts(str_skip(rest, at), STR("<!--")))
            at += html_comment_length(str_skip(rest, at)) - 1;
        else if (c == '>' && !in_subset)
            return at + 1;
    }
    return rest.len;
}
