#include "web/session/sign_in.h"

#include "tests/support/test.h"

#define FORM "<form><input name=u><input type=password name=p></form>"
#define TEN "one two three four five six seven eight nine ten "
#define SEVENTY TEN TEN TEN TEN TEN TEN TEN

static const struct {
    const char *html;
    struct sign_in_page signs;
} pages[] = {
    {"<h1>Log in</h1>" FORM, {.has_form = true, .is_login_page = true}},
    {"<nav>" SEVENTY "</nav>" FORM, {.has_form = true, .is_login_page = true}},
    {"<p>" SEVENTY FORM, {.has_form = true}},
    {"<header>" FORM "</header><p>A short note.", {.has_form = true}},
    {"<a href=/logout>Bye</a> Confirm your password." FORM, {.has_form = true, .has_logout = true}},
    {"<form method=post action=/users/sign_out></form>", {.has_logout = true}},
    {"<a href=/help/logout>How to log out</a>", {0}},
};

TEST_ROWS(tells_a_login_page_from_a_page_with_a_login_box, COUNT_OF(pages))
{
    struct document page = {0};
    struct url url;
    url_split(STR("http://example.com/"), &url);
    document_open(&page, &(struct document_input){&url, DOCUMENT_HTML_HEAD, .body = str_of(pages[_i].html)});
    struct sign_in_page signs = sign_in_read(&page);
    ck_assert_mem_eq(&signs, &pages[_i].signs, sizeof signs);
    document_free(&page);
}

static const struct {
    const char *url;
    bool is_login, returns;
} urls[] = {
    {"http://a.test/admin/login/?next=/reports/", true, true},
    {"http://a.test/wp-login.php?redirect_to=http%3A%2F%2Fa.test%2Freports%2F%3Fp%3D2", true, true},
    {"http://a.test/users/sign_in", true, false},
    {"http://a.test/session/new", true, false},
    {"http://a.test/doku.php?id=start&do=login", true, false},
    {"http://sso.a.test/", true, false},
    {"http://id.test/authorize?response_type=code", true, false},
    {"http://id.test/profile?SAMLRequest=fZJN", true, false},
    {"http://a.test/anmelden?weiter=/reports/", false, true},
    {"http://a.test/blog/login-with-a-passkey", false, false},
    {"http://a.test/catalog-index?next=/other/", false, false},
};

TEST_ROWS(knows_where_a_redirect_to_a_login_leads, COUNT_OF(urls))
{
    struct url url, page;
    url_split(str_of(urls[_i].url), &url);
    url_split(STR("http://a.test/reports/?p=2"), &page);
    ck_assert_int_eq(sign_in_is_login_url(&url), urls[_i].is_login);
    ck_assert_int_eq(sign_in_returns_to(&url, &page), urls[_i].returns);
}
