/* rendered - what rendering asks of the frontier: which stored pages are owed a look by a renderer, and how
 * the requests of their scripts get into the queue.
 *
 * A script's request is a URL like any other, so the scope, robots.txt, politeness and the archive all apply
 * to it, and no kill repeats or loses it. It differs in three ways. It goes ahead of its origin's queue. It
 * is fetched only when a page asks for it, also in later passes. And the browser follows its redirects. */
#pragma once

#include "frontier/rules.h"
#include "store/render/script_requests.h"
#include "store/urls.h"

/* Whether a URL's response may be a page to render. The renderer still has to look at its type. */
bool rendered_may_be_page(const struct url_row *row);

/* Adds a task for such a URL, if this crawl renders at all. Call it when the URL has a new response or route.
 */
void rendered_add_task(struct txn *txn, const struct url_row *row);

/* For a script's request that failed for a passing cause: it is not tried again until a page asks for it. */
void rendered_forget_failure(struct url_row *row);

/* The route by which a script of this page asks for `url`. */
struct route rendered_route(const struct url_entry *page, const struct url *url);

/* Only reads. Whether rendered_order() has anything to do. `entry` gets the URL's row, or an id of 0. */
bool rendered_needs_order(struct txn *txn, struct scope *scope, const struct url *url,
                          const struct route *route, struct url_entry *entry);

/* Has the URL fetched at once, unless the rules refuse it or this pass has fetched it already. Afterwards it
 * has a row, which has the outcome when no fetch is due any more. */
void rendered_order(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                    const struct route *route, const struct script_request *request);
