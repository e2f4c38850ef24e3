#include "archive/warc.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "archive/warc_head.h"
#include "base/log.h"
#include "base/progress.h"
#include "base/utf8.h"
#include "export/output.h"

#define REVISIT_PROFILE "WARC-Profile: http://netpreserve.org/warc/1.1/revisit/"

enum record { RECORD_INFO, RECORD_RESPONSE, RECORD_REQUEST };

/* The salt is random, so no other export has this id, and yet a revisit can work out its original's. */
static void add_id(struct warc *warc, const char *field, enum record record, uint64_t number)
{
    uint64_t key[] = {warc->salt.high, warc->salt.low, record, number};
    struct hash128 id = hash_128(MAP_KEY(key), 0);
    buf_printf(&warc->header, "%s: <urn:uuid:%08x-%04x-4%03x-%04x-%012" PRIx64 ">\r\n", field,
               (uint32_t)(id.high >> 32), (uint16_t)(id.high >> 16), (unsigned)(id.high & 0xfff),
               (unsigned)(0x8000 | id.low >> 50), id.low & UINT64_C(0xffffffffffff));
}

static void begin_record(struct warc *warc, const char *type, enum record record, uint64_t number,
                         int64_t time)
{
    char date[CLOCK_TEXT_SIZE];
    warc->header.len = warc->block.len = 0;
    buf_printf(&warc->header, "WARC/1.1\r\nWARC-Type: %s\r\n", type);
    add_id(warc, "WARC-Record-ID", record, number);
    buf_printf(&warc->header, "WARC-Date: %s\r\n", clock_iso(date, time));
}

static void end_record(struct warc *warc, const char *content_type, struct str payload, struct sink out)
{
    struct str block = buf_str(&warc->block);
    buf_printf(&warc->header, "WARC-Block-Digest: %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n\r\n",
               digest_of(DIGEST_SHA1, block, payload).text, content_type, block.len + payload.len);
    struct str parts[] = {buf_str(&warc->header), block, payload, STR("\r\n\r\n")};
    if (warc->gzip) {
        warc->position += gzip_member(warc->gzip, parts, COUNT_OF(parts), out);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        sink_write(out, parts[i]);
        warc->position += parts[i].len;
    }
}

void warc_begin(struct warc *warc, struct export_job *job, bool compressed)
{
    *warc = (struct warc){.job = job, .gzip = compressed ? gzip_new() : NULL};
    if (getentropy(&warc->salt, sizeof warc->salt) != 0)
        log_fatal("cannot get random bytes for the ids of records: %s", strerror(errno));
    progress_begin("archiving", "responses", job->totals.responses);
}

static void add_text_field(struct buf *out, const char *name, const char *text)
{
    buf_printf(out, "%s: ", name);
    utf8_add_printable(out, str_of(text));
    buf_add(out, STR("\r\n"));
}

void warc_write_info(struct warc *warc, struct sink out, const char *name)
{
    const struct options *options = warc->job->conf->global;
    warc->position = 0;
    begin_record(warc, "warcinfo", RECORD_INFO, ++warc->files, clock_wall());
    if (name)
        add_text_field(&warc->header, "WARC-Filename", name);
    add_text_field(&warc->block, "software", "ringcrawl/" RINGCRAWL_VERSION);
    add_text_field(&warc->block, "format", "WARC File Format 1.1");
    add_text_field(&warc->block, "conformsTo",
                   "https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/");
    add_text_field(&warc->block, "robots", options->robots == ROBOTS_OBEY ? "obey" : "ignore");
    add_text_field(&warc->block, "http-header-user-agent", options->user_agent);
    end_record(warc, "application/warc-fields", STR(""), out);
}

/* Decides whether the page goes in, and whether as a revisit. A 304 goes with the page that it confirms. */
static bool choose(struct warc *warc, struct txn *txn, const struct page *page)
{
    struct page original;
    warc->is_revisit = false;
    if (page->row.body_of != page->id) {
        pages_need(txn, page->row.body_of, &original);
        warc->is_revisit = export_passes(warc->job, &original);
        warc->original_time = original.row.time;
        warc->original_url.len = 0;
        buf_add(&warc->original_url, export_url(warc->job, original.url));
    }
    return export_passes(warc->job, page) || (warc->is_revisit && page->row.status == 304);
}

bool warc_next(struct warc *warc)
{
    struct txn txn;
    for (struct page page = {.id = warc->page}; export_next_page(warc->job, &txn, &page);) {
        bool chosen = choose(warc, &txn, &page);
        if (chosen)
            body_load(&warc->job->body, &txn, page.id);
        store_end(&txn);
        warc->page = page.id;
        if (chosen)
            return true;
    }
    return false;
}

