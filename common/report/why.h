/* why - explain a URL: its state, the rule that decided, its attempts, its limits and its route from a seed.
 */
#pragma once

#include "base/arena.h"
#include "frontier/scope.h"
#include "store/urls.h"

/* Past these limits, the oldest attempts and the first steps are left out. */
enum { WHY_MOST_ATTEMPTS = 1000, WHY_MOST_STEPS = 10000, WHY_MOST_LIMITS = 5 };

struct why_attempt {
    uint64_t id;
    int64_t time, duration;
    uint32_t pass;
    uint16_t status;    /* or 0 */
    enum reason reason; /* or REASON_NONE */
    bool retried;
    struct str detail; /* it may hold any bytes, or none */
};

struct why_step {
    struct str url;
    enum route_step step; /* that led to it */
};

/* It owns all its strings, so it outlasts the transaction. */
struct why {
    struct str url;
    struct url_row row;
    struct str rule, pattern;   /* of the scope; `pattern` may be empty */
    struct str cause;           /* of a failure or a skip */
    struct str robots;          /* the line that allows or forbids it, if any does */
    struct str shape, evidence; /* if pages of its shape have brought nothing new, or else empty */
    struct str rendering;       /* why it was rendered or not; empty if it is not an HTML page */
    const char *limits[WHY_MOST_LIMITS];
    size_t limit_count;
    struct why_attempt *attempts; /* the oldest first */
    size_t attempt_count;
    struct why_step *route; /* from the seed to the URL itself */
    size_t step_count;
    struct arena arena;
};

/* `scope` has just judged the entry's URL by its route, as crawl_judge() leaves it. Release with why_free().
 */
void why_explain(struct why *why, const struct scope *scope, struct txn *txn, const struct url_entry *entry);

/* Lines that are safe on a terminal. */
void why_add_text(struct buf *out, const struct why *why);

/* One object: url, state, status, reason, cause, depth, rule, pattern, robots, rendering, shape, evidence,
 * limits, attempts (time, pass, status, reason, detail, retried, seconds) and way (url, step). */
void why_add_json(struct buf *out, const struct why *why);

void why_free(struct why *why);
