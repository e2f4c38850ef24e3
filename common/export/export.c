/* export - what the formats share: walks over the store, and the opening of a page. */
#include "export/export.h"

#include <inttypes.h>

#include "archive/versions.h"
#include "base/log.h"
#include "base/map.h"
#include "base/progress.h"
#include "store/damage.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

enum { MOST_NAMED_TRUNCATIONS = 10 };

/* By bisection: the highest id that has a page at or after it. */
static uint64_t find_last_page(struct txn *txn)
{
    uint64_t last = 0;
    for (uint64_t bit = UINT64_C(1) << 63; bit; bit >>= 1)
        if (pages_next(txn, &(struct page){.id = (last | bit) - 1}))
            last |= bit;
    return last;
}

void export_begin(struct export_job *job)
{
    struct txn txn;
    store_read(job->store, &txn);
    job->totals = txn.totals;
    job->last_page = find_last_page(&txn);
    job->page_count = pages_count(&txn);
    store_end(&txn);
}

/* A damaged head cannot say whose it is, so the versions of every URL are searched, once for all of them. */
static void name_damaged_heads(struct export_job *job)
{
    struct txn txn;
    store_read(job->store, &txn);
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); store_renew(&txn)) {
        uint64_t id = versions_find_damaged(&txn, &entry.row);
        struct str url = export_url(job, entry.url.text);
        if (id && set_has(&job->damaged_heads, hash_64(STR(""), id)))
            log_warn("the damaged response %" PRIu64 " is of %.*s", id, STR_ARG(url));
    }
    store_end(&txn);
}

void export_end(struct export_job *job)
{
    progress_clear();
    if (job->damaged_heads.count)
        name_damaged_heads(job);
    set_free(&job->damaged_heads);
    filter_free(&job->filter);
    set_free(&job->chosen);
    set_free(&job->passed_over);
    reader_free(&job->reader);
    buf_free(&job->url_text);
}

void export_pass_over(struct export_job *job, uint64_t *counter, const char *cause)
{
    if (!set_add(&job->passed_over, hash_64(str_of(cause), 0)))
        return;
    progress_clear();
    log_warn("left out: %s", cause);
    ++*counter;
}

void export_pass_over_response(struct export_job *job, uint64_t id)
{
    struct error cause;
    error_set(&cause, "response %" PRIu64 " has a damaged head", id);
    export_pass_over(job, &job->damaged, cause.text);
    set_add(&job->damaged_heads, hash_64(STR(""), id));
}

void export_count(struct export_job *job, struct str url, bool is_truncated)
{
    job->count++;
    if (is_truncated && ++job->truncated <= MOST_NAMED_TRUNCATIONS) {
        progress_clear();
        log_warn("%.*s is truncated", STR_ARG(url));
    }
}

static bool pass_over_damaged(struct export_job *job, const struct url_entry *entry)
{
    struct error cause;
    struct str url = str_head(export_url(job, entry->url.text), sizeof cause.text / 2);
    error_set(&cause, "%.*s has a damaged response", STR_ARG(url));
    export_pass_over(job, &job->damaged, cause.text);
    return false;
}

/* False for a URL that was first fetched in a later pass. */
static bool rewind_to_pass(struct export_job *job, struct txn *txn, struct url_entry *entry)
{
    if (!job->pass || job->pass == job->totals.pass)
        return true;
    if (!versions_rewind(txn, &entry->row, job->pass))
        return pass_over_damaged(job, entry);
    return entry->row.state != URL_QUEUED;
}

bool export_next_url(struct export_job *job, struct txn *txn, struct url_entry *entry)
{
    for (store_read(job->store, txn); urls_next(txn, entry) && entry->id <= job->totals.last_url;
         store_renew(txn)) {
        progress_update(entry->id);
        if (rewind_to_pass(job, txn, entry))
            return true;
    }
    store_end(txn);
    return false;
}

