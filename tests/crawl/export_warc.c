/* WARC and WACZ files, read back by a strict reader that is part of this file. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zip.h>

#include "archive/digest.h"
#include "base/hash.h"
#include "base/map.h"
#include "tests/support/crawl.h"
#include "web/http/headers.h"

enum { MOST_RECORDS = 256 };

struct record {
    struct str header, head, payload;
};

struct archive {
    struct record records[MOST_RECORDS];
    size_t count;
};

static struct str field(const struct record *record, const char *name)
{
    return headers_get(record->header, str_of(name));
}

static bool has(const struct record *record, const char *name, const char *value)
{
    return str_equal(field(record, name), str_of(value));
}

static uint64_t number(struct str text)
{
    uint64_t value;
    ck_assert_msg(str_to_u64(text, &value), "\"%.*s\" is no number", STR_ARG(text));
    return value;
}

static struct str cut_head(struct str *rest)
{
    size_t end = str_find(*rest, STR("\r\n\r\n"));
    struct str head = str_head(*rest, end == STR_NONE ? end : end + 4);
    *rest = str_skip(*rest, head.len);
    return head;
}

static void assert_digest(struct str actual, enum digest_kind kind, struct str bytes)
{
    struct digest_text digest = digest_of(kind, bytes, STR(""));
    ASSERT_STR(actual, digest.text);
}

static struct record cut_record(struct str *rest)
{
    struct record record = {.header = cut_head(rest)};
    ASSERT_STR(str_head(record.header, 10), "WARC/1.1\r\n");
    record.payload = str_head(*rest, number(field(&record, "Content-Length")));
    ASSERT_STR(str_head(str_skip(*rest, record.payload.len), 4), "\r\n\r\n");
    *rest = str_skip(*rest, record.payload.len + 4);
    assert_digest(field(&record, "WARC-Block-Digest"), DIGEST_SHA1, record.payload);
    record.head = cut_head(&record.payload);
    if (has(&record, "WARC-Type", "response")) {
        assert_digest(field(&record, "WARC-Payload-Digest"), DIGEST_SHA1, record.payload);
        if (headers_status(record.head) != 304)
            ck_assert_uint_eq(number(headers_get(record.head, STR("Content-Length"))), record.payload.len);
        ck_assert_ptr_null(headers_get(record.head, STR("Transfer-Encoding")).ptr);
    }
    return record;
}

/* Ids are unique, and every one that a record names is in the archive. */
static void assert_ids(const struct archive *archive)
{
    static const char *const pointers[] = {"WARC-Concurrent-To", "WARC-Refers-To", "WARC-Warcinfo-ID"};
    struct map ids = {0};
    for (const struct record *record = archive->records; record < archive->records + archive->count;
         record++) {
        map_put(&ids, field(record, "WARC-Record-ID"), &ids);
        for (size_t i = 0; i < COUNT_OF(pointers); i++)
            ck_assert(!field(record, pointers[i]).ptr || map_get(&ids, field(record, pointers[i])));
    }
    ck_assert_uint_eq(ids.count, archive->count);
    map_free(&ids);
}

static struct archive *read_archive(struct str bytes)
{
    struct archive *archive = scratch_alloc(sizeof *archive);
    while (bytes.len) {
        ck_assert_uint_lt(archive->count, MOST_RECORDS);
        archive->records[archive->count++] = cut_record(&bytes);
    }
    ASSERT_STR(field(&archive->records[0], "WARC-Type"), "warcinfo");
    assert_ids(archive);
    return archive;
}

static struct str gunzip(struct str bytes)
{
    return run_expect(run_start((struct run_plan){.argv = ARGS("gzip", "-dc"), .input = bytes}), 0)->out;
}

#define WARC_TEXT(crawl, ...) gunzip(COMMAND(crawl, EXIT_DONE, "export", "--format=warc", __VA_ARGS__)->out)

static size_t count_type(const struct archive *archive, const char *type)
{
    size_t count = 0;
    for (size_t i = 0; i < archive->count; i++)
        count += has(&archive->records[i], "WARC-Type", type);
    return count;
}

/* The last one. */
static const struct record *find(const struct archive *archive, const char *type, const char *url)
{
    for (size_t i = archive->count; i-- > 0;)
        if (has(&archive->records[i], "WARC-Type", type) && has(&archive->records[i], "WARC-Target-URI", url))
            return &archive->records[i];
    ck_abort_msg("no %s record for %s", type, url);
    return NULL;
}

