/* site_pages - the generated pages. They form a tree, so that a page which is not parsed loses all below it.
 */
#include <inttypes.h>

#include "base/hash.h"
#include "base/map.h"
#include "tests/support/site_private.h"

enum { CHILDREN = 4 };

static int host_of(const struct site *site, int page)
{
    return 1 + page % site->plan.hosts;
}

const char *site_page_url(const struct site *site, int page)
{
    return site_url(site, page ? scratch_printf("{%d}/page/%d", host_of(site, page), page) : "/");
}

int site_page_of(const struct site *site, const struct visit *visit)
{
    struct str path = str_of(visit->path), prefix = STR("/page/");
    uint64_t page = 0;
    bool named = str_equal(path, STR("/")) ||
                 (str_starts(path, prefix) && str_to_u64(str_skip(path, prefix.len), &page) && page > 0);
    return named && page < (uint64_t)site->plan.pages && host_of(site, (int)page) == visit->host ? (int)page
                                                                                                 : -1;
}

void site_page_write(const struct site *site, int page, struct buf *out)
{
    buf_printf(out, "<!doctype html>\n<title>Page %d</title>\n<a href=\"%s\">home</a>\n", page,
               site_url(site, "/"));
    /* The filling compresses badly, and comes first so that a page which is cut short loses its links. */
    while (out->len < site->plan.page_size)
        buf_printf(out, "<p>%016" PRIx64 "\n", hash_64(MAP_KEY(page), out->len));
    for (int child = page * CHILDREN + 1; child <= (page + 1) * CHILDREN && child < site->plan.pages; child++)
        buf_printf(out, "<a href=\"%s\">page %d</a>\n", site_page_url(site, child), child);
}

struct str site_page_body(const struct site *site, int page)
{
    struct buf body = {0};
    site_page_write(site, page, &body);
    return scratch_take(&body);
}
