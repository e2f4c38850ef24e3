/* export - what the formats share: walks over the store, and the opening of a page. */
#include "export/export.h"

#include "base/log.h"
#include "base/progress.h"
#include "web/http/headers.h"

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
    store_end(&txn);
}

void export_end(struct export_job *job)
{
    progress_clear();
    filter_free(&job->filter);
    reader_free(&job->reader);
    buf_free(&job->url_text);
}

bool export_next_url(struct export_job *job, struct txn *txn, struct url_entry *entry)
{
    progress_update(entry->id);
    store_read(job->store, txn);
    if (urls_next(txn, entry) && entry->id <= job->totals.last_url)
        return true;
    store_end(txn);
    return false;
}

bool export_next_page(struct export_job *job, struct txn *txn, struct page *page)
{
    progress_update(job->pages_seen++);
    store_read(job->store, txn);
    if (pages_next(txn, page) && page->id <= job->last_page)
        return true;
    store_end(txn);
    return false;
}

bool export_passes(const struct export_job *job, const struct page *page)
{
    return filter_passes(&job->filter, page->url, page->row.status, headers_content_type(page->head).media);
}

bool export_has_page(const struct url_entry *entry)
{
    return entry->row.page && entry->row.reason != REASON_CRASH;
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

bool export_read(struct export_job *job, struct txn *txn, uint64_t id)
{
    if (!reader_open_fetch(&job->reader, job->conf, txn, id, READER_BODY))
        reader_fail(&job->reader, txn);
    return true;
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
