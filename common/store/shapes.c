#include "store/shapes.h"

#include "store/table.h"

/* A fingerprint takes the first free one of several slots. With only one, two lines of a long list would
 * replace each other for ever, and each time seem new. */
enum { PRINT_SLOTS = 1 << 20, PRINT_WAYS = 8 };

struct print_row {
    uint64_t print, url;
};

static struct key key_of(uint32_t origin, uint32_t id)
{
    return key_of_id((uint64_t)origin << 32 | id);
}

static void decode(struct txn *txn, struct value value, struct shape *shape)
{
    TABLE_ROW(value, &shape->row);
    shape->label = value.text;
    if (shape->row.kind >= SHAPE_KIND_COUNT || shape->row.sign >= SIGN_COUNT)
        table_damaged(txn, "a shape's row makes no sense");
}

bool shapes_get(struct txn *txn, struct shape *shape)
{
    struct value value;
    if (!table_get(txn, TABLE_SHAPES, key_of(shape->origin, shape->id), &value))
        return false;
    decode(txn, value, shape);
    return true;
}

bool shapes_of_url(struct txn *txn, const struct url_row *row, struct shape *shape)
{
    *shape = (struct shape){.origin = row->origin, .id = row->shape};
    return row->shape && shapes_get(txn, shape);
}

bool shapes_next(struct txn *txn, struct shape *shape)
{
    uint64_t both = (uint64_t)shape->origin << 32 | shape->id;
    struct value value;
    if (!table_next_id(txn, TABLE_SHAPES, &both, &value))
        return false;
    shape->origin = (uint32_t)(both >> 32);
    shape->id = (uint32_t)both;
    decode(txn, value, shape);
    return true;
}

void shapes_relabel(struct txn *txn, const struct shape *shape, struct str label)
{
    TABLE_PUT(txn, TABLE_SHAPES, key_of(shape->origin, shape->id), VALUE_OF(shape->row), label);
}

void shapes_save(struct txn *txn, const struct shape *shape)
{
    if (shape->label.len)
        table_patch(txn, TABLE_SHAPES, key_of(shape->origin, shape->id), VALUE_OF(shape->row));
    else
        shapes_relabel(txn, shape, STR(""));
}

bool shapes_first_skipped(struct txn *txn, const struct shape *shape, uint64_t *url)
{
    const struct key prefix = key_of(shape->origin, shape->id);
    struct key key = prefix;
    if (!table_seek(txn, TABLE_JUNK, &key, NULL) || !key_starts(&key, &prefix))
        return false;
    *url = key_number(&key, prefix.len, 8);
    return true;
}

bool shapes_add_print(struct txn *txn, uint32_t origin, uint64_t print, uint64_t url)
{
    struct key key;
    struct value value;
    struct print_row row;
    for (uint32_t way = 0; way < PRINT_WAYS; way++) {
        key = key_of(origin, (uint32_t)((print + way) % PRINT_SLOTS));
        if (!table_get(txn, TABLE_PRINTS, key, &value))
            break;
        TABLE_ROW(value, &row);
        if (row.print == print)
            return row.url == url;
    }
    row = (struct print_row){print, url};
    TABLE_PUT(txn, TABLE_PRINTS, key, VALUE_OF(row));
    return true;
}

static bool is_in(const struct url_row *row, enum url_state state)
{
    return row->shape && row->state == state && (state != URL_SKIPPED || row->reason == REASON_JUNK);
}

void shapes_count(struct txn *txn, uint64_t url, const struct url_row *old, const struct url_row *row)
{
    int queued = is_in(row, URL_QUEUED) - is_in(old, URL_QUEUED);
    int fetched = is_in(row, URL_FETCHED) - is_in(old, URL_FETCHED);
    int skipped = is_in(row, URL_SKIPPED) - is_in(old, URL_SKIPPED);
    struct shape shape;
    if (!(queued || fetched || skipped) || !shapes_of_url(txn, row->shape ? row : old, &shape))
        return;
    shape.row.queued += queued;
    shape.row.fetched += fetched;
    shape.row.skipped += skipped;
    shapes_save(txn, &shape);

    struct key key = key_of(shape.origin, shape.id);
    key_add(&key, url, 8);
    if (skipped > 0)
        TABLE_PUT(txn, TABLE_JUNK, key, NO_ROW);
    else if (skipped < 0)
        table_delete(txn, TABLE_JUNK, key);
}
