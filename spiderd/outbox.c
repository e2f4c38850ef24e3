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

static void publish(struct outbox *outbox, struct result *result, uint32_t slot)
{
    struct spider *spider = outbox->spider;
    struct record *record = &result->record;
    record->report.id = ++outbox->last_id;
    record->report.opened = spider->opened;
    record->report.elapsed = budget_elapsed(spider->budget);
    if (result->body.spool || !record_fits(record, ring_slot_size(spider->ring))) {
        download_add(&result->body, (struct str){result->texts, record_texts_size(record)});
        download_spool(&result->body);
        record->spool = result->body.spool;
        counters_add(spider->ring, COUNTER_spooled, 1);
    }
    record->body = buf_str(&result->body.memory);
    record_put(spider->ring, slot, record);
    remove_result(outbox, result, true);
}

bool outbox_publish(struct outbox *outbox)
{
    struct ring *ring = outbox->spider->ring;
    size_t before = outbox->count;
    while (outbox->count) {
        uint32_t slots[SLOTS_AT_ONCE];
        size_t count = request_buffer(ring, RING_SPIDER, slots, MIN(outbox->count, SLOTS_AT_ONCE));
        if (!count)
            break;
        workers_step(ring, STEP_PUBLISH);
        for (size_t i = 0; i < count; i++)
            /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what is freed has left the list */
            publish(outbox, CONTAINER_OF(outbox->results.next, struct result, node), slots[i]);
        workers_add_pages(ring, count);
        return_buffer(ring, RING_SPIDER, slots, count);
    }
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
