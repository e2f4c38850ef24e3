#include "export/mirror_still.h"

#include "web/html/html.h"

/* The DOM repeats a frame's content after it, and the frame itself has a file in the copy. */
#define HIDE_REPEATS "<style>iframe[src] + [data-ringcrawl-frame] { display: none }</style>"

static bool preloads_for_scripts(const struct html_token *link)
{
    struct str rel, as;
    html_find_attribute(link, STR("rel"), &rel);
    html_find_attribute(link, STR("as"), &as);
    return str_equal_nocase(rel, STR("modulepreload")) || str_equal_nocase(as, STR("script")) ||
           str_equal_nocase(as, STR("fetch"));
}

struct str mirror_still(struct buf *out, struct str dom)
{
    struct html html;
    struct html_token token;
    const char *copied = dom.ptr;
    bool in_script = false;
    out->len = 0;
    html_start(&html, dom, HTML_SYNTAX_HTML);
    while (html_next(&html, &token)) {
        if (in_script || token.tag == HTML_SCRIPT ||
            (token.tag == HTML_LINK && preloads_for_scripts(&token))) {
            buf_add(out, str_between(copied, token.text.ptr));
            copied = token.text.ptr + token.text.len;
        }
        if (token.tag == HTML_SCRIPT)
            in_script = token.type == HTML_TOKEN_START && !token.empty;
    }
    buf_add(out, str_between(copied, dom.ptr + dom.len));
    if (str_find(dom, STR("data-ringcrawl-frame")) != STR_NONE)
        buf_add(out, STR(HIDE_REPEATS));
    return buf_str(out);
}
