/* cookie_wall - fetch a URL again when redirects lead back to it, and cookies or its spelling may change the
 * answer.
 *
 * A loop on a site with cookies is taken for a cookie wall. The URL that was asked for first is the page
 * behind it, and the others are its steps. That page is fetched again, and so is each URL that was sent to a
 * step before the cookies came. The times of the requests decide, and not the order of the commits. */
#pragma once

#include "store/redirects.h"
#include "store/urls.h"

/* Records the redirect that is the last step of `route`. It leads to the URL with the id `to`, which it
 * spells as `url`. `url` may not be a view of the store. */
void cookie_wall_take_redirect(struct txn *txn, uint64_t to, const struct url *url, const struct route *route,
                               struct redirect_times times);
