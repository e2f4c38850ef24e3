/* The parts of common/export that need no crawl. */
#include "export/export.h"

#include <stdio.h>
#include <stdlib.h>

#include "archive/digest.h"
#include "archive/surt.h"
#include "archive/warc_head.h"
#include "base/hash.h"
#include "base/set.h"
#include "export/sorter.h"
#include "tests/support/test.h"

static const struct {
    const char *match, *statuses, *types;
    int status;
    const char *media;
    bool passes;
} filterings[] = {
    {NULL, NULL, NULL, 0, "", true},
    {"/docs/", NULL, NULL, 200, "", true},
    {"^/docs/", NULL, NULL, 200, "", false},
    {NULL, "200", NULL, 200, "", true},
    {NULL, "200", NULL, 0, "", false},
    {NULL, "301, 4XX", NULL, 499, "", true},
    {NULL, "301,4xx", NULL, 500, "", false},
    {NULL, "500-504", NULL, 504, "", true},
    {NULL, "500-504", NULL, 505, "", false},
    {NULL, NULL, "text/html", 200, "Text/HTML", true},
    {NULL, NULL, "text/css, image/*", 200, "image/png", true},
    {NULL, NULL, "image/*", 200, "text/png", false},
    {NULL, NULL, "*/*", 200, "", false},
    {"docs", "2xx", "text/html", 404, "text/html", false},
};

TEST_ROWS(filter_chooses, COUNT_OF(filterings))
{
    struct filter filter;
    struct error error;
    ck_assert(
        filter_init(&filter, filterings[_i].match, filterings[_i].statuses, filterings[_i].types, &error));
    ck_assert_int_eq(filter_passes(&filter, STR("http://a.test/docs/"), filterings[_i].status,
                                   str_of(filterings[_i].media)),
                     filterings[_i].passes);
    filter_free(&filter);
}

static const char *const bad_filters[][4] = {
    {"(", NULL, NULL, "--match"},     {NULL, "", NULL, "--status"},    {NULL, "20", NULL, "--status"},
    {NULL, "1000", NULL, "--status"}, {NULL, "0xx", NULL, "--status"}, {NULL, "404-400", NULL, "--status"},
    {NULL, "200,ok", NULL, "\"ok\""}, {NULL, NULL, "html", "--type"},  {NULL, NULL, "", "--type"},
};

TEST_ROWS(filter_names_the_bad_value, COUNT_OF(bad_filters))
{
    const char *const *row = bad_filters[_i];
    struct filter filter;
    struct error error;
    ck_assert(!filter_init(&filter, row[0], row[1], row[2], &error));
    ASSERT_CONTAINS(str_of(error.text), row[3]);
    filter_free(&filter);
}

