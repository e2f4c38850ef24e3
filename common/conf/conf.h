/* conf - the typed options of a crawl and of each of its [host] sections. It never changes once it is built:
 * after a `set`, build another.
 *
 * A section inherits from that of its nearest parent domain, or else from the whole crawl, whose SECRET
 * options it does not get. Its repeatable options add to what it inherits, unless an empty value clears that.
 */
#pragma once

#include "base/map.h"
#include "conf/settings.h"

struct conf {
    const struct options *global; /* the same as &sections[0] */
    struct options *sections;
    size_t section_count; /* at least 1 */
    bool renders;         /* `render` is other than never for some host */

    /* Private. */
    struct map by_host;
    struct arena arena;
};

/* Keeps nothing of `settings`. NULL if the options contradict each other, as a cluster without a node. */
struct conf *conf_new(const struct settings *settings, struct error *error);

/* The most specific section that covers this host (as a URL has it, without a port), or else `global`. */
const struct options *conf_for_host(const struct conf *conf, struct str host);

/* Takes NULL too. */
void conf_free(struct conf *conf);
