#include "spiderd/publish.h"

#include <stdlib.h>

#include "spiderd/sched/quota.h"

enum { SLOTS_AT_ONCE = 64 };

struct outbox {
    struct spider *spider;
    struct list results;
    size_t count, bytes;
    uint64_t last_id;
    uint32_t slots[SLOTS_AT_ONCE]; /* that it holds; the filled ones come first */
    size_t claimed, filled;
    bool has_moved; /* any result, since the last outbox_publish() */
};

struct result {
    struct list node;
    struct record record;
    struct download body;
    char texts[];
};

struct outbox *outbox_new(struct spider *spider)
{
    struct outbox *outbox = mem_zalloc(sizeof *outbox);
    outbox->spider = spider;
    list_init(&outbox->results);
    return outbox;
}

void outbox_begin_run(struct outbox *outbox, uint32_t run)
{
    outbox->last_id = (uint64_t)run << REPORT_RUN_SHIFT;
    download_begin_run(outbox->spider->crawl->directory, outbox->last_id);
}

/* Passes on the slots that have been filled, and gives up the rest. */
static void return_slots(struct outbox *outbox)
{
    struct ring *ring = outbox->spider->ring;
    for (size_t i = outbox->filled; i < outbox->claimed; i++)
        clear_buffer(ring, outbox->slots[i]);
    workers_add_pages(ring, outbox->filled);
    if (outbox->filled)
        return_buffer(ring, RING_SPIDER, outbox->slots, outbox->filled);
    outbox->claimed = outbox->filled = 0;
}

static bool hold_empty_slot(struct outbox *outbox)
{
    if (outbox->filled == outbox->claimed) {
        return_slots(outbox);
        outbox->claimed = request_buffer(outbox->spider->ring, RING_SPIDER, outbox->slots, SLOTS_AT_ONCE);
    }
    return outbox->claimed > 0;
}

static void spool(struct outbox *outbox, struct record *record, struct download *body)
{
    struct buf texts = {0};
    struct record moved = *record;
    record_move_texts(&moved, buf_reserve(&texts, record_texts_size(record)));
    download_add(body, (struct str){texts.ptr, record_texts_size(record)});
    download_spool(body);
    buf_free(&texts);
    record->spool = body->spool;
    counters_add(outbox->spider->ring, COUNTER_spooled, 1);
}

/* False if the ring has no room for it just now. Otherwise `body` is left empty. */
static bool fill_slot(struct outbox *outbox, struct record *record, struct download *body)
{
    struct spider *spider = outbox->spider;
    if (!hold_empty_slot(outbox))
        return false;
    workers_step(spider->ring, STEP_PUBLISH);
    record->report.id = ++outbox->last_id;
    record->report.opened = spider->opened;
    record->report.elapsed = budget_elapsed(spider->budget);
    if (!record->spool && (body->spool || record_size(record) > ring_largest_record(spider->ring)))
        spool(outbox, record, body);
    record->body = buf_str(&body->memory);
    if (!record_put(spider->ring, outbox->slots[outbox->filled], record))
        return false;
    outbox->filled++;
    outbox->has_moved = true;
    download_free(body, true);
    return true;
}

static void keep_waiting(struct outbox *outbox, const struct record *record, struct download *body)
{
    struct result *result = mem_alloc(sizeof *result + record_texts_size(record));
    *result = (struct result){.record = *record, .body = *body};
    *body = (struct download){0};
    record_move_texts(&result->record, result->texts);
    list_init(&result->node);
    list_append(&outbox->results, &result->node);
    outbox->count++;
    outbox->bytes += record->page.size;
}

/* At once if it can: the body is still in the cache, and its memory will be when the next one takes it. */
void outbox_add(struct outbox *outbox, struct record *record, struct download *body)
{
    struct download none = {0};
    body = body ? body : &none;
    record->page.size = body->size;
    if (outbox->count || !fill_slot(outbox, record, body))
        keep_waiting(outbox, record, body);
}

static void remove_result(struct outbox *outbox, struct result *result)
{
    outbox->bytes -= result->record.page.size;
    download_free(&result->body, false);
    list_remove(&result->node);
    free(result);
    outbox->count--;
}

bool outbox_publish(struct outbox *outbox)
{
    LIST_EACH(node, &outbox->results) {
        struct result *result = CONTAINER_OF(node, struct result, node);
        if (!fill_slot(outbox, &result->record, &result->body))
            break;
        remove_result(outbox, result);
    }
    return_slots(outbox);
    bool has_moved = outbox->has_moved;
    outbox->has_moved = false;
    return has_moved;
}

size_t outbox_count(const struct outbox *outbox)
{
    return outbox->count;
}

bool outbox_has_plenty(const struct outbox *outbox, size_t in_flight)
{
    return outbox->count && outbox->bytes / outbox->count * (outbox->count + in_flight) > DOWNLOAD_BUDGET / 2;
}

void outbox_drop_all(struct outbox *outbox)
{
    LIST_EACH(node, &outbox->results)
        remove_result(outbox, CONTAINER_OF(node, struct result, node));
}