static void begin_capture(struct warc *warc, const char *type, enum record record, const struct page *page)
{
    char address[ADDRESS_TEXT_SIZE];
    struct str url = export_url(warc->job, page->url);
    begin_record(warc, type, record, page->id, page->row.time);
    buf_printf(&warc->header, "WARC-Target-URI: %.*s\r\n", STR_ARG(url));
    if (!address_equal(page->row.address, (struct address){0}))
        add_text_field(&warc->header, "WARC-IP-Address", address_format(page->row.address, address));
    if (warc_head_protocol(page->head))
        add_text_field(&warc->header, "WARC-Protocol", warc_head_protocol(page->head));
    add_id(warc, "WARC-Warcinfo-ID", RECORD_INFO, warc->files);
}

static void add_revisit_fields(struct warc *warc, const struct page *page)
{
    char date[CLOCK_TEXT_SIZE];
    buf_add(&warc->header, page->row.status == 304 ? STR(REVISIT_PROFILE "server-not-modified\r\n")
                                                   : STR(REVISIT_PROFILE "identical-payload-digest\r\n"));
    add_id(warc, "WARC-Refers-To", RECORD_RESPONSE, page->row.body_of);
    add_text_field(&warc->header, "WARC-Refers-To-Target-URI", buf_cstr(&warc->original_url));
    add_text_field(&warc->header, "WARC-Refers-To-Date", clock_iso(date, warc->original_time));
}

static void write_response(struct warc *warc, const struct body *body, struct sink out)
{
    static const char *const truncations[] = {
        [PAGE_CUT_LENGTH] = "length", [PAGE_CUT_TIME] = "time", [PAGE_CUT_DISCONNECT] = "disconnect"};
    const struct page *page = &body->page;
    struct str payload = page->row.status == 304 && !warc->is_revisit ? STR("") : body->raw;
    warc->payload_digest = digest_of(DIGEST_SHA1, payload, STR(""));
    begin_capture(warc, warc->is_revisit ? "revisit" : "response", RECORD_RESPONSE, page);
    if (warc->is_revisit)
        add_revisit_fields(warc, page);
    if (page->row.truncation && page->row.truncation < COUNT_OF(truncations))
        add_text_field(&warc->header, "WARC-Truncated", truncations[page->row.truncation]);
    add_text_field(&warc->header, "WARC-Payload-Digest", warc->payload_digest.text);
    warc_head_response(&warc->block, page->head, body->coding_head, payload);
    end_record(warc, "application/http; msgtype=response", warc->is_revisit ? STR("") : payload, out);
}

static void write_request(struct warc *warc, const struct page *page, struct sink out)
{
    begin_capture(warc, "request", RECORD_REQUEST, page);
    add_id(warc, "WARC-Concurrent-To", RECORD_RESPONSE, page->id);
    warc_head_request(&warc->block, page->request);
    end_record(warc, "application/http; msgtype=request", STR(""), out);
}

void warc_write_page(struct warc *warc, struct sink out)
{
    const struct body *body = &warc->job->body;
    warc->offset = warc->position;
    write_response(warc, body, out);
    warc->length = warc->position - warc->offset;
    if (body->page.request.len)
        write_request(warc, &body->page, out);
    warc->job->count++;
}

void warc_end(struct warc *warc)
{
    gzip_free(warc->gzip);
    buf_free(&warc->original_url);
    buf_free(&warc->header);
    buf_free(&warc->block);
}

/* Judged before compression, with room for the records' own fields and for bytes that deflate enlarges. */
static bool has_room(const struct warc *warc)
{
    const struct body *body = &warc->job->body;
    uint64_t size = 3 * body->page.url.len + body->page.request.len + body->page.head.len + 2 * KIB +
                    (warc->is_revisit ? 0 : body->raw.len);
    return !warc->job->split || warc->position + size + size / 64 <= warc->job->split;
}

/* Returns whether a page is left for the next file. */
static bool write_file(struct warc *warc, const char *path, bool has_page)
{
    struct output output;
    output_open(&output, path);
    if (output_is_terminal(&output))
        log_usage("a WARC file is not for a terminal; give --out FILE.warc.gz, or a pipe");
    warc_write_info(warc, output_sink(&output), output.name);
    for (bool first = true; has_page && (first || has_room(warc)); first = false) {
        warc_write_page(warc, output_sink(&output));
        has_page = warc_next(warc);
    }
    output_close(&output);
    return has_page;
}

static void write_parts(struct warc *warc, const char *path)
{
    unsigned number = 0;
    bool has_page = warc_next(warc);
    do {
        char *part = export_part_path(path, ".warc", number++);
        has_page = write_file(warc, part, has_page);
        free(part);
    } while (has_page);

    char *next = export_part_path(path, ".warc", number);
    progress_clear();
    if (access(next, F_OK) == 0)
        log_warn("%s and any parts after it are left from an earlier export", next);
    free(next);
}

void export_warc(struct export_job *job)
{
    struct warc warc;
    warc_begin(&warc, job, !str_ends(str_of(job->path), STR(".warc")));
    if (job->split)
        write_parts(&warc, job->path);
    else
        write_file(&warc, job->path, warc_next(&warc));
    warc_end(&warc);
}
