#include "report/shapes.h"

#include <stdlib.h>

#include "base/human.h"
#include "base/json.h"
#include "frontier/junk/junk.h"
#include "frontier/junk/label.h"
#include "store/origins.h"

enum { SHAPES_IN_ONE_TXN = 10000 };

static const char *const kinds[SHAPE_KIND_COUNT] = {[SHAPE_LISTED] = "links",
                                                    [SHAPE_CHAIN] = "chain",
                                                    [SHAPE_FILTERS] = "filters",
                                                    [SHAPE_EMBEDDED] = "embeds"};

static const char *const signs[SIGN_COUNT] = {
    [SIGN_NO_PAGE] = "is an error or a redirect",
    [SIGN_NOINDEX] = "says noindex, unlike the site's other pages",
    [SIGN_CANONICAL] = "names another page as canonical",
    [SIGN_SAME_AS_REFERRER] = "has the same words as the page that links to it",
    [SIGN_COPY] = "has the same words as another page",
    [SIGN_LITTLE_NEW] = "hardly differs from the pages before it",
    [SIGN_BEACON] = "has the same few bytes as the others",
};

static struct shapes_item item_of(struct arena *arena, struct txn *txn, const struct shape *shape)
{
    struct origin_entry origin;
    struct url_entry example = {0};
    origins_need(txn, shape->origin, &origin);
    urls_get(txn, shape->row.example, &example);
    return (struct shapes_item){shape->row, arena_copy(arena, origin.name), arena_copy(arena, shape->label),
                                arena_copy(arena, example.url.text)};
}

bool shapes_item_of_url(struct shapes_item *item, struct arena *arena, struct txn *txn,
                        const struct url_row *row)
{
    struct shape shape;
    if (!shapes_of_url(txn, row, &shape))
        return false;
    *item = item_of(arena, txn, &shape);
    return true;
}

struct leader {
    uint64_t size;
    uint32_t origin, id;
};

static int by_size(const void *first, const void *second)
{
    const struct leader *a = first, *b = second;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->origin != b->origin ? (a->origin > b->origin) - (a->origin < b->origin)
                                  : (a->id > b->id) - (a->id < b->id);
}

/* Whenever there are twice as many as are wanted, the smaller half goes. So memory does not grow with the
 * crawl. */
void shapes_list(struct shapes_list *list, struct txn *txn, enum shapes_order order, size_t most)
{
    *list = (struct shapes_list){0};
    struct leader *leaders = mem_resize(NULL, 2 * most, sizeof *leaders);
    size_t count = 0, scanned = 0;
    for (struct shape shape = {0}; shapes_next(txn, &shape);) {
        uint64_t size =
            shape.row.skipped + (order == SHAPES_BY_URLS ? shape.row.queued + shape.row.fetched : 0);
        list->total += size > 0;
        if (size)
            leaders[count++] = (struct leader){size, shape.origin, shape.id};
        if (count == 2 * most) {
            qsort(leaders, count, sizeof *leaders, by_size);
            count = most;
        }
        if (++scanned % SHAPES_IN_ONE_TXN == 0)
            store_renew(txn);
    }
    qsort(leaders, count, sizeof *leaders, by_size);
    list->items = arena_alloc(&list->arena, (MIN(count, most) + 1) * sizeof *list->items);
    for (size_t i = 0; i < MIN(count, most); i++) {
        struct shape shape = {.origin = leaders[i].origin, .id = leaders[i].id};
        if (shapes_get(txn, &shape))
            list->items[list->count++] = item_of(&list->arena, txn, &shape);
    }
    free(leaders);
}

void shapes_list_free(struct shapes_list *list)
{
    arena_free(&list->arena);
    *list = (struct shapes_list){0};
}

const char *shapes_verdict(const struct shape_row *row)
{
    if (junk_debt(row) >= JUNK_DOUBTFUL_DEBT)
        return junk_debt(row) >= JUNK_DEBT ? "junk" : "doubtful";
    if (junk_has_beacons(row))
        return "beacon";
    return junk_paid(row) ? "pays" : row->fetched ? "doubtful" : "untried";
}

void shapes_add_name(struct buf *out, const struct shapes_item *item)
{
    buf_add(out, item->origin);
    buf_add(out, item->label);
}

void shapes_add_evidence(struct buf *out, const struct shapes_item *item)
{
    const struct shape_row *row = &item->row;
    if (row->unpaid && item->example.len && signs[row->sign])
        buf_printf(out, "%s of %s fetched brought nothing new; for example, %.*s %s",
                   human_count(row->fetched - junk_paid(row)).text, human_count(row->fetched).text,
                   STR_ARG(item->example), signs[row->sign]);
}

void shapes_add_json(struct buf *out, const struct shapes_item *item)
{
    struct buf text = {0};
    json_open(out, NULL, '{');
    shapes_add_name(&text, item);
    json_add_text(out, "shape", buf_str(&text));
    json_add_text(out, "kind", str_of(kinds[item->row.kind]));
    json_add_int(out, "fetched", (int64_t)item->row.fetched);
    json_add_int(out, "queued", (int64_t)item->row.queued);
    json_add_int(out, "skipped", (int64_t)item->row.skipped);
    json_add_int(out, "new", (int64_t)junk_paid(&item->row));
    json_add_text(out, "verdict", str_of(shapes_verdict(&item->row)));
    text.len = 0;
    shapes_add_evidence(&text, item);
    json_add_text_or_null(out, "evidence", buf_str(&text));
    text.len = 0;
    label_add_pattern(&text, item->origin, item->label);
    json_add_text(out, "pattern", buf_str(&text));
    json_close(out, '}');
    buf_free(&text);
}
