#include "frontier/settle.h"

#include "frontier/forward.h"
#include "frontier/frontier.h"
#include "frontier/rendered.h"
#include "frontier/rescan.h"
#include "store/origins.h"

enum {
    READING_FLAGS = URL_LOOKS_SCRIPTED | URL_HAS_LINKS | URL_NOFOLLOW | URL_HELD_BACK | URL_NOINDEX |
                    URL_TRUNCATED | URL_TOO_MANY_LINKS
};

/* Gets or begins the record of a fetch. False if it has this part already, or the URL has settled since. */
static bool open_unsettled(struct txn *txn, const struct report *report, enum part part,
                           struct unsettled *unsettled)
{
    if (unsettled_get(txn, report->id, unsettled))
        return !(unsettled->parts & part);
    struct url_entry entry;
    urls_need(txn, report->url, &entry);
    *unsettled = (struct unsettled){.url = report->url};
    return report->id > entry.row.settled;
}

static void take_reading(struct url_row *row, const struct reading *reading)
{
    row->bytes = reading->bytes;
    row->parsed_version = reading->route_version;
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

/* A seed's address may open a private range, and the URLs that were refused there deserve another try. */
static void open_ranges(struct txn *txn, const struct report *report)
{
    if ((report->opened & ~txn->totals.opened) && txn->totals.reasons[REASON_ADDRESS])
        rescan_ask(txn, REASON_BIT(REASON_ADDRESS));
    txn->totals.opened |= report->opened;
}

/* Stores what the spider has reported about the origin and the run, since the fetch loop never takes the
 * write lock itself. `pages` is added to the origin's count. */
static void update_origin(struct txn *txn, const struct report *report, uint32_t id, unsigned pages)
{
    txn->totals.elapsed = MAX(txn->totals.elapsed, report->elapsed);
    open_ranges(txn, report);
    struct origin_entry origin;
    origins_need(txn, id, &origin);
    origin.row.pages = (origin.row.pass == txn->totals.pass ? origin.row.pages : 0) + pages;
    origin.row.pass = txn->totals.pass;
    /* Reports are committed in any order. Their ids tell which is the latest, even if the clock has been set.
     */
    if (report->rest_since && report->id > origin.row.rest_fetch) {
        origin.row.rest_fetch = report->id;
        origin.row.rest_since = report->rest_since;
        origin.row.rest_until = report->rest_until;
        origin.row.rest = report->rest;
    }
    origin.row.flags |= report->flags & REPORT_OPENED ? ORIGIN_OPENED : 0;
    origins_save(txn, &origin);
}

static enum url_limit cutting_limit(const struct url_row *row, const struct page *page,
                                    const struct report *report)
{
    if (page->row.truncation == PAGE_WHOLE || page->row.truncation == PAGE_CUT_DISCONNECT)
        return URL_LIMIT_NONE;
    if (page->row.truncation == PAGE_ONLY_HEAD)
        return URL_LIMIT_CHECKED;
    if (page->row.truncation == PAGE_CUT_TIME)
        return report->limit == URL_LIMIT_TIMEOUT ? URL_LIMIT_TIMEOUT : URL_LIMIT_MAX_TIME;
    return row->route.role == ROLE_ROBOTS ? URL_LIMIT_ROBOTS_SIZE : URL_LIMIT_PAGE_SIZE;
}

/* Returns whether it counts as a page. */
static bool take_response(struct txn *txn, struct url_row *row, const struct page *page,
                          const struct report *report, const struct unsettled *unsettled)
{
    bool unchanged = page->row.status == 304 && row->page;
    struct page before;
    bool counted =
        row->comebacks && pages_get(txn, row->latest, &before) && before.row.pass == page->row.pass;
    row->state = URL_FETCHED;
    row->latest = page->id;
    if (page->row.body_of == page->id && !unchanged)
        row->rendering = URL_NOT_RENDERED;
    if (!unchanged) {
        row->page = page->id;
        row->status = page->row.status;
        row->cut_by = (uint8_t)cutting_limit(row, page, report);
        take_reading(row, &unsettled->reading);
        row->flags |= page->row.truncation ? URL_TRUNCATED : 0;
    }
    if (row->route.role == ROLE_ROBOTS && row->status >= 500)
        row->flags |= URL_TRANSIENT;
    txn->totals.responses++;
    txn->totals.bytes += page->row.size;
    txn->totals.all_bytes += page->row.size;
    return row->route.role == ROLE_PAGE && row->route.step != ROUTE_SCRIPT && !counted;
}

static void settle(struct txn *txn, const struct report *report, const struct unsettled *unsettled)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    struct page page;
    urls_need(txn, unsettled->url, &entry);
    row->flags &= (uint16_t)~URL_TRANSIENT;
    row->reason = REASON_NONE;
    bool has_response = pages_get(txn, report->id, &page);
    /* Only once, in case the server says "not modified" even to a request with no condition. */
    bool needs_body = has_response && page.row.confirms_damage && !(row->flags & URL_BODY_DAMAGED);
    bool is_page = has_response && take_response(txn, row, &page, report, unsettled) && !needs_body;
    row->flags = (uint16_t)((row->flags & ~URL_BODY_DAMAGED) | (needs_body ? URL_BODY_DAMAGED : 0));
    if (has_response && urls_lacks_body(row)) { /* it has come into the scope during the fetch */
        needs_body = true;
        is_page = false;
    }
    if (unsettled->crashed)
        give_up(row, REASON_CRASH, URL_LIMIT_NONE);
    if (unsettled->crashed & PART_WRITTEN)
        pages_remove_pieces(txn, report->id);
    row->settled = report->id;
    row->due = DUE_NOTHING;
    if (needs_body || ((row->flags & URL_COME_BACK) && row->state == URL_FETCHED && row->status / 100 == 3)) {
        urls_want_fetch(txn, row);
        row->seq = 0;
    }
    row->flags &= (uint16_t)~URL_COME_BACK;
    urls_save(txn, &entry);
    rendered_add_task(txn, row);
    txn->totals.pages += is_page;
    update_origin(txn, report, row->origin, is_page);
    unsettled_remove(txn, report->id);
}