bool export_next_page(struct export_job *job, struct txn *txn, struct page *page)
{
    for (store_read(job->store, txn); pages_next(txn, page) && page->id <= job->last_page; store_renew(txn)) {
        progress_update(job->pages_seen++);
        if (page->is_damaged)
            export_pass_over_response(job, page->id);
        else if (!job->pass || page->row.pass <= job->pass)
            return true;
    }
    store_end(txn);
    /* A damaged key can hide the rows after it. Only prune and forget take rows away on purpose. */
    if (job->pages_seen < job->page_count && txn->totals.removed_responses == job->totals.removed_responses)
        damage_pass_over("%" PRIu64 " of the responses, which the store can no longer find",
                         job->page_count - job->pages_seen);
    return false;
}

bool export_passes(const struct export_job *job, const struct page *page)
{
    if (job->has_chosen && !set_has(&job->chosen, hash_64(MAP_KEY(page->id), 0)))
        return false;
    return filter_passes(&job->filter, page->url, page->row.status, headers_content_type(page->head).media);
}

bool export_passes_unfetched(const struct export_job *job, const struct url_entry *entry)
{
    return !job->has_chosen && filter_passes(&job->filter, entry->url.text, 0, STR(""));
}

bool export_has_page(const struct url_entry *entry)
{
    return entry->row.page && entry->row.reason != REASON_CRASH;
}

bool export_is_page(const struct url_entry *entry)
{
    const struct url_row *row = &entry->row;
    bool is_rendered = row->rendering == URL_RENDERED || row->rendering == URL_RENDERED_IN_PART;
    return row->route.role == ROLE_PAGE && row->route.step != ROUTE_SCRIPT &&
           (is_rendered || !url_names_route(entry->url.text));
}

bool export_is_only_checked(const struct url_entry *entry, const struct page *page)
{
    return entry->row.follow == FOLLOW_REDIRECTS || page->row.truncation == PAGE_ONLY_HEAD;
}

struct str export_url(struct export_job *job, struct str url)
{
    struct url whole;
    job->url_text.len = 0;
    if (!url_split(url, &whole))
        log_fatal("the store has a URL that makes no sense; run `ringcrawl check`");
    url_without_userinfo(&job->url_text, &whole, &job->url);
    return job->url.text;
}

bool export_head(struct export_job *job, struct txn *txn, const struct url_entry *entry, struct page *page)
{
    return pages_get(txn, entry->row.page, page) || pass_over_damaged(job, entry);
}

bool export_was_removed(const struct export_job *job, struct txn *txn, uint64_t id)
{
    struct page page = {0};
    return txn->totals.removed_responses != job->totals.removed_responses && !pages_get(txn, id, &page) &&
           !page.is_damaged;
}

bool export_read(struct export_job *job, struct txn *txn, uint64_t id)
{
    if (reader_open_fetch(&job->reader, job->conf, txn, id, READER_BODY))
        return true;
    if (export_was_removed(job, txn, id))
        job->removed++;
    else
        export_pass_over(job, &job->damaged, job->reader.damage.text);
    return false;
}

char *export_part_path(const char *path, const char *extension, unsigned number)
{
    const char *slash = strrchr(path, '/'), *end = strstr(slash ? slash : path, extension);
    if (!end)
        end = path + strlen(path);
    struct buf part = {0};
    buf_printf(&part, "%.*s-%05u%s", (int)(end - path), path, number, end);
    return part.ptr;
}

void export_escape(struct buf *out, struct str text)
{
    static const char *const entities[256] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&apos;"};
    for (size_t i = 0; i < text.len; i++) {
        const char *entity = entities[(uint8_t)text.ptr[i]];
        buf_add(out, entity ? str_of(entity) : (struct str){&text.ptr[i], 1});
    }
}

void export_add_path(struct buf *out, struct str path)
{
    for (size_t i = 0; i < path.len; i++) {
        char c = path.ptr[i];
        if (ascii_is_alpha(c) || ascii_is_digit(c) || (c && strchr("/-._~@+", c)))
            buf_add_char(out, c);
        else
            buf_printf(out, "%%%02X", (uint8_t)c);
    }
}
