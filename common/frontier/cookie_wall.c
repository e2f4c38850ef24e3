#include "frontier/cookie_wall.h"

/* How often one URL is fetched again in a pass. Some walls set their cookies in several rounds. */
enum { MOST_COMEBACKS = 3 };

struct loop {
    struct redirect hops[ROUTE_MAX_HOPS + 1];
    size_t count;
    uint64_t first_asked; /* a URL's id */
    int64_t last_answered;
    bool has_cookies;
};

static bool find_loop(struct txn *txn, const struct redirect *start, struct loop *loop)
{
    struct redirect *hop = loop->hops, *first = hop;
    loop->last_answered = 0;
    loop->has_cookies = false;
    for (*hop = *start;; hop++) {
        first = hop->row.times.asked < first->row.times.asked ? hop : first;
        loop->last_answered = MAX(loop->last_answered, hop->row.times.answered);
        loop->has_cookies |= hop->row.has_cookies;
        if (hop->row.to == start->from)
            break;
        if (hop == &loop->hops[ROUTE_MAX_HOPS] || !redirects_get(txn, hop->row.to, hop + 1))
            return false;
    }
    loop->count = (size_t)(hop - loop->hops) + 1;
    loop->first_asked = first->from;
    return true;
}

/* Has a URL that redirected fetched again, as `spelling` unless that is NULL. Its redirect is forgotten, so
 * that the same loop is not acted on twice. */
static void come_back(struct txn *txn, uint64_t id, const struct url *spelling)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    redirects_remove(txn, id);
    urls_need(txn, id, &entry);
    if (row->comebacks >= MOST_COMEBACKS || (row->flags & URL_COME_BACK))
        return;
    if (row->due == DUE_FETCH)
        row->flags |= URL_COME_BACK; /* it has not settled yet, and settle.c will queue it */
    else if (row->state == URL_FETCHED && row->status / 100 == 3)
        urls_want_fetch(txn, row);
    else
        return;
    row->comebacks++;
    if (spelling)
        urls_respell(txn, &entry, spelling);
    else
        urls_save(txn, &entry);
}

/* Fetches a URL again if it was sent to a step of the wall before the wall had given its cookies. */
static void come_back_if_early(struct txn *txn, const struct redirect *redirect, const struct redirect *step)
{
    if (!redirect->row.opened && redirect->row.times.asked < step->row.opened)
        come_back(txn, redirect->from, NULL);
}

static void recall_sources(struct txn *txn, const struct redirect *step)
{
    for (struct redirect source = {0}; redirects_next_to(txn, step->from, &source);)
        come_back_if_early(txn, &source, step);
}

/* Marks the steps of a loop as a wall, and recalls the URLs that were sent to them. All steps are marked
 * first, since each redirects to the next and would otherwise be recalled as a page. */
static void open_wall(struct txn *txn, struct loop *loop, uint64_t page)
{
    for (struct redirect *hop = loop->hops; hop < loop->hops + loop->count; hop++) {
        hop->row.opened = loop->last_answered;
        if (hop->from != page)
            redirects_put(txn, hop);
    }
    for (const struct redirect *hop = loop->hops; hop < loop->hops + loop->count; hop++)
        if (hop->from != page)
            recall_sources(txn, hop);
}

static void go_round(struct txn *txn, struct loop *loop, const struct url *url)
{
    struct url_entry named;
    urls_need(txn, loop->hops[0].row.to, &named);
    bool is_respelled = !str_equal(url->text, named.url.text);
    if (!is_respelled && !loop->has_cookies)
        return;
    uint64_t page = is_respelled ? named.id : loop->first_asked;
    come_back(txn, page, is_respelled ? url : NULL);
    if (loop->has_cookies)
        open_wall(txn, loop, page);
}

void cookie_wall_take_redirect(struct txn *txn, uint64_t to, const struct url *url, const struct route *route,
                               struct redirect_times times)
{
    struct redirect redirect = {
        route->via,
        {to, times, .pass = txn->totals.pass, .has_cookies = (route->flags & ROUTE_COOKIE_SET) != 0}};
    struct redirect before, next;
    /* A kill may have taken the cookies with it, and then the step is fetched again. */
    if (redirects_get(txn, redirect.from, &before) && before.row.opened)
        redirect.row.opened = MAX(before.row.opened, times.answered);
    redirects_put(txn, &redirect);

    struct loop loop;
    if (find_loop(txn, &redirect, &loop))
        go_round(txn, &loop, url);
    else if (redirect.row.opened)
        recall_sources(txn, &redirect);
    else if (redirects_get(txn, to, &next))
        come_back_if_early(txn, &redirect, &next);
}
