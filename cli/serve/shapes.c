/* shapes - the report on the commonest shapes of URL, as `ringcrawl shapes` gives it. */
#include "report/shapes.h"

#include "base/json.h"
#include "cli/serve/reply.h"

enum { MOST_SHAPES = 100 };

static bool scan(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct shapes_list list;
    struct txn txn;
    store_read(crawl->store, &txn);
    shapes_list(&list, &txn, SHAPES_BY_URLS, MOST_SHAPES);
    store_end(&txn);
    json_open(out, NULL, '{');
    json_add_int(out, "total", (int64_t)list.total);
    json_open(out, "rows", '[');
    for (size_t i = 0; i < list.count; i++)
        shapes_add_json(out, &list.items[i]);
    json_close(out, ']');
    json_close(out, '}');
    shapes_list_free(&list);
    return true;
}

void shapes_answer(struct call *call)
{
    reply_by_report(call, &call->server->shapes, scan);
}
