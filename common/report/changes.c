#include "report/changes.h"

#include "archive/links.h"
#include "archive/versions.h"
#include "base/json.h"
#include "store/render/rendering.h"

static bool is_there(int status)
{
    return status >= 200 && status < 400 && status != 304;
}

static bool is_gone(int status)
{
    return status == 404 || status == 410;
}

static bool is_cut_by_chance(const struct page *page)
{
    return page->row.truncation == PAGE_CUT_TIME || page->row.truncation == PAGE_CUT_DISCONNECT;
}

/* The version to compare with: the last response up to pass `since` that says whether the page is there. One
 * that a time-out or a lost connection cut short is used only if there is no whole one. */
static bool find_old(struct txn *txn, const struct url_entry *entry, uint32_t since, struct page *old)
{
    struct page page = {0};
    while (versions_previous(txn, entry, &page)) {
        if (page.row.pass > since || !(is_there(page.row.status) || is_gone(page.row.status)))
            continue;
        if (!old->id || page.row.status == old->row.status)
            *old = page;
        if (!is_cut_by_chance(&page))
            break;
    }
    old->is_damaged = page.is_damaged;
    return old->id != 0;
}

static bool add_target(struct buf *key, const struct url *from, const struct page *page)
{
    struct buf text = {0};
    struct url to;
    bool redirects = links_redirect(&text, from, page, &to) == URL_OK;
    if (redirects)
        url_key(key, &to);
    buf_free(&text);
    return redirects;
}

/* No body is read: the writer has compared them already, and gave equal ones the same `body_of`. */
static bool is_same(const struct url *url, const struct page *old, const struct page *now)
{
    struct buf old_target = {0}, target = {0};
    add_target(&old_target, url, old);
    bool same = add_target(&target, url, now)
                    ? str_equal(buf_str(&old_target), buf_str(&target))
                    : old->row.body_of == now->row.body_of || hash_equal(old->row.digest, now->row.digest);
    buf_free(&old_target);
    buf_free(&target);
    return same && old->row.status == now->row.status;
}

/* The response that stood for the page after pass `since`: `old` itself, or a 304 that confirmed it. */
static uint64_t latest_then(struct txn *txn, const struct url_entry *entry, uint32_t since,
                            const struct page *old)
{
    for (struct page page = {0}; versions_previous(txn, entry, &page) && page.id > old->id;)
        if (page.row.pass <= since && page.row.status == 304)
            return page.id;
    return old->id;
}

/* A page's scripts may show other data though the page is the same. If only one version has been rendered,
 * the two are compared as they came, unless that would hide that this pass has not managed to render it. */
static enum change_kind compare_renderings(struct txn *txn, const struct url_row *row, struct change *change,
                                           enum change_kind as_they_came)
{
    struct rendering old, now;
    rendering_in_force(txn, change->old_dom, &old);
    uint64_t rendered = rendering_in_force(txn, row->latest, &now);
    if (old.row.size && txn->totals.renders &&
        (rendered != row->latest || rendering_state(&now.row) == URL_RENDERING_FAILED ||
         now.row.end == RENDERING_HELD_OVER))
        return CHANGE_UNKNOWN;
    if (old.row.size && now.row.size)
        return old.row.digest == now.row.digest ? as_they_came : CHANGE_CHANGED;
    change->old_dom = change->dom = 0;
    return as_they_came;
}

static enum change_kind compare(struct txn *txn, const struct url_entry *entry, struct change *change,
                                const struct page *old)
{
    if (!is_there(change->old_status))
        return is_there(change->status) ? CHANGE_NEW : CHANGE_NONE;
    if (!is_there(change->status))
        return is_gone(change->status) ? CHANGE_GONE : CHANGE_UNKNOWN;
    struct page now;
    if (!versions_get(txn, entry->url.text, entry->row.page, &now) || is_cut_by_chance(&now))
        return CHANGE_UNKNOWN;
    return compare_renderings(txn, &entry->row, change,
                              is_same(&entry->url, old, &now) ? CHANGE_NONE : CHANGE_CHANGED);
}

static bool was_tried(struct txn *txn, const struct url_entry *entry, uint32_t since)
{
    const struct url_row *row = &entry->row;
    if (row->state == URL_FAILED)
        return row->pass > since;
    struct page latest;
    return !versions_get(txn, entry->url.text, row->latest, &latest) || latest.row.pass > since;
}

struct change changes_of(struct txn *txn, const struct url_entry *entry, uint32_t since)
{
    const struct url_row *row = &entry->row;
    since = since ? since : txn->totals.pass - 1;
    if (!row->page || row->route.role != ROLE_PAGE || !was_tried(txn, entry, since))
        return (struct change){.kind = CHANGE_NONE};
    struct change change = {.status = row->state == URL_FETCHED ? row->status : 0, .dom = row->latest};
    struct page old = {0};
    if (find_old(txn, entry, since, &old)) {
        change.old_status = old.row.status;
        change.old_pass = old.row.pass;
        change.old_page = old.id;
        change.old_dom = latest_then(txn, entry, since, &old);
    }
    change.kind = old.is_damaged ? CHANGE_UNKNOWN : compare(txn, entry, &change, &old);
    return change;
}

const char *changes_name(enum change_kind kind)
{
    static const char *const names[] = {NULL, "new", "changed", "gone", "unknown"};
    return names[kind];
}

void changes_add_json(struct buf *out, const struct url_entry *entry, const struct change *change,
                      struct str diff)
{
    json_open(out, NULL, '{');
    json_add_text(out, "url", entry->url.text);
    json_add_text(out, "change", str_of(changes_name(change->kind)));
    json_add_int_or_null(out, "status", change->status);
    json_add_int_or_null(out, "previous_status", change->old_status);
    json_add_int_or_null(out, "previous_pass", change->old_pass);
    if (change->what)
        json_add_text(out, "what", change->what == CHANGE_IN_CONTENT ? STR("content") : STR("markup"));
    if (diff.len)
        json_add_text(out, "diff", diff);
    json_close(out, '}');
}
