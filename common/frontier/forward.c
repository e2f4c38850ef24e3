#include "frontier/forward.h"

#include "web/url/domain.h"

/* A redirect stub ("We have moved. Click here.") has at most this many links. A page with more is real
 * content, and its meta refresh is only a fallback for browsers without JavaScript. */
enum { LINKS_IN_A_STUB = 2 };

enum forward_kind forward_kind_of(const struct reference *reference)
{
    if (reference->kind == REFERENCE_REDIRECT)
        return FORWARD_REDIRECT;
    return reference->is_instant ? FORWARD_REFRESH : FORWARD_NONE;
}

static bool forwards(const struct forward_page *page, enum forward_kind kind, const struct url *target)
{
    if (kind == FORWARD_NONE || !(page->route->flags & ROUTE_FROM_SEED))
        return false;
    /* A seed's own HTTP redirects may lead anywhere. After a refresh, which is how parked domains send people
     * to advertisers, the chain must stay within the domain. */
    if (kind == FORWARD_REDIRECT && page->route->depth == 0)
        return true;
    if (!str_equal(domain_of(url_hostname(page->url)), domain_of(url_hostname(target))))
        return false;
    return kind == FORWARD_REDIRECT || (page->links <= LINKS_IN_A_STUB && page->route->hops < ROUTE_MAX_HOPS);
}

void forward_decide(const struct forward_page *page, enum forward_kind kind, const struct url *target,
                    struct route *route)
{
    route->flags &= (uint8_t)~ROUTE_FROM_SEED;
    if (!forwards(page, kind, target))
        return;
    route->flags |= ROUTE_FROM_SEED;
    route->hops = (uint8_t)(page->route->hops + 1);
}