TEST(digests_are_the_standard_ones)
{
    ASSERT_STR(scratch_copy(str_of(digest_of(DIGEST_SHA1, STR(""), STR("")).text)),
               "sha1:3I42H3S6NNFQ2MSVX7XZKYAYSCX5QBYJ");
    ASSERT_STR(scratch_copy(str_of(digest_of(DIGEST_SHA256, STR("a"), STR("bc")).text)),
               "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

static const char *const response_heads[][3] = {
    {"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: b\r\n\r\n", "hi",
     "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nA: b\r\n\r\n"},
    {"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n", "hi",
     "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n"},
    {"HTTP/2 404 \r\nserver: x\r\n\r\n", "", "HTTP/1.1 404 \r\nserver: x\r\nContent-Length: 0\r\n\r\n"},
    {"HTTP/1.0 200 All well\nA: b\n c\n\n", "hi",
     "HTTP/1.0 200 All well\r\nA: b  c\r\nContent-Length: 2\r\n\r\n"},
    {"HTTP/1.1 200\r\nContent-Length: 9\r\n\r\n", "hi",
     "HTTP/1.1 200 \r\nX-Crawler-Content-Length: 9\r\nContent-Length: 2\r\n\r\n"},
    {"HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Length: 2\r\n\r\n", "hi",
     "HTTP/1.1 200 OK\r\nContent-Length: 2\r\nX-Crawler-Content-Length: 2\r\n\r\n"},
    {"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", "\x1f\x8b\x08.",
     "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 4\r\n\r\n"},
    {"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n", "hi",
     "HTTP/1.1 200 OK\r\nX-Crawler-Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\n"},
    {"HTTP/1.1 304 Same\r\nContent-Encoding: gzip\r\n\r\n", "",
     "HTTP/1.1 304 Same\r\nContent-Encoding: gzip\r\n\r\n"},
    {"HTTP/1.1 204 None\r\nSET-COOKIE: a=b;\r\n c\r\nnonsense\r\n\r\n", "", "HTTP/1.1 204 None\r\n\r\n"},
};

TEST_ROWS(response_head_agrees_with_its_body, COUNT_OF(response_heads))
{
    struct buf out = {0};
    struct str head = str_of(response_heads[_i][0]);
    warc_head_response(&out, head, head, str_of(response_heads[_i][1]));
    ASSERT_STR(scratch_take(&out), response_heads[_i][2]);
}

TEST(request_head_is_http_1_without_secrets)
{
    struct buf out = {0};
    warc_head_request(&out,
                      STR("GET /a?b HTTP/2\r\nhost: a.test\r\ncookie: a=b\r\nAuthorization: c\r\n\r\n"));
    ASSERT_STR(scratch_take(&out), "GET /a?b HTTP/1.1\r\nhost: a.test\r\n\r\n");
    ck_assert_str_eq(warc_head_protocol(STR("HTTP/2 200 \r\n")), "h2");
    ck_assert_ptr_null(warc_head_protocol(STR("HTTP/1.1 200 \r\n")));
}

#define SESSION "0123456789abcdefABCDEF0123456789"

/* A URL, its key for wabac, and its key for pywb if that differs. */
static const char *const surts[][3] = {
    {"https://www.example.com/", "com,example)/"},
    {"http://www2.a.example.com:8080/A/b?Z=1&a&b=2", "com,example,a:8080)/a/b?a&b=2&z=1"},
    {"http://wwwx.test/a?", "test,wwwx)/a"},
    {"http://127.0.0.1/?b&&a", "1,0,0,127)/?&a&b"},
    {"http://a.test/caf%C3%A9%20%23", "test,a)/caf%c3%a9%20%23"},
    {"http://[::1]:81/", "[::1]:81)/", "::1:81)/"},
    {"http://a.test./docs/", ",test,a)/docs/", "test,a)/docs"},
    {"http://a.test/?q=a%2Cb", "test,a)/?q=a%2cb", "test,a)/?q=a,b"},
    {"http://a.test/A_%28b%29", "test,a)/a_%28b%29", "test,a)/a_(b)"},
    {"http://a.test//x//y//?a//b", "test,a)//x//y//?a//b", "test,a)/x/y?a//b"},
    {"http://a.test/a/b%2F..%2F%2541%", "test,a)/a/b%2f..%2f%2541%", "test,a)/a/a%25"},
    {"http://a.test/?a-b=1&a=2%260", "test,a)/?a-b=1&a=2%260", "test,a)/?0&a=2&a-b=1"},
    {"http://a.test/?sid=" SESSION "&z", "test,a)/?sid=0123456789abcdefabcdef0123456789&z", "test,a)/?z"},
    {"http://a.test/?z&CFID=1&CFTOKEN=2", "test,a)/?cfid=1&cftoken=2&z", "test,a)/?&z"},
    {"http://a.test/(S(0123456789abcdefghijklmn))/a.aspx", "test,a)/(s(0123456789abcdefghijklmn))/a.aspx",
     "test,a)/a.aspx"},
};

TEST_ROWS(index_keys_are_surts, COUNT_OF(surts))
{
    struct buf wabac = {0}, pywb = {0};
    struct url url;
    ck_assert(url_split(str_of(surts[_i][0]), &url));
    surt_add_for_wabac(&wabac, &url);
    surt_add_for_pywb(&pywb, &url);
    ASSERT_STR(scratch_take(&wabac), surts[_i][1]);
    ASSERT_STR(scratch_take(&pywb), surts[_i][surts[_i][2] ? 2 : 1]);
}

static const size_t line_counts[] = {0, 1, 100, 5 * SORTER_RUN / 1000};

TEST_ROWS(sorter_merges_its_runs, COUNT_OF(line_counts))
{
    struct sorter sorter = {0};
    uint64_t sum = 0;
    for (size_t i = 0; i < line_counts[_i]; i++) {
        char text[1024];
        snprintf(text, sizeof text, "%-999u\n", (unsigned)(hash_64(MAP_KEY(i), 0) % 10000));
        sorter_add(&sorter, str_of(text));
        sum += hash_64(str_of(text), 0);
    }
    size_t disorders = 0;
    for (struct str line, before = {0}; sorter_next(&sorter, &line); before = line) {
        disorders += str_compare(before, line) > 0;
        sum -= hash_64(line, 0);
    }
    ck_assert_uint_eq(disorders, 0);
    ck_assert_uint_eq(sum, 0);
    sorter_free(&sorter);
}

TEST(set_keeps_its_hashes_when_it_moves_to_disk)
{
    enum { COUNT = SPILL_MEMORY / sizeof(uint64_t) / 2 };
    struct set set = {0};
    size_t added = 0, found = 0;
    for (uint64_t i = 0; i < 2 * COUNT; i++)
        added += set_add(&set, hash_64(STR(""), i % COUNT));
    for (uint64_t i = 0; i < 2 * COUNT; i++)
        found += set_has(&set, hash_64(STR(""), i));
    ck_assert_uint_eq(added, COUNT);
    ck_assert_uint_eq(found, COUNT);
    set_free(&set);
}

static const char *const part_paths[][2] = {{"site.warc.gz", "site-00002.warc.gz"},
                                            {"a.warc/site", "a.warc/site-00002"},
                                            {"/a/b.warc", "/a/b-00002.warc"}};

TEST_ROWS(parts_are_numbered_before_the_extension, COUNT_OF(part_paths))
{
    char *path = export_part_path(part_paths[_i][0], ".warc", 2);
    ck_assert_str_eq(path, part_paths[_i][1]);
    free(path);
}
