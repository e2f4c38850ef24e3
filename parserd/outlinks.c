#include "parserd/outlinks.h"

#include "web/url/domain.h"

/* Each may dirty a page of the store, which LMDB holds in memory until the commit. */
enum { LINKS_IN_ONE_COMMIT = 8192 };

/* A page with more is one in its own right, and its refresh is likely meant for browsers without scripts. */
enum { LINKS_IN_A_STUB = 2 };

/* In the spill, its text follows it. */
struct link {
    struct way way;
    struct url url;
    uint32_t place; /* in `seen` */
    bool is_instant;
};

static const enum way_step steps[] = {
    [REFERENCE_LINK] = WAY_LINK,    [REFERENCE_EMBED] = WAY_EMBED,     [REFERENCE_REDIRECT] = WAY_REDIRECT,
    [REFERENCE_REFRESH] = WAY_LINK, [REFERENCE_SITEMAP] = WAY_SITEMAP,
};

void harvest_begin(struct harvest *harvest, struct sheaf *sheaf)
{
    sheaf->harvest = harvest;
    sheaf->start = sheaf->end = harvest->links.len;
}

static bool shares_domain(const struct sheaf *from, const struct url *to)
{
    return str_equal(site_domain(url_hostname(&from->url)), site_domain(url_hostname(to)));
}

static bool is_downgrade(const struct sheaf *from, enum way_step step, const struct url *to)
{
    return !url_is_https(to) && (url_is_https(&from->url) || (from->way.flags & WAY_DOWNGRADED)) &&
           (step == WAY_REDIRECT || shares_domain(from, to));
}

static bool resolve(struct sheaf *sheaf, const struct reference *reference, struct url *url)
{
    struct harvest *harvest = sheaf->harvest;
    harvest->resolved.len = harvest->bare.len = 0;
    enum url_result result = reference_resolve(&harvest->resolved, reference, url);
    sheaf->too_long |= result == URL_TOO_LONG;
    if (result == URL_OK && url_userinfo(url).len)
        url_without_userinfo(&harvest->bare, url, url);
    return result == URL_OK;
}

static struct way way_to(const struct sheaf *sheaf, const struct reference *reference)
{
    struct way way = way_follow(&sheaf->way, sheaf->id, steps[reference->kind]);
    if (reference->is_asset && way.embeds)
        way.flags |= WAY_ASSET;
    /* A seed's instant refresh does for a redirect on a static host. */
    if (reference->is_instant && (sheaf->way.flags & WAY_FROM_SEED) && sheaf->way.hops < WAY_MAX_HOPS) {
        way.flags |= WAY_FROM_SEED;
        way.hops = (uint8_t)(sheaf->way.hops + 1);
    }
    return way;
}

bool harvest_take(void *context, const struct reference *reference)
{
    struct sheaf *sheaf = context;
    struct harvest *harvest = sheaf->harvest;
    enum way_step step = steps[reference->kind];
    harvest->found++;
    sheaf->link_count += reference->kind == REFERENCE_LINK;
    if (!way_is_followed(sheaf->reach, &sheaf->way, step))
        return true;
    struct link link = {.way = way_to(sheaf, reference), .is_instant = reference->is_instant};
    if (!seen_is_news(&harvest->seen, reference, &link.way, &link.place) ||
        !resolve(sheaf, reference, &link.url))
        return true;
    if ((link.way.flags & WAY_FROM_SEED) && link.way.depth && !shares_domain(sheaf, &link.url))
        link.way.flags &= (uint8_t)~WAY_FROM_SEED; /* what a refresh passes on stays within the domain */
    link.way.flags &= (uint8_t)~WAY_DOWNGRADED;
    link.way.flags |= is_downgrade(sheaf, step, &link.url) ? WAY_DOWNGRADED : 0;
    link.way.flags |= step == WAY_REDIRECT && sheaf->has_cookies ? WAY_COOKIE_SET : 0;
    spill_add(&harvest->links, (struct str){(const char *)&link, sizeof link});
    spill_add(&harvest->links, link.url.text);
    harvest->kept++;
    return true;
}

static struct str links_of(const struct sheaf *sheaf)
{
    return str_skip(str_head(spill_view(&sheaf->harvest->links), sheaf->end), sheaf->start);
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

static bool is_dropped(const struct sheaf *sheaf, const struct link *link)
{
    return sheaf->nofollow && link->way.step != WAY_EMBED && link->way.step != WAY_REDIRECT &&
           !link->is_instant;
}

void harvest_end(struct sheaf *sheaf)
{
    sheaf->end = sheaf->harvest->links.len;
    struct link link;
    for (struct str rest = sheaf->nofollow ? links_of(sheaf) : STR(""); next_link(&rest, &link);)
        if (is_dropped(sheaf, &link))
            seen_forget(&sheaf->harvest->seen, link.place);
}

void harvest_commit(const struct sheaf *sheaf, struct txn *txn, const struct frontier_rules *rules)
{
    struct link link;
    unsigned count = 0;
    for (struct str rest = links_of(sheaf); next_link(&rest, &link);) {
        if (link.is_instant && sheaf->link_count > LINKS_IN_A_STUB)
            link.way.flags &= (uint8_t)~WAY_FROM_SEED;
        if (link.way.step == WAY_REDIRECT)
            frontier_add_redirect(txn, rules, &link.url, &link.way, sheaf->times);
        else if (!is_dropped(sheaf, &link))
            frontier_add(txn, rules, &link.url, &link.way);
        if (++count % LINKS_IN_ONE_COMMIT == 0)
            store_renew(txn);
    }
}

void harvest_reset(struct harvest *harvest)
{
    spill_reset(&harvest->links);
    harvest->found = harvest->kept = 0;
}

void harvest_free(struct harvest *harvest)
{
    seen_free(&harvest->seen);
    spill_free(&harvest->links);
    buf_free(&harvest->resolved);
    buf_free(&harvest->bare);
}
