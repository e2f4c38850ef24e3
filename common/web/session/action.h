/* action - recognise links that log out or change something, which a signed-in crawl must not follow. No I/O.
 *
 * HTTP says that GET changes nothing, but many applications break that rule. Nothing here is certain: these
 * are the signs that their links commonly have. */
#pragma once

#include "web/html/html.h"
#include "web/url/url.h"

/* If a URL has several signs, the last of this list is reported. */
enum action_sign {
    ACTION_NONE,
    ACTION_TOKEN,  /* a one-time token, as in ?_wpnonce=3f2a9c41d0 */
    ACTION_CHANGE, /* a command, as in /posts/7/delete or ?action=trash */
    ACTION_LOGOUT,
};

/* A page about an action, such as /blog/how-to-log-out or /help/delete, has no sign. */
enum action_sign action_in_url(const struct url *url);

/* "hx-put". A caller in a hurry can pass over shorter names. */
enum { ACTION_SHORTEST_ATTRIBUTE = 6 };

/* Whether this attribute of a link asks a script to confirm it, or to send it with another method than GET:
 * data-confirm, onclick="return confirm(...)", data-method="delete", hx-delete. */
bool action_in_attribute(const struct html_attribute *attribute);