static void add_part(struct txn *txn, const struct report *report, struct unsettled *unsettled,
                     enum part part)
{
    unsettled->parts |= (uint8_t)part;
    open_ranges(txn, report); /* at once: the page's links may need it after a kill */
    if (unsettled->parts == (PART_WRITTEN | PART_PARSED))
        settle(txn, report, unsettled);
    else
        unsettled_put(txn, report->id, unsettled);
}

bool settle_begin_body(struct txn *txn, const struct report *report)
{
    struct unsettled unsettled;
    struct page stored;
    if (pages_get(txn, report->id, &stored) || !open_unsettled(txn, report, PART_WRITTEN, &unsettled))
        return false;
    unsettled_put(txn, report->id, &unsettled);
    return true;
}

void settle_written(struct txn *txn, const struct report *report, struct page *page)
{
    page->id = report->id;
    page->row.url = report->url;
    page->row.hop = report->kind == REPORT_HOP;
    if (page->row.hop) {
        pages_put(txn, page);
        unsettled_remove(txn, report->id);
        return;
    }
    struct unsettled unsettled;
    if (!open_unsettled(txn, report, PART_WRITTEN, &unsettled))
        return;
    struct url_entry entry;
    urls_need(txn, report->url, &entry);
    page->row.previous = entry.row.latest;
    pages_put(txn, page);
    add_part(txn, report, &unsettled, PART_WRITTEN);
}

/* `reading` is NULL if the page crashed the parser. */
static void end_reparse(struct txn *txn, const struct report *report, const struct reading *reading)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    urls_need(txn, report->url, &entry);
    if (row->due != DUE_REPARSE || row->seq != report->seq)
        return;
    if (reading)
        take_reading(row, reading);
    else
        give_up(row, REASON_CRASH, URL_LIMIT_NONE);
    row->due = DUE_NOTHING;
    urls_save(txn, &entry);
    rendered_add_task(txn, row);
}

void settle_parsed(struct txn *txn, const struct report *report, const struct reading *reading)
{
    struct unsettled unsettled;
    if (report->kind == REPORT_REPARSE) {
        end_reparse(txn, report, reading);
    } else if (open_unsettled(txn, report, PART_PARSED, &unsettled)) {
        unsettled.reading = *reading;
        add_part(txn, report, &unsettled, PART_PARSED);
    }
}

void settle_crashed(struct txn *txn, const struct report *report, enum part part, const struct note *note)
{
    struct unsettled unsettled;
    notes_put(txn, report->url, note);
    if (report->kind == REPORT_REPARSE) {
        end_reparse(txn, report, NULL);
    } else if (report->kind == REPORT_PAGE && open_unsettled(txn, report, part, &unsettled)) {
        unsettled.crashed |= (uint8_t)part;
        add_part(txn, report, &unsettled, part);
    } else if (report->kind == REPORT_FINAL && open_unsettled(txn, report, part, &unsettled)) {
        unsettled.crashed = (uint8_t)part;
        settle(txn, report, &unsettled); /* a failure has no second part to wait for */
    }
}

