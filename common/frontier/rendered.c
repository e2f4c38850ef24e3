#include "frontier/rendered.h"

#include "frontier/admission.h"
#include "frontier/route.h"
#include "store/tasks.h"

bool rendered_may_be_page(const struct url_row *row)
{
    return row->state == URL_FETCHED && row->status / 100 == 2 && (row->flags & URL_HAS_LINKS) &&
           row->route.role == ROLE_PAGE && route_follow_level_in_html(row->follow, &row->route) == FOLLOW_ALL;
}

void rendered_add_task(struct txn *txn, const struct url_row *row)
{
    if (txn->totals.renders && rendered_may_be_page(row))
        tasks_add(txn, TASK_RENDER, row->latest, TASK_UNCLAIMED);
}

void rendered_forget_failure(struct url_row *row)
{
    row->flags &= (uint16_t)~URL_TRANSIENT;
    row->pass = 0;
}

/* In a cluster, the node that renders a page fetches what the page needs, whichever node owns that host. */
struct route rendered_route(const struct url_entry *page, const struct url *url)
{
    struct route route = route_extend(&page->row.route, page->id, ROUTE_SCRIPT);
    route.flags |= ROUTE_ASSET;
    if (!url_is_https(url) && (url_is_https(&page->url) || (page->row.route.flags & ROUTE_DOWNGRADED)))
        route.flags |= ROUTE_DOWNGRADED;
    route.handed_over = true;
    return route;
}

/* Admitted to be fetched here, and by more than a link that is only checked. */
static bool is_ours(const struct url_entry *entry)
{
    return entry->id && !(entry->row.flags & URL_OUT_OF_RULES) && entry->row.state != URL_ELSEWHERE &&
           entry->row.follow > FOLLOW_REDIRECTS;
}

/* Neither a limit on pages nor a verdict of junk applies to what a page needs. */
static bool lacks_fetch(const struct txn *txn, const struct url_row *row)
{
    return row->due != DUE_FETCH &&
           (row->pass != txn->totals.pass || row->reason == REASON_LIMIT || row->reason == REASON_JUNK);
}

static bool lags(const struct url_row *row)
{
    return row->due == DUE_FETCH && row->band != BAND_URGENT;
}

bool rendered_needs_order(struct txn *txn, struct scope *scope, const struct url *url,
                          const struct route *route, struct url_entry *entry)
{
    if (!urls_find_exact(txn, url, entry))
        entry->id = 0;
    if (!is_ours(entry))
        return admission_judge(txn, scope, &(struct found_url){*url, .route = *route});
    return lacks_fetch(txn, &entry->row) || lags(&entry->row);
}

void rendered_order(struct txn *txn, const struct frontier_rules *rules, const struct url *url,
                    const struct route *route, const struct script_request *request)
{
    struct url_entry entry;
    if (!urls_find_exact(txn, url, &entry) || !is_ours(&entry)) {
        admission_add(txn, rules->scope, (struct found_url){*url, .route = *route});
        if (!urls_find_exact(txn, url, &entry) || !is_ours(&entry))
            return;
    }
    if (lacks_fetch(txn, &entry.row))
        urls_want_fetch(txn, &entry.row);
    if (entry.row.due != DUE_FETCH)
        return;
    entry.row.band = BAND_URGENT;
    entry.row.is_spared = true;
    urls_save(txn, &entry);
    if (entry.row.route.step == ROUTE_SCRIPT)
        script_requests_put(txn, entry.id, request);
}
