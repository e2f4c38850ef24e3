#include "store/route.h"

static enum way_step counts_as(const struct way *from, enum way_step step)
{
    return step == WAY_EMBED && from->embeds >= WAY_MAX_EMBEDS ? WAY_LINK : step;
}

struct way way_follow(const struct way *from, uint64_t via, enum way_step step)
{
    struct way way = {.via = via, .depth = from->depth, .step = (uint8_t)step};
    switch (counts_as(from, step)) {
    case WAY_EMBED:
        way.embeds = (uint8_t)(from->embeds + 1);
        break;
    case WAY_REDIRECT:
        way.role = from->role == ROLE_SITEMAP ? ROLE_SITEMAP : ROLE_PAGE;
        way.embeds = from->embeds;
        way.hops = (uint8_t)(from->hops + 1);
        way.indexes = from->indexes;
        way.flags = from->flags;
        break;
    case WAY_SITEMAP:
        way.role = ROLE_SITEMAP;
        way.indexes = (uint8_t)(from->role == ROLE_ROBOTS ? 0 : from->indexes + 1);
        break;
    case WAY_ROBOTS:
        way.role = ROLE_ROBOTS;
        way.flags = from->flags & WAY_DOWNGRADED;
        break;
    default:
        way.depth++;
    }
    return way;
}

bool way_is_followed(enum reach reach, const struct way *from, enum way_step step)
{
    step = counts_as(from, step);
    return reach >= (step == WAY_REDIRECT ? REACH_REDIRECTS : step == WAY_EMBED ? REACH_EMBEDS : REACH_ALL);
}

bool way_is_shorter(const struct way *way, const struct way *than)
{
    if (way->depth != than->depth)
        return way->depth < than->depth;
    return way->embeds != than->embeds ? way->embeds < than->embeds : way->indexes < than->indexes;
}

const char *way_step_name(enum way_step step)
{
    static const char *const names[] = {"seed", "link", "embed", "redirect", "sitemap", "robots"};
    return step <= WAY_ROBOTS ? names[step] : "link";
}
