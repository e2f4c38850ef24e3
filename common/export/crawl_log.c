/* crawl_log - a line for each response, failure and skip, in the columns of Heritrix and in order of time. */
#include <inttypes.h>

#include "archive/cdxj.h"
#include "archive/digest.h"
#include "base/progress.h"
#include "export/export.h"
#include "export/output.h"
#include "export/sorter.h"
#include "store/notes.h"
#include "web/http/headers.h"

enum { MOST_STEPS = 50, TIME_DIGITS = 17 };

static const int codes[REASON_COUNT] = {
    [REASON_DNS] = -1,       [REASON_CONNECT] = -2,    [REASON_TLS] = -2,        [REASON_PROTOCOL] = -3,
    [REASON_TIMEOUT] = -4,   [REASON_CRASH] = -5,      [REASON_DEPTH] = -4001,   [REASON_SCOPE] = -5000,
    [REASON_TRAP] = -5000,   [REASON_BLOCKED] = -5001, [REASON_ADDRESS] = -5001, [REASON_LIMIT] = -5003,
    [REASON_ROBOTS] = -9998, [REASON_TYPE] = -5000,    [REASON_JUNK] = -5000,    [REASON_ACTION] = -5001,
    [REASON_LOGIN] = -62,
};
_Static_assert(REASON_COUNT == REASON_JUNK + 1, "a new reason needs a code");

struct logbook {
    struct export_job *job;
    struct sorter lines;
    struct buf line, remarks;
};

/* One line of the log. A field that does not apply is zero. */
struct event {
    int64_t time, duration;
    int status;
    struct str url, media;
    bool was_tried, has_body;
    uint64_t size;
    struct digest_text digest;
};

/* A letter for each step from the seed. A long route shows only its last steps, after the depth where
 * they begin: "12+LLRL". */
static void add_steps(struct buf *out, struct txn *txn, struct route route)
{
    static const char letters[] = {[ROUTE_LINK] = 'L',    [ROUTE_EMBED] = 'E',  [ROUTE_REDIRECT] = 'R',
                                   [ROUTE_SITEMAP] = 'M', [ROUTE_ROBOTS] = 'P', [ROUTE_SCRIPT] = 'X'};
    char steps[MOST_STEPS], *end = steps + MOST_STEPS, *start = end;
    while (start > steps && route.step != ROUTE_SEED && route.step < sizeof letters) {
        struct url_entry via;
        *--start = letters[route.step];
        route = urls_get(txn, route.via, &via) ? via.row.route : (struct route){.step = ROUTE_SEED};
    }
    if (route.step != ROUTE_SEED)
        buf_printf(out, "%u+", route.depth);
    buf_add(out, start < end ? str_between(start, end) : STR("-"));
}

static void add_column(struct buf *out, struct str text)
{
    buf_add_char(out, ' ');
    buf_add(out, text.len ? text : STR("-"));
}

static void add_remark(struct logbook *book, const char *remark)
{
    buf_printf(&book->remarks, "%s%s", book->remarks.len ? "," : "", remark);
}

static void add_line(struct logbook *book, struct txn *txn, const struct route *route,
                     const struct event *event)
{
    struct buf *line = &book->line;
    struct url_entry via;
    char date[CLOCK_TEXT_SIZE];
    line->len = 0;
    buf_printf(line, "%s %5d ", clock_iso(date, event->time + event->duration), event->status);
    if (event->has_body)
        buf_printf(line, "%10" PRIu64, event->size);
    else
        buf_printf(line, "%10s", "-");
    add_column(line, export_url(book->job, event->url));
    buf_add_char(line, ' ');
    add_steps(line, txn, *route);
    add_column(line, urls_get(txn, route->via, &via) ? export_url(book->job, via.url.text) : STR(""));
    add_column(line, event->media.len ? event->media : STR("unknown"));
    buf_add(line, event->was_tried ? STR(" #000 ") : STR(" #000 -"));
    if (event->was_tried) {
        cdxj_add_time(line, event->time, TIME_DIGITS);
        buf_printf(line, "+%" PRId64, event->duration / MILLISECOND);
    }
    add_column(line, str_of(event->digest.text));
    add_column(line, STR("")); /* the source tag */
    add_column(line, buf_str(&book->remarks));
    buf_add_char(line, '\n');
    sorter_add(&book->lines, buf_str(line));
    book->remarks.len = 0;
    book->job->count++;
}