void settle_seed_resolved(struct txn *txn, const struct report *report)
{
    struct url_entry seed;
    struct origin_entry origin;
    open_ranges(txn, report);
    urls_need(txn, report->url, &seed);
    if (!origins_find(txn, url_origin(&seed.url), &origin))
        return;
    origin.row.flags |= ORIGIN_OPENED;
    origins_save(txn, &origin);
}

/* A seed like /docs/intro that gives no page is taken for a page all the same, so that the entries of a
 * sitemap in its folder are in the scope. */
static void open_folder(struct txn *txn, const struct frontier_rules *rules, uint64_t id)
{
    struct url_entry entry;
    struct buf text = {0};
    urls_need(txn, id, &entry);
    buf_add(&text, entry.url.text);
    entry.url.text = buf_str(&text);
    if (!(entry.row.flags & URL_TRANSIENT) && !entry.row.page &&
        forward_opens_folder(&(struct forward_page){.url = &entry.url, .route = &entry.row.route}))
        frontier_open(txn, rules, &entry.url, false);
    buf_free(&text);
}

void settle_noted(struct txn *txn, const struct frontier_rules *rules, const struct report *report,
                  const struct note *note)
{
    struct url_entry entry;
    struct url_row *row = &entry.row;
    if (report->reason != REASON_JUNK)
        notes_put(txn, report->url, note);
    urls_need(txn, report->url, &entry);
    if (report->id <= row->settled)
        return;
    if (report->kind == REPORT_RETRY) {
        row->retry_at = report->attempts >= row->attempts ? report->retry_at : row->retry_at;
        row->attempts = MAX(row->attempts, report->attempts);
    } else {
        give_up(row, report->reason, report->limit);
        row->flags &= (uint16_t) ~(URL_COME_BACK | URL_BODY_DAMAGED);
        row->flags |= report->flags & REPORT_TRANSIENT ? URL_TRANSIENT : 0;
        row->flags |= (report->flags & REPORT_OUT_OF_RULES) && !row->page ? URL_OUT_OF_RULES : 0;
        row->settled = report->id;
        row->due = DUE_NOTHING;
    }
    update_origin(txn, report, row->origin, 0);
    urls_save(txn, &entry);
    if (report->kind != REPORT_RETRY && (row->route.flags & ROUTE_FROM_SEED))
        open_folder(txn, rules, entry.id);
    if (row->reason == REASON_JUNK) /* the spider has only handed it back: see junk_advise() */
        admission_fetch_again(txn, rules->scope, entry.id);
    else if (report->kind != REPORT_RETRY && !row->page && (row->flags & URL_FOUND_BARE))
        admission_drop_session(txn, rules->scope, entry.id);
    else if (row->flags & URL_OUT_OF_RULES) /* the rules may have changed again meanwhile */
        admission_judge_again(txn, rules->scope, entry.id);
}

void settle_recover(struct txn *txn)
{
    struct unsettled unsettled;
    for (uint64_t id = 0; unsettled_next(txn, &id, &unsettled);) {
        struct url_entry entry;
        urls_need(txn, unsettled.url, &entry);
        if (unsettled.parts & ~unsettled.crashed & PART_WRITTEN) {
            unsettled.reading.flags = URL_HAS_LINKS;
            unsettled.reading.route_version = (uint16_t)(entry.row.route_version - 1);
            settle(txn, &(struct report){.id = id}, &unsettled);
        } else {
            pages_remove_pieces(txn, id);
            unsettled_remove(txn, id);
        }
    }
}

/* No block applies to a robots.txt, and nothing on its origin is fetched without it. */
void settle_forgotten(struct txn *txn, struct url_entry *entry)
{
    struct url_row *row = &entry->row;
    if (row->state == URL_ELSEWHERE)
        return;
    if (row->route.role == ROLE_ROBOTS) {
        urls_want_fetch(txn, row);
    } else {
        give_up(row, REASON_BLOCKED, URL_LIMIT_NONE);
        row->flags |= URL_OUT_OF_RULES;
        row->due = DUE_NOTHING;
    }
    urls_save(txn, entry);
}
