/* scope - whether a URL is to be fetched, and which of its links are followed.
 *
 * A URL passes a table of rules, and the first that decides gives the verdict. There may be millions of
 * seeds, so they are not kept in memory: each leaves the names of its folder, host and domain in the store.
 */
#pragma once

#include "conf/conf.h"
#include "frontier/route.h"
#include "store/store.h"
#include "web/url/url.h"

struct verdict {
    enum reason reason; /* REASON_NONE if it is to be fetched */
    enum follow_level follow;
    bool obey_robots;
    bool is_preferred; /* it matches a pattern of `prefer` */
    bool skips_junk;
};

/* All zeros, then scope_use(). */
struct scope {
    const struct conf *conf;

    /* Set by scope_judge(), for `why`: the rule that decided. If that was one of the user's lists of
     * patterns, the name of its option, and the pattern if one matched. */
    const char *rule, *option, *pattern;

    /* Private. */
    uint32_t confs_used;
    struct buf name, path;
};

/* `conf` must last until the next call. */
void scope_use(struct scope *scope, const struct conf *conf);

/* It only reads the store. */
struct verdict scope_judge(struct scope *scope, struct txn *txn, const struct url *url,
                           const struct route *route);

/* Never 0. While it stays the same, so does every verdict of this `scope`. */
uint64_t scope_version(const struct scope *scope, struct txn *txn);

enum scope_growth { SCOPE_GREW_NOT, SCOPE_GREW_ON_HOST, SCOPE_GREW_ON_DOMAIN };

/* Adds a seed's folder, host and domain, and says where URLs may have come into the scope by that. With
 * `only_itself`, the seed's own path and what is below it take the place of its folder. */
enum scope_growth scope_widen(struct scope *scope, struct txn *txn, const struct url *seed, bool only_itself);

/* Appends the other name of the same site: the hostname without its "www.", or with one. */
void scope_add_twin(struct buf *out, struct str hostname);

void scope_free(struct scope *scope);
