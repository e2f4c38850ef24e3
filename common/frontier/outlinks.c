#include "frontier/outlinks.h"

#include "frontier/sitemap_guess.h"
#include "web/url/domain.h"
#include "web/url/url_variant.h"

/* Each link may dirty a page of the store, which LMDB holds in memory until the commit. */
enum { LINKS_IN_ONE_TXN = 8192 };

/* In a spill, the URL's text follows it. */
struct link {
    struct found_url found;
    uint32_t place; /* in `seen` */
    enum forward_kind forward;
    enum referrer_policy policy; /* of its own tag */
};

static const enum route_step steps[] = {
    [REFERENCE_LINK] = ROUTE_LINK,         [REFERENCE_EMBED] = ROUTE_EMBED,
    [REFERENCE_REDIRECT] = ROUTE_REDIRECT, [REFERENCE_REFRESH] = ROUTE_LINK,
    [REFERENCE_SITEMAP] = ROUTE_SITEMAP,
};

static void put_link(struct spill *spill, const struct link *link)
{
    spill_add(spill, (struct str){(const char *)link, sizeof *link});
    spill_add(spill, link->found.url.text);
}

static bool next_link(struct str *rest, struct link *link)
{
    if (!rest->len)
        return false;
    memcpy(link, rest->ptr, sizeof *link);
    link->found.url.text.ptr = rest->ptr + sizeof *link;
    *rest = str_skip(*rest, sizeof *link + link->found.url.text.len);
    return true;
}

void outlinks_begin(struct outlinks *outlinks, struct page_links *page)
{
    spill_reset(&outlinks->taken);
    page->outlinks = outlinks;
    page->forward = (struct forward_page){.url = &page->url, .route = &page->route};
    page->start = page->end = outlinks->judged.len;
    for (size_t kind = 0; kind < COUNT_OF(steps); kind++)
        outlinks->routes[kind] = route_extend(&page->route, page->id, steps[kind]);
}

static bool is_downgrade(const struct page_links *from, enum route_step step, const struct url *to)
{
    return !url_is_https(to) && (url_is_https(&from->url) || (from->route.flags & ROUTE_DOWNGRADED)) &&
           (step == ROUTE_REDIRECT ||
            str_equal(domain_of(url_hostname(&from->url)), domain_of(url_hostname(to))));
}

static bool resolve(struct page_links *page, const struct reference *reference, struct url *url)
{
    struct outlinks *outlinks = page->outlinks;
    outlinks->resolved.len = outlinks->bare.len = 0;
    enum url_result result = reference_resolve(&outlinks->resolved, reference, url);
    page->too_long |= result == URL_TOO_LONG;
    if (result == URL_OK && url_userinfo(url).len)
        url_without_userinfo(&outlinks->bare, url, url);
    return result == URL_OK;
}

static void note_canonical(struct page_links *page, const struct reference *reference)
{
    page->outlinks->canonical.len = 0;
    if (reference_resolve(&page->outlinks->canonical, reference, &page->canonical) != URL_OK)
        page->canonical = (struct url){0};
}

static bool names_route(const struct page_links *page, const struct reference *reference)
{
    return page->conf && page->conf->renders && reference->kind != REFERENCE_EMBED &&
           url_names_route(reference->text);
}

/* A hash route is a page of its own, beside the document that shows it. */
static void take_route(struct page_links *page, const struct reference *reference, struct link link)
{
    struct outlinks *outlinks = page->outlinks;
    outlinks->routed.len = 0;
    if (conf_for_host(page->conf, url_hostname(&link.found.url))->render != RENDER_NEVER &&
        url_add_route(&outlinks->routed, &link.found.url, reference->text, &link.found.url))
        put_link(&outlinks->taken, &link);
}

