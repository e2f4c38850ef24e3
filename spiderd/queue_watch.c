#include "spiderd/queue_watch.h"

#include "spiderd/publish.h"
#include "spiderd/sched/origin.h"
#include "store/queue.h"

enum {
    USUAL_HOSTS = 32 * 1024, /* in memory; past this, more come only when none of them is ready */
    MOST_HOSTS = 128 * 1024,
    IDLE_HOSTS = 8 * 1024, /* kept for their addresses and rules */
    SWEPT_AT_ONCE = 1024,
    REREADS_AT_ONCE = 64,
};

struct intake {
    struct spider *spider;
    bool has_news, has_rereads;
    uint64_t news, reread_ticket; /* the last ones read */
    uint32_t swept;               /* the last host looked at */
    bool is_sweeping, sweep_again;
};

struct intake *intake_new(struct spider *spider)
{
    struct intake *intake = mem_zalloc(sizeof *intake);
    intake->spider = spider;
    return intake;
}

void intake_begin_run(struct intake *intake)
{
    intake->news = spider_txn(intake->spider)->tally.last_news;
    intake->has_news = intake->has_rereads = intake->sweep_again = true;
}

void intake_expect_news(struct intake *intake)
{
    intake->has_news = true;
}

bool intake_has_news(const struct intake *intake)
{
    return intake->has_news;
}

static bool has_room(const struct spider *spider)
{
    return host_count(spider) < (host_any_ready(spider) ? USUAL_HOSTS : MOST_HOSTS);
}

static void take_host(void *context, uint32_t id)
{
    struct intake *intake = context;
    struct host *host = host_find(intake->spider, id);
    struct host_entry entry;
    if (id == QUEUE_OF_REREADS) {
        intake->has_rereads = true;
    } else if (host) {
        if (host->wait == HOST_IDLE || host->wait == HOST_RETRYING || list_is_empty(&host->node))
            host_wake(host);
    } else if (has_room(intake->spider)) {
        hosts_need(spider_txn(intake->spider), id, &entry);
        if (entry.row.due)
            host_add(intake->spider, &entry);
    } else {
        intake->sweep_again = true;
    }
}

static void read_news(struct intake *intake)
{
    struct txn *txn = spider_txn(intake->spider);
    while (intake->news < txn->tally.last_news) {
        if (!queue_read_news(txn, &intake->news, take_host, intake)) {
            intake->news = txn->tally.last_news;
            intake->has_rereads = intake->sweep_again = true;
        }
    }
    intake->has_news = false;
}

static void sweep(struct intake *intake)
{
    if (!intake->is_sweeping && intake->sweep_again) {
        intake->is_sweeping = true;
        intake->sweep_again = false;
        intake->swept = 0;
    }
    for (int i = 0; i < SWEPT_AT_ONCE && intake->is_sweeping && has_room(intake->spider); i++) {
        intake->is_sweeping = intake->swept < spider_txn(intake->spider)->tally.last_host;
        if (intake->is_sweeping)
            take_host(intake, ++intake->swept);
        intake->spider->again = true;
    }
}

static void send_rereads(struct intake *intake)
{
    struct spider *spider = intake->spider;
    while (intake->has_rereads && outbox_count(spider->outbox) < REREADS_AT_ONCE) {
        struct url_entry entry;
        intake->has_rereads =
            queue_next(spider_txn(spider), QUEUE_OF_REREADS, &intake->reread_ticket, &entry.id);
        if (!intake->has_rereads)
            break;
        urls_need(spider_txn(spider), entry.id, &entry);
        struct record record = {
            .report = {.url = entry.id, .ticket = intake->reread_ticket, .kind = REPORT_REREAD},
            .url = entry.url.text};
        outbox_add(spider->outbox, &record, NULL);
        counters_add(spider->ring, COUNTER_rereads, 1);
    }
}

void intake_run(struct intake *intake)
{
    if (intake->has_news) {
        read_news(intake);
        host_evict(intake->spider, host_count(intake->spider) < USUAL_HOSTS ? IDLE_HOSTS : 0);
    }
    sweep(intake);
    send_rereads(intake);
}
