/* frontier - take in seeds and links. Each URL gets one row, with the best route known, and is queued or
 * skipped as the rules say. A seed, and where a seed forwards to, also widens the scope.
 *
 * All processes share one write lock, so the work is split: frontier_judge() needs only a read transaction,
 * and frontier_offer() judges again only if the settings or the scope have changed since. Write transactions
 * begin with rules_write(). No URL that is passed in may be a view of the store, or have userinfo. */
#pragma once

#include "frontier/admission.h"
#include "frontier/rules.h"
#include "store/redirects.h"

/* Only reads. False if the link tells nothing new, so that it need not be offered. */
bool frontier_judge(struct txn *txn, const struct frontier_rules *rules, struct found_url *link);

/* Only reads. Whether the link would bring the crawl a URL that it is not going to fetch as things are. */
bool frontier_would_queue(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link);

/* Takes in a link, judged or not. `times` are those of the response, if the link is a redirect. */
void frontier_offer(struct txn *txn, const struct frontier_rules *rules, const struct found_url *link,
                    struct redirect_times times);

/* The same for one link that has just been found. */
void frontier_add(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                  const struct route *route);

/* Makes a URL's folder, host and domain part of the scope, and says if that was new. URLs that were skipped
 * there are queued: see rescan_near(). scope_widen() explains `only_itself`. */
bool frontier_widen(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                    bool only_itself);

/* The same, and tells the other nodes of a cluster. */
void frontier_open(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                   bool only_itself);

/* Returns whether the seed or its scope is new. It widens the scope as frontier_widen() does. */
bool frontier_add_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url);

/* Marks the crawl as finished if nothing is queued, or in any case if a `limit` ends it. */
bool frontier_finish(struct txn *txn, enum crawl_limit limit);
