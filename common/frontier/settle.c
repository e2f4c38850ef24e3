#include "frontier/settle.h"

#include "store/origins.h"
#include "store/table.h"

enum { READING_FLAGS = URL_HAS_LINKS | URL_NOFOLLOW | URL_NOINDEX | URL_TRUNCATED | URL_TOO_MANY_LINKS };

_Static_assert(sizeof(struct mark) == 32, "the mark is stored");

/* False if this half is not wanted any more. */
static bool open_mark(struct txn *txn, const struct report *report, enum half half, struct mark *mark)
{
    struct str value;
    if (table_get(txn, TABLE_MARKS, key_of_id(report->id), &value)) {
        table_row(txn, value, mark, sizeof *mark);
        return !(mark->halves & half);
    }
    struct url_entry entry;
    urls_need(txn, report->url, &entry);
    *mark = (struct mark){.url = report->url};
    return report->id > entry.row.settled;
}

static void take_reading(struct url_row *row, const struct reading *reading)
{
    row->bytes = reading->bytes;
    row->parsed_version = reading->way_version;
    row->flags = (uint16_t)((row->flags & ~READING_FLAGS) | (reading->flags & READING_FLAGS));
    row->cut_by = reading->is_over_size ? URL_LIMIT_PAGE_SIZE : row->cut_by;
}

static void give_up(struct url_row *row, enum reason reason, enum url_limit limit)
{
    /* In a later pass a URL that is only skipped keeps its page, and so its state. */
    if (reason_is_failure(reason) || !row->page) {
        row->state = reason_is_failure(reason) ? URL_FAILED : URL_SKIPPED;
        row->reason = (uint8_t)reason;
        row->failed_by = (uint8_t)limit;
    }
}

/* What the spider knows and cannot write itself. `pages` is how many this adds to the host's. */
static void update_host(struct txn *txn, const struct report *report, uint32_t id, unsigned pages)
{
    txn->tally.elapsed = MAX(txn->tally.elapsed, report->elapsed);
    txn->tally.opened |= report->opened;
    struct host_entry host;
    hosts_need(txn, id, &host);
    host.row.pages = (host.row.pass == txn->tally.pass ? host.row.pages : 0) + pages;
    host.row.pass = txn->tally.pass;
    host.row.rest_until = MAX(host.row.rest_until, report->rest_until);
    host.row.rest = report->rest;
    host.row.flags |= report->flags & REPORT_OPENED ? HOST_OPENED : 0;
    hosts_save(txn, &host);
}

static enum url_limit cutting_limit(const struct url_row *row, const struct page *page,
                                    const struct report *report)
{
    if (page->row.truncation == PAGE_WHOLE || page->row.truncation == PAGE_CUT_DISCONNECT)
        return URL_LIMIT_NONE;
    if (page->row.truncation == PAGE_CUT_TIME)
        return report->limit == URL_LIMIT_TIMEOUT ? URL_LIMIT_TIMEOUT : URL_LIMIT_MAX_TIME;
    return row->way.role == ROLE_ROBOTS ? URL_LIMIT_ROBOTS_SIZE : URL_LIMIT_PAGE_SIZE;
}

/* Returns whether it counts as a page. */
static bool take_response(struct txn *txn, struct url_row *row, const struct page *page,
                          const struct report *report, const struct mark *mark)
{
    bool unchanged = page->row.status == 304 && row->page;
    struct page before;
    bool counted =
        row->comebacks && pages_get(txn, row->latest, &before) && before.row.pass == page->row.pass;
    row->state = URL_FETCHED;
    row->latest = page->id;
    if (!unchanged) {
        row->page = page->id;
        row->status = page->row.status;
        row->cut_by = (uint8_t)cutting_limit(row, page, report);
        take_reading(row, &mark->reading);
        row->flags |= page->row.truncation ? URL_TRUNCATED : 0;
    }
    if (row->way.role == ROLE_ROBOTS && row->status >= 500)
        row->flags |= URL_SETBACK;
    txn->tally.responses++;
    txn->tally.bytes += page->row.size;
    txn->tally.all_bytes += page->row.size;
    return row->way.role == ROLE_PAGE && !counted;
}

static void settle(struct txn *txn, const struct report *report, const struct mark *mark)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    struct page page;
    urls_need(txn, mark->url, &entry);
    row->flags &= (uint16_t)~URL_SETBACK;
    row->reason = REASON_NONE;
    bool is_page = pages_get(txn, report->id, &page) && take_response(txn, row, &page, report, mark);
    if (mark->crashed)
        give_up(row, REASON_CRASH, URL_LIMIT_NONE);
    if (mark->crashed & HALF_WRITTEN)
        pages_remove_pieces(txn, report->id);
    row->settled = report->id;
    row->due = DUE_NOTHING;
    if ((row->flags & URL_COME_BACK) && row->state == URL_FETCHED && row->status / 100 == 3) {
        urls_want_fetch(txn, row);
        row->ticket = 0;
    }
    row->flags &= (uint16_t)~URL_COME_BACK;
    urls_save(txn, &entry);
    txn->tally.pages += is_page;
    update_host(txn, report, row->host, is_page);
    table_delete(txn, TABLE_MARKS, key_of_id(report->id));
}