TEST(heads_agree_with_bodies)
{
    struct site *site = SITE(
        {"/", .body = "<a href=chunked><a href=packed><a href=bare><a href=long><a href=old>"},
        {"/chunked",
         .raw = STR("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")},
        {"/packed", .body = "squeezed", .gzip = true},
        {"/bare", .raw = STR("HTTP/1.0 200 OK\nA: b\n\nplain")},
        {"/long", .body = scratch_printf("%09000d", 1)}, {"/old", .location = "/"});
    struct archive *archive =
        read_archive(WARC_TEXT(CRAWL("--max-page-size=1k", site_url(site, "/")), "--out=-"));
    ck_assert_uint_eq(count_type(archive, "request"), count_type(archive, "response"));

    const struct record *packed = find(archive, "response", site_url(site, "/packed"));
    ASSERT_CONTAINS(packed->head, "Content-Encoding: gzip\r\n");
    ASSERT_STR(gunzip(packed->payload), "squeezed");
    ASSERT_STR(field(packed, "WARC-IP-Address"), "127.0.0.1");
    ASSERT_STR(find(archive, "response", site_url(site, "/chunked"))->payload, "abc");
    ASSERT_STR(find(archive, "response", site_url(site, "/bare"))->payload, "plain");
    ASSERT_STR(field(find(archive, "response", site_url(site, "/long")), "WARC-Truncated"), "length");
    ASSERT_CONTAINS(find(archive, "response", site_url(site, "/old"))->head, "HTTP/1.1 302 ");
    ASSERT_CONTAINS(find(archive, "request", site_url(site, "/old"))->head, "GET /old HTTP/1.1\r\n");
}

TEST(holds_each_hop_to_robots_txt)
{
    struct site *site =
        SITE({"/", .body = "hi"}, {"/robots.txt", .location = "/rules"}, {"/rules", .body = "# none"});
    struct archive *archive = read_archive(WARC_TEXT(CRAWL(site_url(site, "/")), "--out=-"));
    ASSERT_CONTAINS(find(archive, "response", site_url(site, "/robots.txt"))->head, " 302 ");
    ASSERT_STR(find(archive, "response", site_url(site, "/rules"))->payload, "# none");
}

TEST(leaves_secrets_out)
{
    struct site *site =
        SITE({"/", .headers = "Set-Cookie: id=crumb\r\n", .body = "<a href=next>"}, {"/next", .body = "hi"});
    struct test_crawl *crawl =
        CRAWL("--user=me", "--password=sesame", "--header=X-Key: hidden", site_url(site, "/"));
    ASSERT_CONTAINS(site_visit(site, "/next", 0)->head, "crumb");
    ASSERT_CONTAINS(site_visit(site, "/next", 0)->head, "hidden");
    struct str text = WARC_TEXT(crawl, "--out=-");
    ASSERT_CONTAINS(text, "GET /next ");
    for (const char *const *secret = ARGS("crumb", "sesame", "bWU6c2VzYW1l", "hidden"); *secret; secret++)
        ASSERT_LACKS(text, *secret);
}

