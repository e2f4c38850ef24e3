#include "frontier/priority.h"

#include "frontier/junk/junk.h"

static enum band band_of(struct txn *txn, const struct route *route, const struct verdict *verdict)
{
    struct url_entry source;
    if (route->embeds)
        return BAND_EMBED;
    if (verdict->is_preferred)
        return BAND_PREFERRED;
    bool stands_for_preferred = route->step == ROUTE_REDIRECT && urls_get(txn, route->via, &source) &&
                                source.row.band == BAND_PREFERRED;
    return stands_for_preferred ? BAND_PREFERRED : BAND_NORMAL;
}

void priority_want_fetch(struct txn *txn, struct url_row *row, const struct verdict *verdict)
{
    urls_want_fetch(txn, row);
    row->is_spared |= !junk_may_be(&row->route); /* a shorter route may yet replace this one */
    row->band = (uint8_t)(row->route.role == ROLE_PAGE ? band_of(txn, &row->route, verdict) : BAND_NORMAL);
    if (row->band == BAND_NORMAL && !row->is_spared)
        junk_hold_back(txn, row, verdict);
}

/* Whether the route takes from the URL any chance of being skipped as junk. */
static bool spares(const struct url_row *row, const struct route *route)
{
    return (row->reason == REASON_JUNK || row->state == URL_QUEUED) && !row->is_spared &&
           junk_may_be(&row->route) && !junk_may_be(route);
}

bool priority_could_rise(const struct url_row *row, const struct route *route)
{
    return spares(row, route) || (row->state == URL_QUEUED && route->embeds && row->band != BAND_EMBED);
}

void priority_raise(struct txn *txn, struct url_row *row, const struct route *route,
                    const struct verdict *verdict)
{
    bool is_exempt = !junk_may_be(route) || !junk_may_be(&row->route) || verdict->is_preferred;
    row->is_spared |= spares(row, route);
    if (is_exempt && row->reason == REASON_JUNK)
        urls_want_fetch(txn, row);
    if (row->due != DUE_FETCH || row->route.role != ROLE_PAGE || row->band == BAND_URGENT ||
        row->band == BAND_EMBED)
        return;
    bool was_preferred = row->band == BAND_PREFERRED && row->route.step != ROUTE_REDIRECT;
    enum band band = band_of(txn, route, verdict);
    if (band != BAND_NORMAL || was_preferred || (is_exempt && row->band != BAND_PREFERRED))
        row->band = (uint8_t)band;
}
