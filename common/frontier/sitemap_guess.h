/* sitemap_guess - try /sitemap.xml on a seed's host whose robots.txt names no sitemap.
 *
 * Nobody has said that it exists, so a wrong guess is no fault. Like a missing robots.txt, its 404 is stored
 * but not counted as an error. It is not listed as skipped if the rules refuse it, and a page that answers in
 * its place leads nowhere. */
#pragma once

#include "frontier/scope.h"
#include "web/links/document.h"

#define SITEMAP_GUESS_PATH "/sitemap.xml"

/* Whether a robots.txt with this status and text lets the agent try. */
bool sitemap_guess_is_allowed(int status, struct str robots_txt, struct str agent);

/* Whether to offer this URL, which has a route with `is_guess`, to the frontier. */
bool sitemap_guess_is_worth_it(struct txn *txn, struct scope *scope, const struct url *url,
                               const struct route *route);

/* Whether to take a link from the answer to a guess. */
bool sitemap_guess_trusts(const struct document *answer, const struct reference *link);
