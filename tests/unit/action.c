#include "web/session/action.h"

#include "tests/support/test.h"
#include "web/links/document.h"

static const struct {
    const char *path;
    enum action_sign sign;
} urls[] = {
    {"/logout", ACTION_LOGOUT},
    {"/admin/logout/", ACTION_LOGOUT},
    {"/users/sign_out", ACTION_LOGOUT},
    {"/Account/LogOff", ACTION_LOGOUT},
    {"/Account/SignOut.aspx", ACTION_LOGOUT},
    {"/logout.html", ACTION_LOGOUT},
    {"/j_logout;jsessionid=12", ACTION_LOGOUT},
    {"/oidc/end_session", ACTION_LOGOUT},
    {"/wp-login.php?action=logout&_wpnonce=3f2a9c41d0", ACTION_LOGOUT},
    {"/index.php?title=Special:UserLogout&returnto=Main", ACTION_LOGOUT},
    {"/index.php?route=account/logout", ACTION_LOGOUT},
    {"/index.php?task=user.logout", ACTION_LOGOUT},
    {"/?q=user/logout", ACTION_LOGOUT},
    {"/?logout", ACTION_LOGOUT},
    {"/?_task=logout", ACTION_LOGOUT},
    {"/index.php?a=logout", ACTION_LOGOUT},
    {"/?shop%5Baction%5D=delete&item=3", ACTION_CHANGE},
    {"/?_method=DELETE", ACTION_CHANGE},
    {"/deletepost.php?p=3", ACTION_CHANGE},
    {"/forum.php?action=removemember&u=3", ACTION_CHANGE},
    {"/posts/7/delete", ACTION_CHANGE},
    {"/blog/delete/7", ACTION_CHANGE},
    {"/docs/7/delete", ACTION_CHANGE},
    {"/deleteUser.php?name=a", ACTION_CHANGE},
    {"/delete.html?id=7", ACTION_CHANGE},
    {"/cart/remove-from-cart/9", ACTION_CHANGE},
    {"/issues/12/close", ACTION_CHANGE},
    {"/orders/cancel?order_id=9", ACTION_CHANGE},
    {"/inbox/mark-all-read", ACTION_CHANGE},
    {"/admin/clear-cache", ACTION_CHANGE},
    {"/post.php?post=5&action=trash", ACTION_CHANGE},
    {"/comment.php?action=delete-comment&c=4", ACTION_CHANGE},
    {"/shop/?add-to-cart=12", ACTION_CHANGE},
    {"/list?delete=7", ACTION_CHANGE},
    {"/wp-login.php?reauth=1", ACTION_CHANGE},
    {"/comment.php?action=approvecomment&c=4&_wpnonce=3f2a9c41d0", ACTION_TOKEN},
    {"/course/mod.php?sesskey=Ab3dEf9hIj&x=4", ACTION_TOKEN},
    {"/index.php?0123456789abcdef0123456789abcdef=1", ACTION_TOKEN},

    {"/", ACTION_NONE},
    {"/blog/how-to-log-out", ACTION_NONE},
    {"/articles/logging-out", ACTION_NONE},
    {"/support/delete-your-account", ACTION_NONE},
    {"/help/account/logout", ACTION_NONE},
    {"/wiki/Logout", ACTION_NONE},
    {"/tag/delete/", ACTION_NONE},
    {"/2024/05/delete-key/", ACTION_NONE},
    {"/sql-delete.html", ACTION_NONE},
    {"/icons/delete.png?v=2", ACTION_NONE},
    {"/js/logout.js", ACTION_NONE},
    {"/catalog-outdoor/", ACTION_NONE},
    {"/install", ACTION_NONE},
    {"/trash/", ACTION_NONE},
    {"/watch?v=abc", ACTION_NONE},
    {"/?s=logout", ACTION_NONE},
    {"/find?search_term=logout", ACTION_NONE},
    {"/ships/destroyers", ACTION_NONE},
    {"/mail/deleted", ACTION_NONE},
    {"/search?q=delete", ACTION_NONE},
    {"/index.php?title=Logout", ACTION_NONE},
    {"/doku.php?id=logout", ACTION_NONE},
    {"/edit.php?post_status=trash", ACTION_NONE},
    {"/post.php?post=5&action=edit", ACTION_NONE},
    {"/list?page_token=CiAKGjBpNDd2", ACTION_NONE},
    {"/list?deleted=1&remove=0", ACTION_NONE},
    {"/doku.php?id=a&sectok=", ACTION_NONE},
};

TEST_ROWS(judges_a_url_by_its_words, COUNT_OF(urls))
{
    struct buf text = {0};
    struct url url;
    url_split(STR("http://example.com/"), &url);
    ck_assert_int_eq(url_resolve(&text, &url, str_of(urls[_i].path), NULL, &url), URL_OK);
    ck_assert_msg(action_in_url(&url) == urls[_i].sign, "%s gave %d", urls[_i].path, action_in_url(&url));
    buf_free(&text);
}

static const struct {
    const char *tag;
    bool is_action;
} tags[] = {
    {"<a href=x data-method=delete>", true},
    {"<a href=x data-turbo-method=\"POST\">", true},
    {"<a href=x data-confirm='Sure?'>", true},
    {"<a href=x onclick=\"return confirm('Sure?')\">", true},
    {"<a href=x @click=\"confirmRemoval($event)\">", true},
    {"<a href=x hx-delete=x>", true},
    {"<a a b c d e f g h href=x data-method=put>", true},
    {"<a href=x data-method=get>", false},
    {"<a href=x hx-get=x>", false},
    {"<a href=x data-post=12>", false},
    {"<a href=x onclick=\"track('x')\" title='confirm(x)'>", false},
};

static bool note_action(void *is_action, const struct reference *reference)
{
    *(bool *)is_action = reference->is_action;
    return true;
}

TEST_ROWS(judges_a_link_by_its_markup, COUNT_OF(tags))
{
    struct document page = {0};
    struct url url;
    bool is_action = !tags[_i].is_action;
    url_split(STR("http://example.com/"), &url);
    document_open(&page, &(struct document_input){&url, DOCUMENT_HTML_HEAD, .body = str_of(tags[_i].tag)});
    document_links(&page, note_action, &is_action);
    ck_assert_msg(is_action == tags[_i].is_action, "%s", tags[_i].tag);
    document_free(&page);
}
