#include "proc/record.h"

#include <sys/mman.h>

#include "base/file.h"
#include "base/log.h"
#include "proc/spool.h"

/* A slot has this, then the texts, then the body. A spool file has the body, then the texts. */
#define TEXTS(record)                                                                              \
    {                                                                                              \
        &(record)->url, &(record)->request, &(record)->head, &(record)->detail, &(record)->domain, \
            &(record)->cookies                                                                     \
    }
enum { TEXT_COUNT = 6, FIXED_SIZE = offsetof(struct record, url) };

struct slot_header {
    char fixed[FIXED_SIZE];
    uint32_t lens[TEXT_COUNT];
};

static char *put(char *to, struct str bytes)
{
    return bytes.len ? mempcpy(to, bytes.ptr, bytes.len) : to;
}

size_t record_texts_size(const struct record *record)
{
    const struct str *texts[TEXT_COUNT] = TEXTS(record);
    size_t size = 0;
    for (int i = 0; i < TEXT_COUNT; i++)
        size += texts[i]->len;
    return size;
}

void record_move_texts(struct record *record, char *room)
{
    struct str *texts[TEXT_COUNT] = TEXTS(record);
    for (int i = 0; i < TEXT_COUNT; i++) {
        char *end = put(room, *texts[i]);
        texts[i]->ptr = room;
        room = end;
    }
}

size_t record_size(const struct record *record)
{
    return sizeof(struct slot_header) + (record->spool ? 0 : record_texts_size(record) + record->page.size);
}

bool record_put(struct ring *ring, uint32_t slot, const struct record *record)
{
    const struct str *texts[TEXT_COUNT] = TEXTS(record);
    struct slot_header *header =
        (struct slot_header *)(void *)ring_make_room(ring, slot, record_size(record));
    if (!header)
        return false;
    char *to = (char *)(header + 1);
    memcpy(header->fixed, record, FIXED_SIZE);
    for (int i = 0; i < TEXT_COUNT; i++) {
        header->lens[i] = (uint32_t)texts[i]->len;
        to = record->spool ? to : put(to, *texts[i]);
    }
    if (!record->spool)
        put(to, record->body);
    ring_label(ring, slot, record->url, record->page.size);
    return true;
}

static struct str take(struct str *rest, size_t len)
{
    struct str part = str_head(*rest, len);
    *rest = str_skip(*rest, len);
    return part;
}

void record_get(const struct ring *ring, uint32_t slot, const char *directory, struct record *record)
{
    struct str rest = ring_slot(ring, slot);
    const struct slot_header *header = (const void *)take(&rest, sizeof *header).ptr;
    *record = (struct record){0};
    memcpy(record, header->fixed, FIXED_SIZE);
    if (record->spool) {
        rest = record->mapping = spool_map(directory, record->spool);
        record->body = take(&rest, record->page.size);
    }
    struct str *texts[TEXT_COUNT] = TEXTS(record);
    for (int i = 0; i < TEXT_COUNT; i++)
        *texts[i] = take(&rest, header->lens[i]);
    if (!record->spool)
        record->body = rest;
}

void record_release(struct record *record)
{
    file_unmap(record->mapping);
    record->mapping = (struct str){0};
}

void record_page_out(const struct record *record)
{
    if (record->mapping.len)
        madvise((void *)record->mapping.ptr, record->mapping.len, MADV_DONTNEED);
}
