/* sign_in - what a response shows of whether the crawl is signed in. No I/O. */
#pragma once

#include "web/links/document.h"

/* A login form with at most this many words of text around it stands in place of a page. With more, it is a
 * login box on a page that has content of its own. Menus and links are not counted. */
enum { SIGN_IN_MOST_WORDS = 60 };

struct sign_in_page {
    bool has_logout;    /* a link or a form that logs out, which sites show only to those who are signed in */
    bool has_form;      /* a login form, anywhere */
    bool is_login_page; /* that form and little else */
};

struct sign_in_page sign_in_read(struct document *page);

/* Whether a URL names a login page, as /accounts/login/ and ?do=login do, or a single sign-on service. */
bool sign_in_is_login_url(const struct url *url);

/* Whether the query of `url` names `page` as the place to return to, as in /gate?next=/reports/. */
bool sign_in_returns_to(const struct url *url, const struct url *page);