static void log_response(struct logbook *book, struct txn *txn, const struct page *page)
{
    static const char *const truncations[] = {[PAGE_CUT_LENGTH] = "lenTrunc",
                                              [PAGE_CUT_TIME] = "timeTrunc",
                                              [PAGE_CUT_DISCONNECT] = "midFetchAbort",
                                              [PAGE_ONLY_HEAD] = "lenTrunc"};
    struct url_entry entry;
    if (!urls_get(txn, page->row.url, &entry) || !export_read(book->job, txn, page->id))
        return;
    if (page->row.attempts)
        buf_printf(&book->remarks, "%dt", page->row.attempts + 1);
    if (page->row.truncation && page->row.truncation < COUNT_OF(truncations))
        add_remark(book, truncations[page->row.truncation]);
    if (page->row.body_of != page->id)
        add_remark(book, page->row.status == 304 ? "duplicate:server-not-modified" : "duplicate:digest");
    add_line(book, txn, &entry.row.route,
             &(struct event){
                 .time = page->row.time,
                 .duration = page->row.duration,
                 .status = page->row.status,
                 .url = page->url,
                 .media = headers_content_type(page->head).media,
                 .was_tried = true,
                 .has_body = true,
                 .size = page->row.size,
                 .digest = digest_of(DIGEST_SHA1, book->job->reader.raw, STR("")),
             });
}

static void log_failure(struct logbook *book, struct txn *txn, const struct url_entry *entry,
                        struct note_row note, unsigned tries)
{
    if (note.reason == REASON_NONE || note.reason >= REASON_COUNT)
        return;
    if (tries > 1)
        buf_printf(&book->remarks, "%ut", tries);
    add_remark(book, reason_name(note.reason));
    add_line(book, txn, &entry->row.route,
             &(struct event){.time = note.time,
                             .duration = note.duration,
                             .status = codes[note.reason],
                             .url = entry->url.text,
                             .was_tried = reason_is_failure(note.reason)});
}

/* A URL that the scope skips never reaches the spider, so it takes the time of the page that linked to it. */
static int64_t time_found(struct txn *txn, const struct url_entry *entry)
{
    struct url_entry via;
    struct page page;
    if (urls_get(txn, entry->row.route.via, &via) && pages_get(txn, via.row.page, &page))
        return page.row.time + page.row.duration + MILLISECOND;
    return clock_wall();
}

static void log_failures(struct logbook *book, struct txn *txn, const struct url_entry *entry)
{
    bool is_noted = false;
    unsigned tries = 0;
    uint32_t pass = 0;
    for (struct note note = {0}; notes_next(txn, entry->id, &note); pass = note.row.pass) {
        tries = note.row.pass == pass ? tries + 1 : 1;
        if (note.row.final && (!book->job->pass || note.row.pass <= book->job->pass)) {
            log_failure(book, txn, entry, note.row, tries);
            is_noted = note.row.reason == entry->row.reason;
            tries = 0;
        }
    }
    if (!is_noted && (entry->row.state == URL_SKIPPED || entry->row.state == URL_FAILED))
        log_failure(book, txn, entry,
                    (struct note_row){.time = time_found(txn, entry), .reason = entry->row.reason}, 0);
}

void export_crawl_log(struct export_job *job)
{
    struct logbook book = {.job = job};
    struct output output;
    struct txn txn;
    output_open_text(&output, job->path);
    progress_begin("reading", "responses", job->totals.responses);
    for (struct page page = {0}; export_next_page(job, &txn, &page); store_end(&txn))
        if (export_passes(job, &page))
            log_response(&book, &txn, &page);
    progress_begin("reading", "URLs", job->totals.last_url);
    for (struct url_entry entry = {0}; export_next_url(job, &txn, &entry); store_end(&txn))
        if (export_passes_unfetched(job, &entry))
            log_failures(&book, &txn, &entry);

    progress_begin("writing", "lines", job->count);
    struct str line;
    for (uint64_t done = 0; sorter_next(&book.lines, &line); progress_update(++done))
        output_write(&output, line);
    output_close(&output);
    sorter_free(&book.lines);
    buf_free(&book.line);
    buf_free(&book.remarks);
}
