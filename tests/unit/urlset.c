/* Sitemaps at the limits of their format, from a store that is filled directly. */
#include <expat.h>
#include <sys/stat.h>

#include "export/export.h"
#include "tests/support/test.h"

static void add_pages(struct store *store, int count, int digits)
{
    struct txn txn;
    struct buf text = {0};
    store_write(store, &txn);
    for (int i = 1; i <= count; i++) {
        struct url_entry entry = {
            .row = {.page = i, .status = 200, .state = URL_FETCHED, .follow = FOLLOW_ALL}};
        text.len = 0;
        buf_printf(&text, "http://a.test/%0*d", digits, i);
        url_split(buf_str(&text), &entry.url);
        urls_add(&txn, &entry);
        pages_put(&txn, &(struct page){.id = i,
                                       .row = {.body_of = i, .status = 200, .digest = hash_128(STR(""), 0)},
                                       .url = buf_str(&text),
                                       .head = DOCUMENT_HTML_HEAD});
    }
    store_end(&txn);
    buf_free(&text);
}

static void count_location(void *count, const char *name, const char **attributes)
{
    (void)attributes;
    *(int *)count += strcmp(name, "loc") == 0;
}

static int count_locations(const char *name)
{
    struct str xml = scratch_read(scratch_path(name));
    int count = 0;
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetUserData(parser, &count);
    XML_SetStartElementHandler(parser, count_location);
    ck_assert_int_eq(XML_Parse(parser, xml.ptr, (int)xml.len, true), XML_STATUS_OK);
    XML_ParserFree(parser);
    ck_assert_uint_le(xml.len, 50 * 1000 * 1000);
    return count;
}

static const struct {
    int count, digits;
    bool has_index;
} sizes[] = {{0, 1, false}, {50000, 1, false}, {50001, 1, true}, {25000, 2000, true}};

TEST_ROWS(takes_an_index_past_a_limit, COUNT_OF(sizes))
{
    struct error error;
    ck_assert_int_eq(mkdir(scratch_path("crawl"), 0700), 0);
    struct export_job job = {.directory = scratch_path("crawl"),
                             .store = store_open(scratch_path("crawl"), STORE_CREATE, &error),
                             .path = scratch_path("map.xml"),
                             .base = STR("https://a.test/maps")};
    ck_assert_ptr_nonnull(job.store);
    add_pages(job.store, sizes[_i].count, sizes[_i].digits);
    export_begin(&job);
    export_sitemap(&job);
    export_end(&job);
    store_close(job.store);

    ck_assert_int_eq(count_locations("map.xml"), sizes[_i].has_index ? 2 : sizes[_i].count);
    if (sizes[_i].has_index) {
        ASSERT_CONTAINS(scratch_read(job.path), "<sitemap><loc>https://a.test/maps/map-00002.xml</loc>");
        ck_assert_int_eq(count_locations("map-00001.xml") + count_locations("map-00002.xml"),
                         sizes[_i].count);
    }
}