static void add_half(struct txn *txn, const struct report *report, struct mark *mark, enum half half)
{
    mark->halves |= (uint8_t)half;
    txn->tally.opened |= report->opened; /* at once: the page's links may need it after a kill */
    if (mark->halves == (HALF_WRITTEN | HALF_PARSED))
        settle(txn, report, mark);
    else
        TABLE_PUT(txn, TABLE_MARKS, key_of_id(report->id), VALUE_OF(*mark));
}

bool marks_begin_body(struct txn *txn, const struct report *report)
{
    struct mark mark;
    struct page stored;
    if (pages_get(txn, report->id, &stored) || !open_mark(txn, report, HALF_WRITTEN, &mark))
        return false;
    TABLE_PUT(txn, TABLE_MARKS, key_of_id(report->id), VALUE_OF(mark));
    return true;
}

void marks_written(struct txn *txn, const struct report *report, struct page *page)
{
    page->id = report->id;
    page->row.url = report->url;
    page->row.hop = report->kind == REPORT_HOP;
    if (page->row.hop) {
        pages_put(txn, page);
        table_delete(txn, TABLE_MARKS, key_of_id(report->id));
        return;
    }
    struct mark mark;
    if (!open_mark(txn, report, HALF_WRITTEN, &mark))
        return;
    struct url_entry entry;
    urls_need(txn, report->url, &entry);
    page->row.previous = entry.row.latest;
    pages_put(txn, page);
    add_half(txn, report, &mark, HALF_WRITTEN);
}

/* `reading` is NULL if the page crashed the parser. */
static void end_reread(struct txn *txn, const struct report *report, const struct reading *reading)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    urls_need(txn, report->url, &entry);
    if (row->due != DUE_REREAD || row->ticket != report->ticket)
        return;
    if (reading)
        take_reading(row, reading);
    else
        give_up(row, REASON_CRASH, URL_LIMIT_NONE);
    row->due = DUE_NOTHING;
    urls_save(txn, &entry);
}

void marks_parsed(struct txn *txn, const struct report *report, const struct reading *reading)
{
    struct mark mark;
    if (report->kind == REPORT_REREAD) {
        end_reread(txn, report, reading);
    } else if (open_mark(txn, report, HALF_PARSED, &mark)) {
        mark.reading = *reading;
        add_half(txn, report, &mark, HALF_PARSED);
    }
}

void marks_crashed(struct txn *txn, const struct report *report, enum half half, const struct note *note)
{
    struct mark mark;
    notes_put(txn, report->url, note);
    if (report->kind == REPORT_REREAD) {
        end_reread(txn, report, NULL);
    } else if (report->kind == REPORT_PAGE && open_mark(txn, report, half, &mark)) {
        mark.crashed |= (uint8_t)half;
        add_half(txn, report, &mark, half);
    } else if (report->kind == REPORT_FINAL && open_mark(txn, report, half, &mark)) {
        mark.crashed = (uint8_t)half;
        settle(txn, report, &mark); /* the spider has passed its queue entry, and no other half will come */
    }
}

void marks_noted(struct txn *txn, const struct frontier_rules *rules, const struct report *report,
                 const struct note *note)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    notes_put(txn, report->url, note);
    urls_need(txn, report->url, &entry);
    if (report->id <= row->settled)
        return;
    if (report->kind == REPORT_RETRY) {
        row->attempts = MAX(row->attempts, report->attempts);
        row->retry_at = MAX(row->retry_at, report->retry_at);
    } else {
        give_up(row, report->reason, report->limit);
        row->flags &= (uint16_t)~URL_COME_BACK;
        row->flags |= report->flags & REPORT_SETBACK ? URL_SETBACK : 0;
        row->flags |= (report->flags & REPORT_OUT_OF_RULES) && !row->page ? URL_OUT_OF_RULES : 0;
        row->settled = report->id;
        row->due = DUE_NOTHING;
    }
    urls_save(txn, &entry);
    update_host(txn, report, row->host, 0);
    if (report->kind != REPORT_RETRY && !row->page && (row->flags & URL_FOUND_BARE))
        frontier_drop_session(txn, rules, entry.id);
    else if (row->flags & URL_OUT_OF_RULES) /* they may have changed again while this was in the ring */
        frontier_judge_again(txn, rules, entry.id);
}

void marks_recover(struct txn *txn)
{
    struct str value;
    for (uint64_t id = 0; table_next_id(txn, TABLE_MARKS, &id, &value);) {
        struct mark mark;
        struct url_entry entry;
        table_row(txn, value, &mark, sizeof mark);
        urls_need(txn, mark.url, &entry);
        if (mark.halves & ~mark.crashed & HALF_WRITTEN) {
            mark.reading.flags = URL_HAS_LINKS;
            mark.reading.way_version = (uint16_t)(entry.row.way_version - 1);
            settle(txn, &(struct report){.id = id}, &mark);
        } else {
            pages_remove_pieces(txn, id);
            table_delete(txn, TABLE_MARKS, key_of_id(id));
        }
    }
}
