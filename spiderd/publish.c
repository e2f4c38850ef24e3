#include "spiderd/publish.h"

#include <stdlib.h>

#include "spiderd/fetch/fetch.h"

enum { SLOTS_AT_ONCE = 64 };

struct publish {
    struct spider *spider;
    struct list results;
    size_t count, bytes;
    uint64_t last_id;
    uint32_t slots[SLOTS_AT_ONCE]; /* that it holds; the filled ones come first */
    size_t claimed, filled;
    bool has_moved; /* any result, since the last publish_flush() */
};

struct result {
    struct list node;
    struct record record;
    struct download body;
    char texts[];
};

struct publish *publish_new(struct spider *spider)
{
    struct publish *publish = mem_zalloc(sizeof *publish);
    publish->spider = spider;
    list_init(&publish->results);
    return publish;
}

void publish_begin_run(struct publish *publish, uint32_t run)
{
    publish->last_id = (uint64_t)run << REPORT_RUN_SHIFT;
    struct download_pool *downloads = fetch_downloads(publish->spider->fetch);
    downloads->directory = publish->spider->crawl->directory;
    downloads->last_spool = publish->last_id;
}

/* Passes on the slots that have been filled, and gives up the rest. */
static void return_slots(struct publish *publish)
{
    struct ring *ring = publish->spider->ring;
    for (size_t i = publish->filled; i < publish->claimed; i++)
        clear_buffer(ring, publish->slots[i]);
    workers_add_pages(ring, publish->filled);
    if (publish->filled)
        return_buffer(ring, RING_SPIDER, publish->slots, publish->filled);
    publish->claimed = publish->filled = 0;
}

static bool hold_empty_slot(struct publish *publish)
{
    if (publish->filled == publish->claimed) {
        return_slots(publish);
        publish->claimed = request_buffer(publish->spider->ring, RING_SPIDER, publish->slots, SLOTS_AT_ONCE);
    }
    return publish->claimed > 0;
}

static void spool(struct publish *publish, struct record *record, struct download *body)
{
    struct buf texts = {0};
    struct record moved = *record;
    record_move_texts(&moved, buf_reserve(&texts, record_texts_size(record)));
    download_add(body, (struct str){texts.ptr, record_texts_size(record)});
    download_spool(body);
    buf_free(&texts);
    record->spool = body->spool;
    counters_add(publish->spider->ring, COUNTER_spooled, 1);
}

/* False if the ring has no room for it just now. Otherwise `body` is left empty. */
static bool fill_slot(struct publish *publish, struct record *record, struct download *body)
{
    struct spider *spider = publish->spider;
    if (!hold_empty_slot(publish))
        return false;
    workers_step(spider->ring, STEP_PUBLISH);
    record->report.id = ++publish->last_id;
    record->report.opened = spider->opened;
    record->report.elapsed = quota_elapsed(&spider->quota, clock_now());
    if (!record->spool && (body->spool || record_size(record) > ring_largest_record(spider->ring)))
        spool(publish, record, body);
    record->body = buf_str(&body->memory);
    if (!record_put(spider->ring, publish->slots[publish->filled], record))
        return false;
    publish->filled++;
    publish->has_moved = true;
    download_free(body, true);
    return true;
}

static void keep_waiting(struct publish *publish, const struct record *record, struct download *body)
{
    struct result *result = mem_alloc(sizeof *result + record_texts_size(record));
    *result = (struct result){.record = *record, .body = *body};
    *body = (struct download){0};
    record_move_texts(&result->record, result->texts);
    list_init(&result->node);
    list_append(&publish->results, &result->node);
    publish->count++;
    publish->bytes += record->page.size;
}

/* Copies it to a slot at once if there is one, while the body is still in the CPU's cache. */
void publish_add(struct publish *publish, struct record *record, struct download *body)
{
    struct download none = {.pool = fetch_downloads(publish->spider->fetch)};
    body = body ? body : &none;
    record->page.size = body->size;
    if (publish->count || !fill_slot(publish, record, body))
        keep_waiting(publish, record, body);
}

static void remove_result(struct publish *publish, struct result *result)
{
    publish->bytes -= result->record.page.size;
    download_free(&result->body, false);
    list_remove(&result->node);
    free(result);
    publish->count--;
}

bool publish_flush(struct publish *publish)
{
    LIST_EACH(node, &publish->results) {
        struct result *result = CONTAINER_OF(node, struct result, node);
        if (!fill_slot(publish, &result->record, &result->body))
            break;
        remove_result(publish, result);
    }
    return_slots(publish);
    bool has_moved = publish->has_moved;
    publish->has_moved = false;
    return has_moved;
}

size_t publish_count(const struct publish *publish)
{
    return publish->count;
}

bool publish_has_plenty(const struct publish *publish, size_t in_flight)
{
    return publish->count &&
           publish->bytes / publish->count * (publish->count + in_flight) > DOWNLOAD_BUDGET / 2;
}

void publish_drop_all(struct publish *publish)
{
    LIST_EACH(node, &publish->results)
        remove_result(publish, CONTAINER_OF(node, struct result, node));
}
