#include "spiderd/queue_watch.h"

#include "spiderd/origin_cache.h"
#include "spiderd/publish.h"
#include "store/queue.h"

enum {
    USUAL_ORIGINS = 32 * 1024, /* in memory; past this, more come only when none of them is ready */
    MOST_ORIGINS = 128 * 1024,
    MOST_WITH_SEEDS = MOST_ORIGINS + 16 * 1024,
    IDLE_ORIGINS = 8 * 1024, /* kept for their addresses and rules */
    SWEPT_AT_ONCE = 1024,
    REPARSES_AT_ONCE = 64,
};

struct queue_watch {
    struct spider *spider;
    bool has_changes, has_reparses;
    uint64_t change, reparse_seq; /* the last ones read */
    uint32_t swept;               /* the last origin looked at */
    bool is_sweeping, sweep_again;
    uint32_t seeds_generation; /* of the settings when the sweep of seeds last began */
    uint64_t swept_seed;
    bool is_sweeping_seeds;
};

struct queue_watch *queue_watch_new(struct spider *spider)
{
    struct queue_watch *queue_watch = mem_zalloc(sizeof *queue_watch);
    queue_watch->spider = spider;
    return queue_watch;
}

void queue_watch_begin_run(struct queue_watch *queue_watch)
{
    queue_watch->change = spider_txn(queue_watch->spider)->totals.last_change;
    queue_watch->seeds_generation = queue_watch->spider->generation - 1;
    queue_watch->has_changes = queue_watch->has_reparses = queue_watch->sweep_again = true;
}

void queue_watch_expect_changes(struct queue_watch *queue_watch)
{
    queue_watch->has_changes = true;
}

bool queue_watch_has_changes(const struct queue_watch *queue_watch)
{
    return queue_watch->has_changes;
}

static bool has_room(const struct spider *spider)
{
    return spider->origins.count <
           (spider->scheduler.origins.waiting[ORIGIN_READY] ? USUAL_ORIGINS : MOST_ORIGINS);
}

static void take_origin(void *context, uint32_t id)
{
    struct queue_watch *queue_watch = context;
    struct spider *spider = queue_watch->spider;
    struct origin *origin = origin_cache_find(spider, id);
    struct origin_entry entry;
    if (id == QUEUE_OF_REPARSES) {
        queue_watch->has_reparses = true;
    } else if (origin) {
        origin_wake_for_work(origin);
    } else if (!has_room(spider)) {
        queue_watch->sweep_again = true;
    } else if (!backlog_has(&spider->scheduler.backlog, id)) {
        origins_need(spider_txn(spider), id, &entry);
        if (entry.row.due)
            origin_cache_offer(spider, &entry, NULL);
    }
}

static void take_seed(struct spider *spider, const struct url_entry *seed)
{
    struct origin_entry entry;
    if (seed->row.due != DUE_FETCH || spider->origins.count >= MOST_WITH_SEEDS ||
        origin_cache_find(spider, seed->row.origin))
        return;
    origins_need(spider_txn(spider), seed->row.origin, &entry);
    origin_cache_offer(spider, &entry, NULL);
}

/* When origins are being left in the store, the user's seeds must not be among them. `add` changes the
 * generation, so they are looked at once for each. */
static void sweep_seeds(struct queue_watch *queue_watch)
{
    struct spider *spider = queue_watch->spider;
    bool some_are_left = !has_room(spider) || spider->scheduler.backlog.has_id;
    if (some_are_left && queue_watch->seeds_generation != spider->generation) {
        queue_watch->seeds_generation = spider->generation;
        queue_watch->swept_seed = 0;
        queue_watch->is_sweeping_seeds = true;
    }
    for (int i = 0; i < SWEPT_AT_ONCE && queue_watch->is_sweeping_seeds; i++) {
        struct url_entry seed = {.id = queue_watch->swept_seed};
        queue_watch->is_sweeping_seeds = urls_next_seed(spider_txn(spider), &seed);
        queue_watch->swept_seed = seed.id;
        if (queue_watch->is_sweeping_seeds)
            take_seed(spider, &seed);
        spider->again = true;
    }
}

static void take_from_backlog(struct spider *spider)
{
    struct backlog *backlog = &spider->scheduler.backlog;
    struct backlog_group *place;
    struct origin_entry entry;
    for (uint32_t id; has_room(spider) && (place = backlog_next(backlog, &id));) {
        origins_need(spider_txn(spider), id, &entry);
        if (entry.row.due && !origin_cache_find(spider, id))
            origin_cache_offer(spider, &entry, place);
        else
            backlog_leave(backlog, place);
    }
}

static void read_changelog(struct queue_watch *queue_watch)
{
    struct txn *txn = spider_txn(queue_watch->spider);
    while (queue_watch->change < txn->totals.last_change) {
        if (!queue_read_changelog(txn, &queue_watch->change, take_origin, queue_watch)) {
            queue_watch->change = txn->totals.last_change;
            queue_watch->has_reparses = queue_watch->sweep_again = true;
        }
    }
    queue_watch->has_changes = false;
}

static void sweep(struct queue_watch *queue_watch)
{
    if (!queue_watch->is_sweeping && queue_watch->sweep_again) {
        queue_watch->is_sweeping = true;
        queue_watch->sweep_again = false;
        queue_watch->swept = 0;
    }
    for (int i = 0; i < SWEPT_AT_ONCE && queue_watch->is_sweeping && has_room(queue_watch->spider); i++) {
        queue_watch->is_sweeping = queue_watch->swept < spider_txn(queue_watch->spider)->totals.last_origin;
        if (queue_watch->is_sweeping)
            take_origin(queue_watch, ++queue_watch->swept);
        queue_watch->spider->again = true;
    }
}

static void send_reparses(struct queue_watch *queue_watch)
{
    struct spider *spider = queue_watch->spider;
    while (queue_watch->has_reparses && publish_count(spider->publish) < REPARSES_AT_ONCE) {
        struct url_entry entry;
        queue_watch->has_reparses =
            queue_next(spider_txn(spider), QUEUE_OF_REPARSES, &queue_watch->reparse_seq, &entry.id);
        if (!queue_watch->has_reparses)
            break;
        urls_need(spider_txn(spider), entry.id, &entry);
        struct record record = {
            .report = {.url = entry.id, .seq = queue_watch->reparse_seq, .kind = REPORT_REPARSE},
            .url = entry.url.text};
        publish_add(spider->publish, &record, NULL);
        counters_add(spider->ring, COUNTER_rereads, 1);
    }
}

void queue_watch_run(struct queue_watch *queue_watch)
{
    if (queue_watch->has_changes) {
        read_changelog(queue_watch);
        origin_cache_evict(queue_watch->spider,
                           queue_watch->spider->origins.count < USUAL_ORIGINS ? IDLE_ORIGINS : 0);
    }
    sweep(queue_watch);
    sweep_seeds(queue_watch);
    take_from_backlog(queue_watch->spider);
    send_reparses(queue_watch);
}