bool outlinks_take(void *context, const struct reference *reference)
{
    struct page_links *page = context;
    struct outlinks *outlinks = page->outlinks;
    enum route_step step = steps[reference->kind];
    outlinks->found++;
    page->forward.document = page->document;
    enum forward_kind forward = forward_note(&page->forward, reference);
    if (reference->is_canonical && !page->canonical.text.len)
        note_canonical(page, reference);
    if (!route_is_followed(page->follow, &page->route, step) ||
        (page->route.is_guess && !sitemap_guess_trusts(page->document, reference)))
        return true;

    struct route route = outlinks->routes[reference->kind];
    route.flags |= reference->is_asset && route.embeds ? ROUTE_ASSET : 0;
    route.flags |= reference->is_action ? ROUTE_ACTION : 0;
    bool is_route = names_route(page, reference);
    route.is_guess = page->is_guessing || (step == ROUTE_REDIRECT && page->route.is_guess);
    uint32_t place = SEEN_NOWHERE;
    struct url url;
    bool says_more = forward || is_route || route.is_guess || (route.flags & ROUTE_IN_SITEMAP);
    if ((!says_more && !seen_is_new(&outlinks->seen, reference, &route, &place)) ||
        !resolve(page, reference, &url))
        return true;
    route.flags &= (uint8_t)~ROUTE_DOWNGRADED;
    route.flags |= is_downgrade(page, step, &url) ? ROUTE_DOWNGRADED : 0;
    route.flags |= step == ROUTE_REDIRECT && page->has_cookies ? ROUTE_COOKIE_SET : 0;
    struct link link = {{url, .route = route},
                        place,
                        forward,
                        page->document ? referrer_policy_of_tag(page->document->attributes) : REFERRER_UNSET};
    put_link(&outlinks->taken, &link);
    if (is_route)
        take_route(page, reference, link);
    return true;
}

void outlinks_guess_sitemap(struct page_links *page)
{
    page->is_guessing = true;
    outlinks_take(page, &(struct reference){STR(SITEMAP_GUESS_PATH), &page->url, .kind = REFERENCE_SITEMAP});
}

/* Known only now, since a meta tag may follow the link. */
static uint8_t referrer_policy_of(const struct page_links *page, const struct link *link)
{
    if (link->policy)
        return (uint8_t)link->policy;
    if (page->document && page->document->referrer_policy)
        return (uint8_t)page->document->referrer_policy;
    return link->found.route.step == ROUTE_REDIRECT ? page->route.referrer_policy : REFERRER_UNSET;
}

static void judge_link(struct page_links *page, struct txn *txn, const struct frontier_rules *rules,
                       struct link *link)
{
    struct outlinks *outlinks = page->outlinks;
    struct found_url *found = &link->found;
    bool is_unasked = forward_decide(&page->forward, link->forward, &found->url, &found->route) ||
                      found->route.step == ROUTE_EMBED;
    found->route.referrer_policy = referrer_policy_of(page, link);
    if (found->route.is_guess && !sitemap_guess_is_worth_it(txn, rules->scope, &found->url, &found->route))
        return;
    if (page->nofollow && !is_unasked) {
        seen_forget(&outlinks->seen, link->place);
        page->held_back = page->held_back || frontier_would_queue(txn, rules, found);
    } else if (frontier_judge(txn, rules, found)) {
        put_link(&outlinks->judged, link);
        outlinks->kept++;
    }
}

void outlinks_judge(struct page_links *page, struct store *store, const struct frontier_rules *rules)
{
    struct outlinks *outlinks = page->outlinks;
    if (outlinks->taken.len) {
        struct txn txn;
        struct link link;
        unsigned count = 0;
        store_read(store, &txn);
        for (struct str rest = spill_view(&outlinks->taken); next_link(&rest, &link);) {
            judge_link(page, &txn, rules, &link);
            if (++count % LINKS_IN_ONE_TXN == 0)
                store_renew(&txn);
        }
        store_end(&txn);
    }
    page->end = outlinks->judged.len;
    page->opens_folder = forward_opens_folder(&page->forward);
}

void outlinks_commit(const struct page_links *page, struct txn *txn, const struct frontier_rules *rules)
{
    struct str rest = str_skip(str_head(spill_view(&page->outlinks->judged), page->end), page->start);
    struct link link;
    if (page->opens_folder)
        frontier_open(txn, rules, &page->url, false);
    for (unsigned count = 1; next_link(&rest, &link); count++) {
        frontier_offer(txn, rules, &link.found, page->times);
        if (count % LINKS_IN_ONE_TXN == 0)
            rules_renew(rules, txn);
    }
}

void outlinks_reset(struct outlinks *outlinks)
{
    spill_reset(&outlinks->judged);
    outlinks->found = outlinks->kept = 0;
}

void outlinks_free(struct outlinks *outlinks)
{
    seen_free(&outlinks->seen);
    spill_free(&outlinks->taken);
    spill_free(&outlinks->judged);
    buf_free(&outlinks->resolved);
    buf_free(&outlinks->bare);
    buf_free(&outlinks->routed);
    buf_free(&outlinks->canonical);
}
