/* frontier - take in URLs: each once, by the best way known, queued or skipped as the rules say.
 * Adding the same URL by the same way again changes nothing. */
#pragma once

#include "store/redirects.h"
#include "store/urls.h"

/* The rules, which the store does not know. They are asked inside the transaction, so that no change of the
 * settings can come between a verdict and its commit. */
struct frontier_rules {
    struct verdict (*judge)(void *context, struct txn *txn, const struct url *url, const struct route *route);

    /* Makes a seed's surroundings part of the scope, and says what is new. */
    enum frontier_growth {
        GREW_NOT,
        GREW_ON_HOST,
        GREW_ON_DOMAIN
    } (*widen)(void *context, struct txn *txn, const struct url *seed);
    void *context;
};

/* `url` is the caller's own, and has no userinfo. */
void frontier_add(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                  const struct route *route);

/* The same for a redirect whose times are known, which cookie_wall.h needs. Any other is taken to be of just
 * now.
 */
void frontier_add_redirect(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                           const struct route *route, struct redirect_times times);

/* Whether frontier_add() might change anything. */
bool frontier_would_change(struct txn *txn, const struct url *url, const struct route *route);

/* Makes a URL's surroundings part of the scope, and says if that was new. What was skipped there is revived
 * at once, or by a rescan on a host where that has come to cost much. */
bool frontier_widen(struct txn *txn, const struct frontier_rules *rules, const struct url *url);

/* Returns whether the seed or its scope is new. If so, ask for a rescan: see rescan.h. */
bool frontier_add_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url);

/* Judges a URL again by the way that it has, and revives it or follows more of its links if it now may. */
void frontier_judge_again(struct txn *txn, const struct frontier_rules *rules, uint64_t id);

/* For a URL_FOUND_BARE whose fetch has been given up: admits it again, without its session id. */
void frontier_drop_session(struct txn *txn, const struct frontier_rules *rules, uint64_t id);

/* Queues the robots.txt of a queued URL's host, unless it has one. It is a URL like any other, so that the
 * sitemaps that it names cannot be lost to a kill. One that is deeper than `first` gets its depth. */
void frontier_add_robots(struct txn *txn, const struct url_entry *first);

/* Says that the crawl is finished if nothing is owed, or whatever is owed if a `limit` ends it. */
bool frontier_finish(struct txn *txn, enum crawl_limit limit);
