#include "parserd/outlinks.h"

#include "web/url/domain.h"

/* Each may dirty a page of the store, which LMDB holds in memory until the commit. */
enum { LINKS_IN_ONE_COMMIT = 8192 };

/* A page with more is one in its own right, and its refresh is likely meant for browsers without scripts. */
enum { LINKS_IN_A_STUB = 2 };

/* In the spill, its text follows it. */
struct link {
    struct route route;
    struct url url;
    uint32_t place; /* in `seen` */
    bool is_instant;
};

static const enum route_step steps[] = {
    [REFERENCE_LINK] = ROUTE_LINK,         [REFERENCE_EMBED] = ROUTE_EMBED,
    [REFERENCE_REDIRECT] = ROUTE_REDIRECT, [REFERENCE_REFRESH] = ROUTE_LINK,
    [REFERENCE_SITEMAP] = ROUTE_SITEMAP,
};

void outlinks_begin(struct outlinks *outlinks, struct page_links *page_links)
{
    page_links->outlinks = outlinks;
    page_links->start = page_links->end = outlinks->links.len;
}

static bool shares_domain(const struct page_links *from, const struct url *to)
{
    return str_equal(domain_of(url_hostname(&from->url)), domain_of(url_hostname(to)));
}

static bool is_downgrade(const struct page_links *from, enum route_step step, const struct url *to)
{
    return !url_is_https(to) && (url_is_https(&from->url) || (from->route.flags & ROUTE_DOWNGRADED)) &&
           (step == ROUTE_REDIRECT || shares_domain(from, to));
}

static bool resolve(struct page_links *page_links, const struct reference *reference, struct url *url)
{
    struct outlinks *outlinks = page_links->outlinks;
    outlinks->resolved.len = outlinks->bare.len = 0;
    enum url_result result = reference_resolve(&outlinks->resolved, reference, url);
    page_links->too_long |= result == URL_TOO_LONG;
    if (result == URL_OK && url_userinfo(url).len)
        url_without_userinfo(&outlinks->bare, url, url);
    return result == URL_OK;
}

static struct route route_to(const struct page_links *page_links, const struct reference *reference)
{
    struct route route = route_extend(&page_links->route, page_links->id, steps[reference->kind]);
    if (reference->is_asset && route.embeds)
        route.flags |= ROUTE_ASSET;
    /* A seed's instant refresh does for a redirect on a static host. */
    if (reference->is_instant && (page_links->route.flags & ROUTE_FROM_SEED) &&
        page_links->route.hops < ROUTE_MAX_HOPS) {
        route.flags |= ROUTE_FROM_SEED;
        route.hops = (uint8_t)(page_links->route.hops + 1);
    }
    return route;
}

bool outlinks_take(void *context, const struct reference *reference)
{
    struct page_links *page_links = context;
    struct outlinks *outlinks = page_links->outlinks;
    enum route_step step = steps[reference->kind];
    outlinks->found++;
    page_links->link_count += reference->kind == REFERENCE_LINK;
    if (!route_is_followed(page_links->follow, &page_links->route, step))
        return true;
    struct link link = {.route = route_to(page_links, reference), .is_instant = reference->is_instant};
    if (!seen_is_new(&outlinks->seen, reference, &link.route, &link.place) ||
        !resolve(page_links, reference, &link.url))
        return true;
    if ((link.route.flags & ROUTE_FROM_SEED) && link.route.depth && !shares_domain(page_links, &link.url))
        link.route.flags &= (uint8_t)~ROUTE_FROM_SEED; /* what a refresh passes on stays within the domain */
    link.route.flags &= (uint8_t)~ROUTE_DOWNGRADED;
    link.route.flags |= is_downgrade(page_links, step, &link.url) ? ROUTE_DOWNGRADED : 0;
    link.route.flags |= step == ROUTE_REDIRECT && page_links->has_cookies ? ROUTE_COOKIE_SET : 0;
    spill_add(&outlinks->links, (struct str){(const char *)&link, sizeof link});
    spill_add(&outlinks->links, link.url.text);
    outlinks->kept++;
    return true;
}

static struct str links_of(const struct page_links *page_links)
{
    return str_skip(str_head(spill_view(&page_links->outlinks->links), page_links->end), page_links->start);
}

static bool next_link(struct str *rest, struct link *link)
{
    if (!rest->len)
        return false;
    memcpy(link, rest->ptr, sizeof *link);
    link->url.text.ptr = rest->ptr + sizeof *link;
    *rest = str_skip(*rest, sizeof *link + link->url.text.len);
    return true;
}

static bool is_dropped(const struct page_links *page_links, const struct link *link)
{
    return page_links->nofollow && link->route.step != ROUTE_EMBED && link->route.step != ROUTE_REDIRECT &&
           !link->is_instant;
}

void outlinks_end(struct page_links *page_links)
{
    page_links->end = page_links->outlinks->links.len;
    struct link link;
    for (struct str rest = page_links->nofollow ? links_of(page_links) : STR(""); next_link(&rest, &link);)
        if (is_dropped(page_links, &link))
            seen_forget(&page_links->outlinks->seen, link.place);
}

void outlinks_commit(const struct page_links *page_links, struct txn *txn, const struct frontier_rules *rules)
{
    struct link link;
    unsigned count = 0;
    for (struct str rest = links_of(page_links); next_link(&rest, &link);) {
        if (link.is_instant && page_links->link_count > LINKS_IN_A_STUB)
            link.route.flags &= (uint8_t)~ROUTE_FROM_SEED;
        if (link.route.step == ROUTE_REDIRECT)
            frontier_add_redirect(txn, rules, &link.url, &link.route, page_links->times);
        else if (!is_dropped(page_links, &link))
            frontier_add(txn, rules, &link.url, &link.route);
        if (++count % LINKS_IN_ONE_COMMIT == 0)
            store_renew(txn);
    }
}

void outlinks_reset(struct outlinks *outlinks)
{
    spill_reset(&outlinks->links);
    outlinks->found = outlinks->kept = 0;
}

void outlinks_free(struct outlinks *outlinks)
{
    seen_free(&outlinks->seen);
    spill_free(&outlinks->links);
    buf_free(&outlinks->resolved);
    buf_free(&outlinks->bare);
}
