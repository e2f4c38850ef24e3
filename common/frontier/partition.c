#include "frontier/partition.h"

#include "frontier/rescan.h"
#include "store/table.h"
#include "web/url/domain.h"

uint32_t share_owner(struct str hostname, uint32_t nodes)
{
    return (uint32_t)(hash_64(site_domain(hostname), 0) % nodes) + 1;
}

static uint32_t owner_of(const struct txn *txn, const struct url *url)
{
    return share_owner(url_hostname(url), txn->tally.share.nodes);
}

bool share_is_foreign(const struct txn *txn, const struct url *url)
{
    return share_is_on(&txn->tally) &&
           (!share_has_joined(&txn->tally) || owner_of(txn, url) != txn->tally.share.node);
}

void share_post_link(struct txn *txn, const struct url *url, const struct way *way)
{
    if (!share_has_joined(&txn->tally) || way->step == WAY_SEED)
        return;
    struct parcel parcel = {PARCEL_LINK, url->text, .way = *way};
    struct url_entry referrer;
    if (urls_get(txn, way->via, &referrer)) {
        parcel.referrer.url = referrer.url.text;
        parcel.referrer.depth = referrer.row.way.depth;
        parcel.referrer.embeds = referrer.row.way.embeds;
        parcel.referrer.reach = referrer.row.reach;
    }
    parcel_post(txn, owner_of(txn, url), &parcel);
}

/* The owner tells everyone, and everyone tells the owner. So the stream has each seed for each node, whoever
 * was given it and whichever disk is lost. */
void share_post_seed(struct txn *txn, const struct url *url)
{
    if (txn->tally.share.nodes < 2)
        return;
    bool is_foreign = share_is_foreign(txn, url);
    parcel_post(txn, is_foreign ? owner_of(txn, url) : PARCEL_TO_ALL,
                &(struct parcel){is_foreign ? PARCEL_LINK : PARCEL_SEED, url->text,
                                 .way = {.step = WAY_SEED, .flags = WAY_FROM_SEED}});
}

void share_post_scope(struct txn *txn, const struct url *url)
{
    if (txn->tally.share.nodes > 1)
        parcel_post(txn, PARCEL_TO_ALL, &(struct parcel){PARCEL_SCOPE, .url = url->text});
}

/* The referrer gets a row, so that `via` and `why` can name it. Returns its id, or 0. */
static uint64_t note_referrer(struct txn *txn, const struct parcel *parcel, const struct url *url)
{
    struct way way = {.depth = parcel->referrer.depth, .step = WAY_LINK, .embeds = parcel->referrer.embeds};
    way.flags = way.embeds ? WAY_ASSET : 0; /* it may be one, so its owner must hear of a link to it */
    struct url_entry entry = {.url = *url};
    struct url_row *row = &entry.row;
    bool is_known = urls_find(txn, url, &entry);
    bool is_noted = row->state == URL_ELSEWHERE && !way_is_shorter(&way, &row->way);
    if (is_noted || row->host || (row->flags & URL_SEED) || !share_is_foreign(txn, url))
        return entry.id;
    *row = (struct url_row){way, .pass = txn->tally.pass, .state = URL_ELSEWHERE,
                            .reach = parcel->referrer.reach};
    (is_known ? urls_save : urls_add)(txn, &entry);
    return entry.id;
}

static void receive_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    frontier_widen(txn, rules, url);
    if (!frontier_add_seed(txn, rules, url))
        return;
    txn->tally.generation++;
    if (txn->tally.reasons[REASON_ADDRESS])
        review_ask(txn, REASON_BIT(REASON_ADDRESS));
}

static void receive_link(struct txn *txn, const struct frontier_rules *rules, const struct parcel *parcel,
                         const struct url *url, const struct url *referrer)
{
    struct way way = parcel->way;
    way.handed_over = true;
    if (!frontier_is_news(txn, url, &way))
        return;
    way.via = parcel->referrer.url.len ? note_referrer(txn, parcel, referrer) : 0;
    if (!way.via && way.step != WAY_SEED)
        way.step = WAY_LINK; /* a chain of redirects is followed back without a check */
    frontier_add(txn, rules, url, &way);
}

static bool read_url(struct buf *text, struct str sent, struct url *url)
{
    return url_resolve(text, NULL, sent, NULL, url) == URL_OK && !url_userinfo(url).len;
}

bool share_receive(struct txn *txn, const struct frontier_rules *rules, const struct parcel *parcel)
{
    struct buf url_text = {0}, referrer_text = {0};
    struct url url, referrer;
    bool is_sound = read_url(&url_text, parcel->url, &url) &&
                    (!parcel->referrer.url.len || read_url(&referrer_text, parcel->referrer.url, &referrer));
    if (is_sound && parcel->kind == PARCEL_SCOPE)
        frontier_widen(txn, rules, &url);
    else if (is_sound && parcel->way.step == WAY_SEED)
        receive_seed(txn, rules, &url);
    if (is_sound && parcel->kind == PARCEL_LINK)
        receive_link(txn, rules, parcel, &url, &referrer);
    buf_free(&url_text);
    buf_free(&referrer_text);
    return is_sound;
}

bool share_has_good_seed(struct txn *txn)
{
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);)
        if (seed.row.state == URL_FETCHED || seed.row.state == URL_QUEUED)
            return true;
    return false;
}

struct str share_roster(struct txn *txn)
{
    struct str roster = {0};
    table_get(txn, TABLE_META, key_of_name("roster"), &roster);
    return roster;
}

void share_put_roster(struct txn *txn, struct str roster)
{
    TABLE_PUT(txn, TABLE_META, key_of_name("roster"), roster);
}
