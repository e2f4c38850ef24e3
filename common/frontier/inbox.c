#include "frontier/inbox.h"

#include "base/clock.h"
#include "frontier/forward.h"
#include "frontier/frontier.h"
#include "frontier/partition.h"
#include "frontier/rescan.h"

/* The referrer gets a row, so that `via` and `why` can name it. Returns its id, or 0. */
static uint64_t note_referrer(struct txn *txn, const struct message *message, const struct url *url)
{
    struct route route = {
        .depth = message->referrer.depth, .step = ROUTE_LINK, .embeds = message->referrer.embeds};
    /* An embed may be an asset. Taking it for one means that its owner hears of any later link to it. */
    route.flags = route.embeds ? ROUTE_ASSET : 0;
    struct url_entry entry = {.url = *url};
    struct url_row *row = &entry.row;
    bool is_known = urls_find(txn, url, &entry);
    bool is_noted = row->state == URL_ELSEWHERE && !route_is_shorter(&route, &row->route);
    if (is_noted || row->origin || (row->flags & URL_SEED) || !partition_is_foreign(txn, url))
        return entry.id;
    *row = (struct url_row){route, .pass = txn->totals.pass, .state = URL_ELSEWHERE,
                            .follow = message->referrer.follow};
    (is_known ? urls_save : urls_add)(txn, &entry);
    return entry.id;
}

static void receive_seed(struct txn *txn, const struct frontier_rules *rules, const struct url *url)
{
    frontier_widen(txn, rules, url, forward_opens_only_itself(url, &(struct route){0}));
    if (!frontier_add_seed(txn, rules, url))
        return;
    txn->totals.generation++;
    if (txn->totals.reasons[REASON_ADDRESS])
        rescan_ask(txn, REASON_BIT(REASON_ADDRESS));
}

static void receive_link(struct txn *txn, const struct frontier_rules *rules, const struct message *message,
                         const struct url *url, const struct url *referrer)
{
    struct found_url link = {*url, .route = message->route};
    link.route.handed_over = true;
    if (!frontier_judge(txn, rules, &link))
        return;
    link.route.via = message->referrer.url.len ? note_referrer(txn, message, referrer) : 0;
    if (!link.route.via && link.route.step != ROUTE_SEED) {
        link.route.step = ROUTE_LINK; /* whoever follows a chain of redirects back expects a `via` */
        link.judged_at = 0;
    }
    frontier_offer(txn, rules, &link, (struct redirect_times){clock_wall(), clock_wall()});
}

static bool read_url(struct buf *text, struct str sent, struct url *url)
{
    return url_resolve(text, NULL, sent, NULL, url) == URL_OK && !url_userinfo(url).len;
}

bool inbox_receive(struct txn *txn, const struct frontier_rules *rules, const struct message *message)
{
    struct buf url_text = {0}, referrer_text = {0};
    struct url url, referrer;
    bool is_sound =
        read_url(&url_text, message->url, &url) &&
        (!message->referrer.url.len || read_url(&referrer_text, message->referrer.url, &referrer));
    if (is_sound && message->kind == MESSAGE_SCOPE)
        frontier_widen(txn, rules, &url, message->route.flags & ROUTE_ITSELF);
    else if (is_sound && message->route.step == ROUTE_SEED)
        receive_seed(txn, rules, &url);
    if (is_sound && message->kind == MESSAGE_LINK)
        receive_link(txn, rules, message, &url, &referrer);
    buf_free(&url_text);
    buf_free(&referrer_text);
    return is_sound;
}
