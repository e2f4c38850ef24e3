#include "frontier/route.h"

static enum route_step counts_as(const struct route *from, enum route_step step)
{
    return step == ROUTE_EMBED && from->embeds >= ROUTE_MAX_EMBEDS ? ROUTE_LINK : step;
}

struct route route_extend(const struct route *from, uint64_t via, enum route_step step)
{
    struct route route = {.via = via, .depth = from->depth, .step = (uint8_t)step};
    switch (counts_as(from, step)) {
    case ROUTE_EMBED:
        route.embeds = (uint8_t)(from->embeds + 1);
        break;
    case ROUTE_SCRIPT:
        route.embeds = 1;
        break;
    case ROUTE_REDIRECT:
        route.role = from->role == ROLE_SITEMAP ? ROLE_SITEMAP : ROLE_PAGE;
        route.embeds = from->embeds;
        route.hops = (uint8_t)(from->hops + 1);
        route.indexes = from->indexes;
        route.flags = from->flags;
        break;
    case ROUTE_SITEMAP:
        route.role = ROLE_SITEMAP;
        route.indexes = (uint8_t)(from->role == ROLE_ROBOTS ? 0 : from->indexes + 1);
        break;
    case ROUTE_ROBOTS:
        route.role = ROLE_ROBOTS;
        route.flags = from->flags & ROUTE_DOWNGRADED;
        break;
    default:
        route.depth++;
        route.flags = from->role == ROLE_SITEMAP ? ROUTE_IN_SITEMAP : 0;
    }
    return route;
}

bool route_is_followed(enum follow_level follow, const struct route *from, enum route_step step)
{
    if (from->step == ROUTE_SCRIPT && step == ROUTE_REDIRECT)
        return false; /* the browser follows it, with the script's headers */
    step = counts_as(from, step);
    return follow >= (step == ROUTE_REDIRECT ? FOLLOW_REDIRECTS
                      : step == ROUTE_EMBED  ? FOLLOW_EMBEDS
                                             : FOLLOW_ALL);
}

bool route_is_shorter(const struct route *route, const struct route *than)
{
    if (route->depth != than->depth)
        return route->depth < than->depth;
    return route->embeds != than->embeds ? route->embeds < than->embeds : route->indexes < than->indexes;
}