TEST(later_passes_are_revisits_or_new_versions)
{
    const char *front = "<a href=tagged><a href=news><a href=moved>";
    struct site *site =
        SITE({"/", .body = front}, {"/tagged", .headers = "ETag: \"1\"\r\n", .body = "tag", .times = 1},
             {"/tagged", .status = 304}, {"/news", .body = "first", .times = 1}, {"/news", .body = "second"},
             {"/moved", .body = "same", .gzip = true, .times = 1},
             {"/moved", .type = "text/plain", .body = "same"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    struct str text = WARC_TEXT(crawl, "--out=-");
    struct archive *archive = read_archive(text);
    ASSERT_CONTAINS(text, "\r\n\r\nfirst\r\n");
    ASSERT_STR(find(archive, "response", site_url(site, "/news"))->payload, "second");

    const char *const revisits[][2] = {{"/", "identical-payload-digest"}, {"/tagged", "server-not-modified"}};
    for (size_t i = 0; i < COUNT_OF(revisits); i++) {
        const char *url = site_url(site, revisits[i][0]);
        const struct record *revisit = find(archive, "revisit", url),
                            *original = find(archive, "response", url);
        ASSERT_CONTAINS(field(revisit, "WARC-Profile"), revisits[i][1]);
        ASSERT_STR(revisit->payload, "");
        ASSERT_STR(field(revisit, "WARC-Truncated"), i == 0 ? "length" : "");
        ck_assert(str_equal(field(revisit, "WARC-Refers-To"), field(original, "WARC-Record-ID")));
        ck_assert(str_equal(field(revisit, "WARC-Refers-To-Date"), field(original, "WARC-Date")));
        ck_assert(str_equal(field(revisit, "WARC-Payload-Digest"), field(original, "WARC-Payload-Digest")));
    }

    archive = read_archive(WARC_TEXT(crawl, "--type=text/plain"));
    const struct record *whole = find(archive, "response", site_url(site, "/moved"));
    ASSERT_CONTAINS(whole->head, "\nContent-Encoding: gzip\r\n");
    ASSERT_STR(gunzip(whole->payload), "same");
    archive = read_archive(WARC_TEXT(crawl, "--status=304"));
    ASSERT_STR(find(archive, "response", site_url(site, "/tagged"))->payload, "");
}

TEST(exports_join_into_one_archive)
{
    const char *url = site_url(SITE({"/", .body = "hi"}), "/");
    COMMAND(CRAWL(url), EXIT_DONE, "export", "--out=a.warc");
    COMMAND(CRAWL(url), EXIT_DONE, "export", "--out=b.warc");
    ck_assert_uint_eq(count_type(read_archive(RUN(0, "cat", "a.warc", "b.warc")->out), "warcinfo"), 2);
}

TEST(splits_by_size)
{
    struct site *site = site_start((struct site_plan){.pages = 30, .page_size = 4 * KIB});
    COMMAND(CRAWL(site_url(site, "/")), EXIT_DONE, "export", "--out=site.warc", "--split=32k",
            "--status=200");
    size_t responses = 0;
    int parts = 0;
    for (const char *name; access(scratch_path(name = scratch_printf("site-%05d.warc", parts)), F_OK) == 0;
         parts++) {
        struct str bytes = scratch_read(scratch_path(name));
        struct archive *archive = read_archive(bytes);
        ck_assert_uint_le(bytes.len, 32 * KIB);
        ASSERT_STR(field(&archive->records[0], "WARC-Filename"), name);
        responses += count_type(archive, "response");
    }
    ck_assert_int_gt(parts, 3);
    ck_assert_uint_eq(responses, 30);
}

TEST(a_body_larger_than_memory_buffers_comes_out_whole)
{
    enum { WORDS = 3 * MIB };
    uint64_t *words = scratch_alloc(WORDS * sizeof *words);
    for (uint64_t i = 0; i < WORDS; i++)
        words[i] = hash_64(STR(""), i);
    struct str noise = {(const char *)words, WORDS * sizeof *words};
    const char *url = site_url(SITE({"/noise", .type = "video/mp4", .bytes = noise}), "/noise");
    ck_assert(
        str_equal(find(read_archive(WARC_TEXT(CRAWL(url), "--out=-")), "response", url)->payload, noise));
}

static struct str unzip(zip_t *zip, struct str path)
{
    zip_stat_t member;
    ck_assert_int_eq(zip_stat(zip, scratch_copy(path).ptr, 0, &member), 0);
    ck_assert_int_eq(member.comp_method, ZIP_CM_STORE);
    char *bytes = scratch_alloc(member.size + 1);
    zip_file_t *file = zip_fopen_index(zip, member.index, 0);
    ck_assert_int_eq(zip_fread(file, bytes, member.size + 1), member.size);
    ck_assert_int_eq(zip_fclose(file), 0);
    return (struct str){bytes, member.size};
}

static json_t *first_row(struct str lines)
{
    return json_array_get(crawl_parse_rows(lines), 0);
}

static void assert_manifest(zip_t *zip)
{
    struct str manifest = unzip(zip, STR("datapackage.json"));
    assert_digest(field_text(first_row(unzip(zip, STR("datapackage-digest.json"))), "hash"), DIGEST_SHA256,
                  manifest);
    json_t *resources = json_object_get(first_row(manifest), "resources");
    ck_assert_int_eq(json_array_size(resources) + 2, zip_get_num_entries(zip, 0));
    for (size_t i = 0; i < json_array_size(resources); i++) {
        json_t *resource = json_array_get(resources, i);
        struct str bytes = unzip(zip, field_text(resource, "path"));
        assert_digest(field_text(resource, "hash"), DIGEST_SHA256, bytes);
        ck_assert_int_eq(field_int(resource, "bytes"), bytes.len);
    }
}

/* Returns how many lines it has. */
static size_t assert_index(struct str index, struct str warc)
{
    size_t count = 0;
    for (struct str line, before = {0}; index.len; before = line, count++) {
        line = str_cut(&index, '\n');
        ck_assert_int_lt(str_compare(before, line), 0);
        json_t *row =
            first_row(str_of(scratch_printf("%.*s\n", STR_ARG(str_skip(line, str_find(line, STR(" {")))))));
        struct str text = gunzip(
            str_head(str_skip(warc, number(field_text(row, "offset"))), number(field_text(row, "length"))));
        struct record record = cut_record(&text);
        ASSERT_STR(text, "");
        ck_assert(str_equal(field(&record, "WARC-Target-URI"), field_text(row, "url")));
        ck_assert(str_equal(field(&record, "WARC-Payload-Digest"), field_text(row, "digest")));
    }
    return count;
}

TEST(wacz_has_a_true_index_page_list_and_manifest)
{
    struct site *site =
        SITE({"/", .body = "<title>A \"front\"</title><a href=z><a href=lost><img src=a.png>"},
             {"/z", .body = "last"}, {"/a.png", .body = "PNG"});
    COMMAND(CRAWL(site_url(site, "/")), EXIT_DONE, "export", "--out=site.wacz");
    zip_t *zip = zip_open(scratch_path("site.wacz"), ZIP_RDONLY, NULL);
    ck_assert_ptr_nonnull(zip);
    assert_manifest(zip);
    struct str warc = unzip(zip, STR("archive/data.warc.gz"));
    ck_assert_uint_eq(assert_index(gunzip(unzip(zip, STR("indexes/index.cdx.gz"))), warc),
                      count_type(read_archive(gunzip(warc)), "response"));
    json_t *pages = crawl_parse_rows(unzip(zip, STR("pages/pages.jsonl")));
    ck_assert_uint_eq(json_array_size(pages), 1 + 2);
    ASSERT_STR(field_text(rows_find(pages, "url", site_url(site, "/")), "title"), "A \"front\"");
    zip_discard(zip);
}

TEST(wacz_lists_no_page_that_was_only_checked)
{
    struct site *site = SITE({"/in/", .body = "<a href=/out>Ours</a>"}, {"/out", .body = "Theirs"});
    COMMAND(CRAWL("--check-links", site_url(site, "/in/")), EXIT_DONE, "export", "--out=site.wacz");
    zip_t *zip = zip_open(scratch_path("site.wacz"), ZIP_RDONLY, NULL);
    struct str pages = unzip(zip, STR("pages/pages.jsonl"));
    ASSERT_CONTAINS(pages, "Ours");
    ASSERT_LACKS(pages, "Theirs");
    zip_discard(zip);
}

TEST(wacz_lists_each_text_once_and_has_the_keys_of_both_readers)
{
    struct site *site = SITE({"/", .body = "<a href=docs/></a><input type=hidden value=1>Front", .times = 1},
                             {"/", .body = "<a href=docs/></a><input type=hidden value=2>Front"},
                             {"/docs/", .body = "First", .times = 1}, {"/docs/", .body = "Second"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    COMMAND(crawl, EXIT_DONE, "export", "--out=site.wacz", "--title=The \"harbour\"",
            "--description=Two\nlines", "--operator=Ann <ann@a.test>");
    zip_t *zip = zip_open(scratch_path("site.wacz"), ZIP_RDONLY, NULL);
    json_t *pages = crawl_parse_rows(unzip(zip, STR("pages/pages.jsonl")));
    ck_assert_uint_eq(rows_count(pages, "text", "Front\n"), 1);
    ck_assert_uint_eq(rows_count(pages, "url", site_url(site, "/docs/")), 2);

    struct str index = gunzip(unzip(zip, STR("indexes/index.cdx.gz")));
    ASSERT_CONTAINS(index, ")/docs/ 2");
    ASSERT_CONTAINS(index, ")/docs 2");
    json_t *manifest = first_row(unzip(zip, STR("datapackage.json")));
    ASSERT_STR(field_text(manifest, "title"), "The \"harbour\"");
    ASSERT_STR(field_text(manifest, "description"), "Two\nlines");
    ASSERT_CONTAINS(gunzip(unzip(zip, STR("archive/data.warc.gz"))),
                    "title: The \"harbour\"\r\ndescription: Two lines\r\noperator: Ann <ann@a.test>\r\n");
    zip_discard(zip);
}

TEST(is_not_written_to_a_terminal)
{
    struct test_crawl *crawl = CRAWL(site_url(SITE({"/", .body = "hi"}), "/"));
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && unlockpt(terminal) == 0);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_USAGE, "export", "--format=warc", "--out", ptsname(terminal))->err,
                    "not for a terminal");
    close(terminal);
}
