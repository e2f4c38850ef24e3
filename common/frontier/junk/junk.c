#include "frontier/junk/junk.h"

#include "frontier/junk/label.h"
#include "store/origins.h"

enum {
    MOST_VARIANTS = 24, /* values of a parameter that get shapes of their own, as do=edit does */
    FIRST_SAMPLE = 8,   /* of the URLs that are held back, the 8th is fetched, then the 16th, and so on */
    FEWEST_ON_TRIAL = 3,
    PAID_TO_PASS = 4,
};

struct shape_guess junk_guess(struct txn *txn, const struct url *url, const struct route *route)
{
    struct url_entry referrer;
    struct shape_source source = {.depth = route->depth, .is_embed = route->embeds > 0};
    bool has_referrer = route->via && urls_get(txn, route->via, &referrer);
    if (has_referrer && referrer.row.route.role == ROLE_PAGE && url_same_origin(url, &referrer.url)) {
        source.url = &referrer.url;
        source.kin = referrer.row.kin;
    }
    return shape_guess(url, &source);
}

/* Finds the fine shape, or makes it if the coarse one has room for another variant. */
static void find_shape(struct txn *txn, const struct shape_guess *guess, struct shape *shape)
{
    shape->id = guess->fine;
    if (shapes_get(txn, shape) || guess->fine == guess->coarse)
        return;
    struct shape coarse = {shape->origin, guess->coarse, .row = {.kind = guess->kind}};
    shapes_get(txn, &coarse);
    if (coarse.row.variants == MOST_VARIANTS) {
        *shape = coarse;
        return;
    }
    coarse.row.variants++;
    shapes_save(txn, &coarse);
}

void junk_give_shape(struct txn *txn, struct url_entry *entry, const struct shape_guess *guess)
{
    struct url_row *row = &entry->row;
    struct buf path = {0}; /* a copy, since the URL may be a view of the store */
    buf_add(&path, url_path_and_query(&entry->url));
    if (!row->origin)
        row->origin = origins_add(txn, url_origin(&entry->url));
    struct shape shape = {row->origin, .row = {.kind = guess->kind}};
    find_shape(txn, guess, &shape);
    row->shape = shape.id;
    row->kin = guess->kin;

    struct buf label = {0};
    if (label_widen(&label, shape.label, buf_str(&path)))
        shapes_relabel(txn, &shape, buf_str(&label));
    buf_free(&label);
    buf_free(&path);
}

bool junk_may_be(const struct route *route)
{
    return route->step == ROUTE_LINK && !(route->flags & (ROUTE_FROM_SEED | ROUTE_IN_SITEMAP));
}

/* A page that the crawl has is fetched again in every pass, whatever its shape. */
static bool get_shape(struct txn *txn, const struct url_row *row, const struct verdict *verdict,
                      struct shape *shape)
{
    return junk_may_be(&row->route) && !row->page && verdict->follow == FOLLOW_ALL &&
           !verdict->is_preferred && shapes_of_url(txn, row, shape);
}

void junk_hold_back(struct txn *txn, struct url_row *row, const struct verdict *verdict)
{
    struct shape shape;
    if (!get_shape(txn, row, verdict, &shape) || junk_debt(&shape.row) < JUNK_DOUBTFUL_DEBT)
        return;
    row->band = BAND_UNPROVEN;
    if (junk_debt(&shape.row) < JUNK_DEBT)
        return;
    uint64_t held = ++shape.row.held;
    shapes_save(txn, &shape);
    row->is_spared = held >= FIRST_SAMPLE && (held & (held - 1)) == 0;
    if (row->is_spared)
        return;
    row->band = BAND_JUNK;
    if (verdict->skips_junk) {
        row->state = URL_SKIPPED;
        row->reason = REASON_JUNK;
        row->due = DUE_NOTHING;
    }
}

/* Plain paths are nearly always content, and reading a page's text costs ten times as much as finding its
 * links. So they are only tried once something else has put them in debt. */
bool junk_is_on_trial(const struct url_row *row, const struct shape_row *shape)
{
    bool is_suspect = (row->kin & (KIN_DYNAMIC | KIN_VIEW)) || shape->kind != SHAPE_LISTED;
    bool is_new = junk_paid(shape) < PAID_TO_PASS && shape->queued + shape->fetched >= FEWEST_ON_TRIAL;
    return junk_debt(shape) > 0 || (is_suspect && is_new);
}

enum junk_advice junk_advise(struct txn *txn, const struct url_row *row, const struct verdict *verdict)
{
    struct shape shape;
    if (row->is_spared || row->band == BAND_URGENT || !get_shape(txn, row, verdict, &shape))
        return JUNK_GO_ON;
    if (junk_debt(&shape.row) >= JUNK_DEBT)
        return verdict->skips_junk || row->band != BAND_JUNK ? JUNK_RETURN : JUNK_GO_ON;
    return junk_is_on_trial(row, &shape.row) ? JUNK_ON_TRIAL : JUNK_GO_ON;
}

bool junk_is_beacon(struct txn *txn, const struct url_row *row)
{
    struct shape shape;
    return row->route.embeds && (row->kin & KIN_DYNAMIC) && row->status / 100 == 2 &&
           shapes_of_url(txn, row, &shape) && junk_has_beacons(&shape.row);
}
