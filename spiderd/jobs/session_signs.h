/* session_signs - what one response says about the crawl's session with its site. */
#pragma once

#include "base/spill.h"
#include "spiderd/jobs/outcome.h"
#include "web/session/sign_in.h"

/* The spider reads these pages itself, between transfers. A larger one shows no signs. */
enum { SESSION_LARGEST_PAGE = 4 * MIB };

enum suspicion {
    SUSPICION_NONE,
    SUSPICION_WEAK, /* a lost session looks like this, but so do ordinary answers: a 403, or a cookie wall */
    SUSPICION_STRONG, /* the site asks for a login */
};

struct session_signs {
    enum suspicion suspicion;
    const char *what;   /* if there is a suspicion, for messages: "it redirects to a login form" */
    bool is_page;       /* HTML with a 2xx status */
    bool shows_session; /* it matches `signed-in`, or without that option has a link to log out */
    bool has_form;      /* a login form, anywhere on it */
};

/* A response's body as a document. All zeros is empty. */
struct session_page {
    struct document document;
    struct spill decoded;
};

/* A body that is not HTML, or is too large, is left out. */
void session_page_open(struct session_page *page, const struct job *job, const struct outcome *outcome);
void session_page_free(struct session_page *page);

/* `was_good` says that the URL has given a page before, which makes an error or a redirect suspect too. */
struct session_signs session_signs_read(const struct job *job, const struct outcome *outcome, bool was_good);

/* Where a response redirects to, without any userinfo. `url` becomes a view of `text`. */
bool session_signs_redirect(const struct job *job, const struct outcome *outcome, struct buf *text,
                            struct url *url);
