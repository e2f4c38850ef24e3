/* scope - whether a URL is to be fetched, and which of its links are followed. No I/O.
 *
 * The seeds may be millions, so they are not kept here. Each gives three names, for its folder, its host and
 * its domain. The caller keeps the set of names, and is asked about it. */
#pragma once

#include "conf/conf.h"
#include "store/route.h"
#include "web/url/url.h"

struct scope {
    const struct conf *conf;
    bool (*has_name)(void *context, struct str name);
    void *context;

    /* Set by scope_judge(), for `why`: the rule that decided, and the user's pattern if one did. */
    const char *rule, *pattern;

    struct buf name, path; /* private */
};

struct verdict scope_judge(struct scope *scope, const struct url *url, const struct route *route);

/* A seed's name for SCOPE_FOLDER, SCOPE_HOST or SCOPE_DOMAIN, valid until the next call. Names are stored. */
struct str scope_name(struct scope *scope, int extent, const struct url *seed);

/* Whether the seeds' names take in a URL, at this extent. */
bool scope_has(struct scope *scope, int extent, const struct url *url);

void scope_free(struct scope *scope);
