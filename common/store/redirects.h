/* redirects - where each redirect leads, and which lead to a URL. A URL's route names only one of those. */
#pragma once

#include "store/store.h"

/* Wall times: of a request, and of the end of its response. */
struct redirect_times {
    int64_t asked, answered;
};

struct redirect_row {
    uint64_t to; /* a URL's id */
    struct redirect_times times;
    int64_t opened; /* if it is a step of a cookie wall, when the wall last gave its cookies; else 0 */
    uint32_t pass;
    uint8_t has_cookies;
    uint8_t spare[3];
};

struct redirect {
    uint64_t from; /* a URL's id */
    struct redirect_row row;
};

/* False if the URL has none in this pass. */
bool redirects_get(struct txn *txn, uint64_t from, struct redirect *redirect);

/* The same of any pass. The URL may have stopped redirecting since. */
bool redirects_get_latest(struct txn *txn, uint64_t from, struct redirect *redirect);

/* Moves to the next one of this pass that leads to `to`. Start with `from` at 0; rows may change meanwhile.
 */
bool redirects_next_to(struct txn *txn, uint64_t to, struct redirect *redirect);

/* It replaces the one that its URL had. */
void redirects_put(struct txn *txn, const struct redirect *redirect);
void redirects_remove(struct txn *txn, uint64_t from);
