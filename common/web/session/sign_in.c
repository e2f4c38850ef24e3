#include "web/session/sign_in.h"

#include "web/html/entity.h"
#include "web/session/action.h"
#include "web/session/form.h"
#include "web/session/words.h"

enum { MOST_NAME_WORDS = 2 }; /* "wp-login", "user_login"; "login-with-a-passkey" is a page about it */

static const char logins[] = " login logon signin signon userlogin sso ";

static bool leads_to_logout(const struct html_token *tag, const struct url *base)
{
    struct str target;
    if (!html_find_attribute(tag, tag->tag == HTML_FORM ? STR("action") : STR("href"), &target))
        return false;
    struct buf decoded = {0}, text = {0};
    struct url url;
    target = entity_view(&decoded, target, ENTITY_IN_ATTRIBUTE);
    bool logs_out =
        url_resolve(&text, base, target, NULL, &url) == URL_OK && action_in_url(&url) == ACTION_LOGOUT;
    buf_free(&decoded);
    buf_free(&text);
    return logs_out;
}

/* The parts that a site repeats around every page, or that are not shown until asked for. */
static bool is_furniture(enum html_tag tag)
{
    return tag == HTML_NAV || tag == HTML_HEADER || tag == HTML_FOOTER || tag == HTML_ASIDE ||
           tag == HTML_DIALOG || tag == HTML_TEMPLATE;
}

static bool holds_no_content(enum html_tag tag)
{
    return is_furniture(tag) || tag == HTML_A || tag == HTML_LABEL || tag == HTML_SELECT ||
           tag == HTML_BUTTON || tag == HTML_TITLE || tag == HTML_NOSCRIPT || tag == HTML_SCRIPT ||
           tag == HTML_STYLE;
}

/* In scripts that are written without spaces, about two characters make a word. */
static size_t count_words(struct str text)
{
    size_t words = 0, wide = 0;
    for (size_t i = 0; i < text.len; i++) {
        words += !ascii_is_space(text.ptr[i]) && (i == 0 || ascii_is_space(text.ptr[i - 1]));
        wide += (unsigned char)text.ptr[i] >= 0xe3;
    }
    return words + wide / 2;
}

static void follow_depth(size_t *depth, const struct html_token *tag)
{
    if (tag->type == HTML_TOKEN_START && !tag->empty)
        ++*depth;
    else if (tag->type == HTML_TOKEN_END && *depth)
        --*depth;
}

struct sign_in_page sign_in_read(struct document *page)
{
    struct sign_in_page signs = {0};
    if (!document_is_html(page))
        return signs;
    struct form form;
    signs.has_form = form_find_login(&form, page);
    size_t words = 0, in_furniture = 0, in_other = 0;
    bool form_is_furniture = false;
    struct html html;
    html_start(&html, document_text(page), document_syntax(page));
    for (struct html_token token; !signs.has_logout && html_next(&html, &token);) {
        if (token.type == HTML_TOKEN_TEXT && !in_other)
            words += count_words(token.text);
        if (is_furniture(token.tag))
            follow_depth(&in_furniture, &token);
        if (holds_no_content(token.tag))
            follow_depth(&in_other, &token);
        form_is_furniture |= token.text.ptr == form.place && in_furniture;
        if (token.type == HTML_TOKEN_START && (token.tag == HTML_A || token.tag == HTML_FORM))
            signs.has_logout = leads_to_logout(&token, page->input.url);
    }
    signs.is_login_page =
        signs.has_form && !signs.has_logout && !form_is_furniture && words <= SIGN_IN_MOST_WORDS;
    form_free(&form);
    return signs;
}

static bool names_login(struct str name)
{
    struct words words = words_split(name);
    return words.count <= MOST_NAME_WORDS && words_any_in(&words, logins);
}

bool sign_in_is_login_url(const struct url *url)
{
    struct str hostname = url_hostname(url);
    if (names_login(str_cut(&hostname, '.')))
        return true;
    for (struct str rest = url_path(url); rest.len;) {
        struct str segment = str_cut(&rest, '/');
        if (names_login(str_head(segment, str_find_last_char(segment, '.'))) ||
            (words_has(" session sessions ", segment) && words_has(" new new/ ", rest)))
            return true;
    }
    for (struct str rest = str_skip(url_query(url), 1); rest.len;) {
        struct str value = str_cut(&rest, '&'), name = str_cut(&value, '=');
        if (words_has(" login samlrequest response_type ", name) ||
            (words_has(" do action mode op task view page route title ", name) &&
             (names_login(value) || str_find_nocase(value, STR("UserLogin")) != STR_NONE)))
            return true;
    }
    return false;
}

bool sign_in_returns_to(const struct url *url, const struct url *page)
{
    struct buf wanted = {0}, value = {0};
    bool returns = false;
    url_percent_decode(&wanted, url_path(page));
    for (struct str rest = str_skip(url_query(url), 1); rest.len && !returns;) {
        struct str written = str_cut(&rest, '&');
        str_cut(&written, '=');
        value.len = 0;
        url_percent_decode(&value, written);
        struct str place = buf_str(&value);
        returns = str_ends(str_cut(&place, '?'), buf_str(&wanted));
    }
    buf_free(&wanted);
    buf_free(&value);
    return returns;
}
