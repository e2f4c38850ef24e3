/* unique - rows are judged from the most wanted to the least. Each stays unless it is like one that has
 * stayed already, so every row that goes has a likeness in the result: small differences never add up in a
 * chain. */
#include "export/corpus/unique.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/map.h"
#include "base/progress.h"
#include "export/sorter.h"

/* A row has a key for each band, and one for its exact text. */
enum { KEYS_OF_A_ROW = SKETCH_BANDS + 1 };

struct entry {
    struct unique_key key;
    uint64_t row_len;
};

/* From a key to the first row that stayed with it. One candidate for each key keeps the cost linear. */
struct index {
    struct slot {
        uint32_t tag; /* the key's high half */
        uint32_t row; /* from 1; 0 if the slot is free */
    } * slots;
    size_t size;
};

void unique_add(struct unique *unique, const struct unique_key *key, struct str row)
{
    struct entry entry = {*key, row.len};
    spill_add(&unique->entries, MAP_KEY(entry));
    spill_add(&unique->rows, row);
    if (key->canonical_hash)
        set_add(&unique->canonical, key->canonical_hash);
    unique->count++;
}

static uint64_t key_of(const struct unique_key *key, unsigned number)
{
    return number < SKETCH_BANDS ? sketch_band(&key->sketch, number) : key->text_hash;
}

/* The slot that has this key, or the free one where it belongs. */
static struct slot *find_slot(const struct index *index, uint64_t key)
{
    size_t at = key % index->size;
    while (index->slots[at].row && index->slots[at].tag != key >> 32)
        at = (at + 1) % index->size;
    return &index->slots[at];
}

static bool has_likeness(const struct index *index, const struct entry *entries, uint32_t row)
{
    for (unsigned number = 0; number < KEYS_OF_A_ROW; number++) {
        uint32_t other = find_slot(index, key_of(&entries[row].key, number))->row;
        if (other && sketch_is_alike(&entries[row].key.sketch, &entries[other - 1].key.sketch))
            return true;
    }
    return false;
}

static void add_to_index(struct index *index, const struct entry *entries, uint32_t row)
{
    for (unsigned number = 0; number < KEYS_OF_A_ROW; number++) {
        uint64_t key = key_of(&entries[row].key, number);
        struct slot *slot = find_slot(index, key);
        if (!slot->row)
            *slot = (struct slot){(uint32_t)(key >> 32), row + 1};
    }
}

/* Each line ends in a space and the number of its row. */
static void sort_by_preference(const struct unique *unique, const struct entry *entries, struct sorter *order)
{
    for (uint32_t row = 0; row < unique->count; row++) {
        char line[64];
        const struct unique_key *key = &entries[row].key;
        snprintf(line, sizeof line, "%d%05" PRIu64 " %010" PRIu32 "\n",
                 !set_has(&unique->canonical, key->url_hash), key->url_len, row);
        sorter_add(order, str_of(line));
    }
}

static void choose(const struct unique *unique, const struct entry *entries, bool *stays)
{
    struct sorter order = {0};
    struct index index = {.size = (size_t)unique->count * KEYS_OF_A_ROW * 3 / 2 + 1};
    index.slots = spill_zalloc(index.size * sizeof *index.slots);
    sort_by_preference(unique, entries, &order);
    progress_begin("comparing", "texts", unique->count);
    struct str line;
    for (uint64_t done = 0, row = 0; sorter_next(&order, &line); progress_update(++done)) {
        str_cut(&line, ' ');
        str_to_u64(str_trim(line), &row);
        stays[row] = !has_likeness(&index, entries, (uint32_t)row);
        if (stays[row])
            add_to_index(&index, entries, (uint32_t)row);
    }
    spill_release(index.slots, index.size * sizeof *index.slots);
    sorter_free(&order);
}

uint64_t unique_end(struct unique *unique, void (*keep)(void *context, struct str row), void *context)
{
    const struct entry *entries = (const void *)spill_view(&unique->entries).ptr;
    bool *stays = spill_zalloc((size_t)unique->count + 1);
    choose(unique, entries, stays);

    uint64_t dropped = 0;
    struct str rest = spill_view(&unique->rows);
    progress_begin("writing", "rows", unique->count);
    for (uint32_t row = 0; row < unique->count; progress_update(++row)) {
        if (stays[row])
            keep(context, str_head(rest, entries[row].row_len));
        dropped += !stays[row];
        rest = str_skip(rest, entries[row].row_len);
    }
    spill_release(stays, (size_t)unique->count + 1);
    spill_free(&unique->rows);
    spill_free(&unique->entries);
    set_free(&unique->canonical);
    return dropped;
}
