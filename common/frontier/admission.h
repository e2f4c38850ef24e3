/* admission - give one URL its row: queued, skipped or left to another node, by the best route known.
 * Adding the same URL by the same route again changes nothing. Programs use frontier.h, which builds on this.
 */
#pragma once

#include "frontier/junk/shape.h"
#include "frontier/scope.h"
#include "store/urls.h"

/* A URL that has been found, and how. */
struct found_url {
    struct url url; /* not a view of the store, and without userinfo */
    struct route route;

    /* Set by admission_judge(). The verdict is used again while the scope_version() is `judged_at`. */
    struct verdict verdict;
    uint64_t judged_at;
    struct shape_guess shape; /* zeros until it is known */
};

/* Only reads. False if admission_add() would change nothing. */
bool admission_judge(struct txn *txn, struct scope *scope, struct found_url *found);

/* Returns the URL's id. */
uint64_t admission_add(struct txn *txn, struct scope *scope, struct found_url found);

/* Judges a URL again by the route that it has. It is queued, or more of its links are followed, if the rules
 * now allow that. */
void admission_judge_again(struct txn *txn, struct scope *scope, uint64_t id);

/* Queues a URL that is not due again, in the band that it belongs in, or skips it as junk. */
void admission_fetch_again(struct txn *txn, struct scope *scope, uint64_t id);

/* For a URL_FOUND_BARE whose fetch has been given up: admits it again, without its session id. */
void admission_drop_session(struct txn *txn, struct scope *scope, uint64_t id);

/* Queues the robots.txt of a queued URL's origin, unless it has one. It is a URL like any other, so that the
 * sitemaps that it names cannot be lost to a kill. One that is deeper than `first` gets its depth. */
void admission_add_robots(struct txn *txn, const struct url_entry *first);
