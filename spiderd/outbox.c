#include "spiderd/outbox.h"

#include <stdlib.h>

#include "spiderd/budget.h"

enum { SLOTS_AT_ONCE = 64 };

struct outbox {
    struct spider *spider;
    struct list results;
    size_t count, bytes;
    uint64_t last_id;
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

void outbox_add(struct outbox *outbox, const struct record *record, struct download *body)
{
    struct result *result = mem_alloc(sizeof *result + record_texts_size(record));
    *result = (struct result){.record = *record};
    record_move_texts(&result->record, result->texts);
    if (body) {
        result->body = *body;
        *body = (struct download){0};
    }
    result->record.page.size = result->body.size;
    list_init(&result->node);
    list_append(&outbox->results, &result->node);
    outbox->count++;
    outbox->bytes += result->record.page.size;
}

static void remove_result(struct outbox *outbox, struct result *result, bool is_published)
{
    outbox->bytes -= result->record.page.size;
    download_free(&result->body, is_published);
    list_remove(&result->node);
    free(result);
    outbox->count--;
}

static bool publish(struct outbox *outbox, struct result *result, uint32_t slot)
{
    struct spider *spider = outbox->spider;
    struct record *record = &result->record;
    record->report.id = ++outbox->last_id;
    record->report.opened = spider->opened;
    record->report.elapsed = budget_elapsed(spider->budget);
    if (!record->spool && (result->body.spool || record_size(record) > ring_largest_record(spider->ring))) {
        download_add(&result->body, (struct str){result->texts, record_texts_size(record)});
        download_spool(&result->body);
        record->spool = result->body.spool;
        counters_add(spider->ring, COUNTER_spooled, 1);
    }
    record->body = buf_str(&result->body.memory);
    if (!record_put(spider->ring, slot, record))
        return false;
    remove_result(outbox, result, true);
    return true;
}

/* Returns whether the ring may take more. */
static bool publish_some(struct outbox *outbox)
{
    struct ring *ring = outbox->spider->ring;
    uint32_t slots[SLOTS_AT_ONCE];
    size_t claimed = request_buffer(ring, RING_SPIDER, slots, MIN(outbox->count, SLOTS_AT_ONCE));
    size_t filled = 0;
    workers_step(ring, STEP_PUBLISH);
    LIST_EACH(node, &outbox->results) {
        if (filled == claimed || !publish(outbox, CONTAINER_OF(node, struct result, node), slots[filled]))
            break;
        filled++;
    }
    for (size_t i = filled; i < claimed; i++)
        clear_buffer(ring, slots[i]);
    workers_add_pages(ring, filled);
    if (filled)
        return_buffer(ring, RING_SPIDER, slots, filled);
    return filled == SLOTS_AT_ONCE;
}

bool outbox_publish(struct outbox *outbox)
{
    size_t before = outbox->count;
    while (outbox->count && publish_some(outbox))
        continue;
    return outbox->count < before;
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
        remove_result(outbox, CONTAINER_OF(node, struct result, node), false);
}
