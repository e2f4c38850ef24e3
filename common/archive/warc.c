#include "archive/warc.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>

#include "archive/warc_head.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "base/utf8.h"

#define REVISIT_PROFILE "WARC-Profile: http://netpreserve.org/warc/1.1/revisit/"

enum record { RECORD_INFO, RECORD_RESPONSE, RECORD_REQUEST };

/* A record's id is a hash of its kind, its number and a random salt. So ids differ between exports, and a
 * revisit can compute the id of its original without a table. */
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

void warc_begin(struct warc *warc, bool compressed)
{
    *warc = (struct warc){.gzip = compressed ? gzip_new() : NULL};
    if (getentropy(&warc->salt, sizeof warc->salt) != 0)
        log_fatal("cannot get random bytes for the ids of records: %s", strerror(errno));
}

/* Adds nothing if `text` is NULL. */
static void add_text_field(struct buf *out, const char *name, const char *text)
{
    if (!text)
        return;
    buf_printf(out, "%s: ", name);
    for (struct str rest = str_of(text); rest.len;) {
        utf8_add_printable(out, str_cut(&rest, '\n'));
        buf_add(out, rest.len ? STR(" ") : STR(""));
    }
    buf_add(out, STR("\r\n"));
}

void warc_write_info(struct warc *warc, const struct options *options, const struct warc_about *about,
                     const char *name, struct sink out)
{
    warc->position = 0;
    begin_record(warc, "warcinfo", RECORD_INFO, ++warc->files, clock_wall());
    add_text_field(&warc->header, "WARC-Filename", name);
    add_text_field(&warc->block, "software", "ringcrawl/" RINGCRAWL_VERSION);
    add_text_field(&warc->block, "format", "WARC File Format 1.1");
    add_text_field(&warc->block, "conformsTo",
                   "https://iipc.github.io/warc-specifications/specifications/warc-format/warc-1.1/");
    add_text_field(&warc->block, "title", about->title);
    add_text_field(&warc->block, "description", about->description);
    add_text_field(&warc->block, "operator", about->operator);
    add_text_field(&warc->block, "robots", options->robots == ROBOTS_OBEY ? "obey" : "ignore");
    add_text_field(&warc->block, "http-header-user-agent", options->user_agent);
    end_record(warc, "application/warc-fields", STR(""), out);
}

static void begin_capture(struct warc *warc, const char *type, enum record record,
                          const struct reader *reader)
{
    const struct page *page = &reader->page;
    char address[ADDRESS_TEXT_SIZE];
    begin_record(warc, type, record, page->id, page->row.time);
    buf_printf(&warc->header, "WARC-Target-URI: %.*s\r\n", STR_ARG(reader->url.text));
    if (!address_equal(page->row.address, (struct address){0}))
        add_text_field(&warc->header, "WARC-IP-Address", address_format(page->row.address, address));
    add_text_field(&warc->header, "WARC-Protocol", warc_head_protocol(page->head));
    add_id(warc, "WARC-Warcinfo-ID", RECORD_INFO, warc->files);
}

static void add_revisit_fields(struct warc *warc, const struct page *page,
                               const struct warc_original *original)
{
    char date[CLOCK_TEXT_SIZE];
    buf_add(&warc->header, page->row.status == 304 ? STR(REVISIT_PROFILE "server-not-modified\r\n")
                                                   : STR(REVISIT_PROFILE "identical-payload-digest\r\n"));
    add_id(warc, "WARC-Refers-To", RECORD_RESPONSE, page->row.body_of);
    buf_printf(&warc->header, "WARC-Refers-To-Target-URI: %.*s\r\n", STR_ARG(original->url));
    add_text_field(&warc->header, "WARC-Refers-To-Date", clock_iso(date, original->time));
}

/* WARC 1.1 counts a revisit that keeps the head of a response but not its body as truncated too. */
static const char *truncation_of(const struct page *page, bool is_revisit)
{
    static const char *const names[] = {[PAGE_CUT_LENGTH] = "length",
                                        [PAGE_CUT_TIME] = "time",
                                        [PAGE_CUT_DISCONNECT] = "disconnect",
                                        [PAGE_ONLY_HEAD] = "length"};
    if (is_revisit && page->row.status != 304)
        return names[PAGE_CUT_LENGTH];
    return page->row.truncation < COUNT_OF(names) ? names[page->row.truncation] : NULL;
}

static void write_response(struct warc *warc, const struct reader *reader,
                           const struct warc_original *original, struct sink out)
{
    const struct page *page = &reader->page;
    struct str payload = page->row.status == 304 && !original ? STR("") : reader->raw;
    warc->payload_digest = digest_of(DIGEST_SHA1, payload, STR(""));
    begin_capture(warc, original ? "revisit" : "response", RECORD_RESPONSE, reader);
    if (original)
        add_revisit_fields(warc, page, original);
    add_text_field(&warc->header, "WARC-Truncated", truncation_of(page, original));
    add_text_field(&warc->header, "WARC-Payload-Digest", warc->payload_digest.text);
    warc_head_response(&warc->block, page->head, reader->coding_head, payload);
    end_record(warc, "application/http; msgtype=response", original ? STR("") : payload, out);
}

static void write_request(struct warc *warc, const struct reader *reader, struct sink out)
{
    begin_capture(warc, "request", RECORD_REQUEST, reader);
    add_id(warc, "WARC-Concurrent-To", RECORD_RESPONSE, reader->page.id);
    warc_head_request(&warc->block, reader->page.request);
    end_record(warc, "application/http; msgtype=request", STR(""), out);
}

void warc_write_page(struct warc *warc, const struct reader *reader, const struct warc_original *original,
                     struct sink out)
{
    warc->offset = warc->position;
    write_response(warc, reader, original, out);
    warc->length = warc->position - warc->offset;
    if (reader->page.request.len)
        write_request(warc, reader, out);
}

void warc_end(struct warc *warc)
{
    gzip_free(warc->gzip);
    buf_free(&warc->header);
    buf_free(&warc->block);
}
