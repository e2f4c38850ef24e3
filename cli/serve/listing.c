#include "cli/serve/listing.h"

#include <inttypes.h>

#include "base/json.h"

enum { MOST_ROWS = 100000, MOST_BYTES = 32 * MIB, MOST_BYTES_A_PAGE = 4 * MIB };

struct buf *listing_add(struct listing *listing)
{
    if (++listing->total > MOST_ROWS || listing->rows.len >= MOST_BYTES)
        return NULL;
    buf_add_char(&listing->rows, '\n');
    return &listing->rows;
}

void listing_finish(struct listing *listing, struct buf *out)
{
    buf_printf(out, "\n%s %" PRIu64, listing->name, listing->total);
    buf_add(out, buf_str(&listing->rows));
    buf_free(&listing->rows);
}

/* Leaves `*rest` at the first row of the list. */
static bool find_list(struct str *rest, struct str name, uint64_t *total)
{
    while (rest->len) {
        struct str line = str_cut(rest, '\n');
        if (!str_starts(line, STR("{")) && str_equal(str_cut(&line, ' '), name))
            return str_to_u64(line, total);
    }
    return false;
}

void listing_add_page(struct buf *out, struct str output, struct listing_page page)
{
    uint64_t total, kept = 0, shown = 0;
    json_add_raw(out, "result", str_cut(&output, '\n'));
    if (!find_list(&output, page.name, &total))
        return;
    out->len--; /* opens the object again */
    json_open(out, "rows", '[');
    for (; str_starts(output, STR("{")); kept++) {
        struct str row = str_cut(&output, '\n');
        if (kept >= page.from && shown < page.count && out->len < MOST_BYTES_A_PAGE) {
            json_add_raw(out, NULL, row);
            shown++;
        }
    }
    json_close(out, ']');
    json_add_int(out, "total", (int64_t)total);
    json_add_int(out, "kept", (int64_t)kept);
    json_add_bool(out, "more", MIN(page.from, kept) + shown < total);
    json_close(out, '}');
}
