/* rules - the scope of a crawl together with a way to keep its settings current, which is all that the
 * frontier needs from the program that uses it.
 *
 * A verdict must be committed under the settings that gave it, or a `set` could come between the two and miss
 * the URL. So a write transaction in which URLs are judged begins with rules_write(), and is renewed with
 * rules_renew(). proc/crawl.h makes the rules of a crawl directory. */
#pragma once

#include "frontier/scope.h"

struct frontier_rules {
    struct scope *scope;

    /* Given a write transaction, makes `scope` follow the stored settings. If they have changed, it commits,
     * loads them without the write lock, and begins again. */
    void (*follow_settings)(void *context, struct txn *txn);
    void *context;
};

/* store_write(), with the rules current for as long as the transaction lasts. */
static inline void rules_write(const struct frontier_rules *rules, struct store *store, struct txn *txn)
{
    store_write(store, txn);
    rules->follow_settings(rules->context, txn);
}

/* The same for store_renew(). */
static inline void rules_renew(const struct frontier_rules *rules, struct txn *txn)
{
    store_renew(txn);
    rules->follow_settings(rules->context, txn);
}
