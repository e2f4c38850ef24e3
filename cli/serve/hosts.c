/* hosts - the report on the hosts with the most URLs queued, fetched and failed. */
#include "store/origins.h"

#include "base/json.h"
#include "cli/serve/reply.h"

enum { MOST_LEADERS = 100 };

/* The best so far, in order. Among equals the earlier host stays ahead. */
struct ranking {
    struct leader {
        uint64_t score;
        uint32_t host;
    } leaders[MOST_LEADERS + 1];
    size_t count;
};

static void rank(struct ranking *ranking, uint32_t host, uint64_t score)
{
    size_t place = ranking->count;
    for (; place && ranking->leaders[place - 1].score < score; place--)
        ranking->leaders[place] = ranking->leaders[place - 1];
    ranking->leaders[place] = (struct leader){score, host};
    ranking->count += ranking->count < MOST_LEADERS;
}

static void add_ranking(struct buf *out, struct txn *txn, const char *name, const struct ranking *ranking)
{
    json_open(out, name, '[');
    for (size_t i = 0; i < ranking->count; i++) {
        struct origin_entry host;
        origins_need(txn, ranking->leaders[i].host, &host);
        json_open(out, NULL, '{');
        json_add_text(out, "origin", host.name);
        json_add_int(out, "queued", (int64_t)host.row.due);
        json_add_int(out, "fetched", (int64_t)host.row.fetched);
        json_add_int(out, "failed", (int64_t)host.row.failed);
        json_add_text_or_null(out, "last_error", str_of(reason_name(host.row.last_failure)));
        json_add_real(out, "delay", (double)host.row.rest / SECOND);
        json_add_real(out, "rests_until", (double)host.row.rest_until / SECOND);
        json_close(out, '}');
    }
    json_close(out, ']');
}

static bool scan(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct ranking queued = {0}, fetched = {0}, failed = {0};
    struct txn txn;
    store_read(crawl->store, &txn);
    for (struct origin_entry host = {0}; origins_next(&txn, &host);) {
        rank(&queued, host.id, host.row.due);
        rank(&fetched, host.id, host.row.fetched);
        rank(&failed, host.id, host.row.failed);
        report_breathe(&txn, host.id);
    }
    json_open(out, NULL, '{');
    json_add_int(out, "total", txn.totals.last_origin);
    add_ranking(out, &txn, "queued", &queued);
    add_ranking(out, &txn, "fetched", &fetched);
    add_ranking(out, &txn, "failed", &failed);
    json_close(out, '}');
    store_end(&txn);
    return true;
}

void hosts_answer(struct call *call)
{
    reply_by_report(call, &call->server->hosts, scan);
}
