#include "store/queue_cursor.h"

#include <stdlib.h>

enum { LEAST_ROOM = 4 };

static const enum band by_urgency[BAND_COUNT] = {BAND_URGENT, BAND_EMBED,    BAND_PREFERRED,
                                                 BAND_NORMAL, BAND_UNPROVEN, BAND_JUNK};

/* A URL that was handed out. It is still being worked on for as long as its row has this `settled`. */
struct queue_taken {
    uint64_t url, settled;
};

static bool is_out(const struct queue_cursor *cursor, const struct url_entry *entry)
{
    for (uint32_t i = 0; i < cursor->count; i++)
        if (cursor->taken[i].url == entry->id && cursor->taken[i].settled == entry->row.settled)
            return true;
    return false;
}

/* Drops the URLs that have settled. Half of the list is then free, so each URL is looked up about twice. */
static void make_room(struct txn *txn, struct queue_cursor *cursor)
{
    uint32_t kept = 0;
    struct url_entry entry;
    for (uint32_t i = 0; i < cursor->count; i++)
        if (urls_get(txn, cursor->taken[i].url, &entry) && entry.row.settled == cursor->taken[i].settled)
            cursor->taken[kept++] = cursor->taken[i];
    cursor->count = kept;
    cursor->room = MAX(2 * kept, LEAST_ROOM);
    cursor->taken = mem_check(reallocarray(cursor->taken, cursor->room, sizeof *cursor->taken));
}

/* Finds the first unread entry of each band, or leaves 0. One seek passes over any number of empty bands. */
static void look_ahead(struct txn *txn, uint32_t origin, const struct queue_cursor *cursor,
                       uint64_t seqs[BAND_COUNT], uint64_t urls[BAND_COUNT])
{
    for (enum band band = 0; band < BAND_COUNT;) {
        struct queue_place place = {origin, band, cursor->passed[band] + 1};
        uint64_t url;
        if (!queue_seek(txn, &place, &url) || place.band >= BAND_COUNT)
            return;
        band = place.band;
        if (place.seq > cursor->passed[band]) {
            seqs[band] = place.seq;
            urls[band++] = url;
        }
    }
}

static bool read_next(struct txn *txn, uint32_t origin, struct queue_cursor *cursor, struct url_entry *entry)
{
    uint64_t seqs[BAND_COUNT] = {0}, urls[BAND_COUNT] = {0};
    look_ahead(txn, origin, cursor, seqs, urls);
    for (const enum band *band = by_urgency; band < by_urgency + BAND_COUNT; band++) {
        if (urls[*band]) {
            urls_need(txn, urls[*band], entry);
            cursor->passed[*band] = seqs[*band];
            return true;
        }
    }
    return false;
}

bool queue_cursor_take(struct txn *txn, uint32_t origin, struct queue_cursor *cursor, struct url_entry *entry)
{
    do {
        if (!read_next(txn, origin, cursor, entry))
            return false;
    } while (entry->row.has_moved && is_out(cursor, entry));
    if (cursor->count == cursor->room)
        make_room(txn, cursor);
    cursor->taken[cursor->count++] = (struct queue_taken){entry->id, entry->row.settled};
    return true;
}

uint32_t queue_cursor_unsettled(struct txn *txn, struct queue_cursor *cursor)
{
    make_room(txn, cursor);
    return cursor->count;
}

void queue_cursor_reset(struct queue_cursor *cursor)
{
    free(cursor->taken);
    *cursor = (struct queue_cursor){0};
}
