#include "report/ls_row.h"

#include "archive/versions.h"
#include "base/clock.h"
#include "base/human.h"
#include "base/json.h"
#include "base/utf8.h"
#include "report/left_out.h"
#include "web/http/headers.h"

enum { LONGEST_TYPE = 256 };

struct response {
    int64_t time;
    char type[LONGEST_TYPE];
};

static struct response response_of(struct txn *txn, const struct url_entry *entry)
{
    struct page page;
    versions_get(txn, entry->url.text, entry->row.page, &page);
    struct response response = {page.row.time, ""};
    for (char *c = str_copy_to(response.type, LONGEST_TYPE, headers_content_type(page.head).media); *c; c++)
        *c = ascii_lower(*c);
    return response;
}

static bool has_response(const struct url_entry *entry)
{
    return entry->row.state == URL_FETCHED && entry->row.page;
}

void ls_row_add_long(struct buf *out, struct txn *txn, const struct url_entry *entry)
{
    if (has_response(entry)) {
        struct response response = response_of(txn, entry);
        struct str type = str_of(*response.type ? response.type : "-");
        buf_printf(out, "%-7d %9s  ", entry->row.status, human_size(entry->row.bytes).text);
        utf8_add_printable(out, type);
        buf_printf(out, "%*s ", MAX(16 - (int)type.len, 0), "");
    } else {
        buf_printf(out, "%-7s %9s  %-16s ", urls_state_name(entry->row.state), "-",
                   entry->row.reason ? reason_name(entry->row.reason) : "-");
    }
    buf_add(out, entry->url.text);
    if (has_response(entry) && (entry->row.flags & URL_TRUNCATED))
        buf_add(out, STR("  (truncated)"));
}

static void add_response_json(struct buf *out, struct txn *txn, const struct url_entry *entry)
{
    if (!has_response(entry)) {
        json_add_null(out, "status");
        json_add_null(out, "type");
        json_add_null(out, "bytes");
        json_add_null(out, "truncated");
        json_add_null(out, "fetched_at");
        return;
    }
    struct response response = response_of(txn, entry);
    char date[CLOCK_TEXT_SIZE];
    json_add_int(out, "status", entry->row.status);
    json_add_text_or_null(out, "type", str_of(response.type));
    json_add_int(out, "bytes", (int64_t)entry->row.bytes);
    json_add_bool(out, "truncated", entry->row.flags & URL_TRUNCATED);
    json_add_text_or_null(out, "fetched_at", str_of(response.time ? clock_iso(date, response.time) : NULL));
}

void ls_row_add_json(struct buf *out, struct txn *txn, struct scope *scope, const struct url_entry *entry)
{
    struct url_entry via = {0};
    if (entry->row.route.via)
        urls_get(txn, entry->row.route.via, &via);
    json_open(out, NULL, '{');
    json_add_text(out, "url", entry->url.text);
    json_add_text(out, "state", str_of(urls_state_name(entry->row.state)));
    add_response_json(out, txn, entry);
    json_add_int(out, "depth", entry->row.route.depth);
    json_add_text_or_null(out, "via", via.url.text);
    json_add_text_or_null(out, "reason", str_of(reason_name(entry->row.reason)));
    struct buf rule = {0};
    if (entry->row.state == URL_SKIPPED)
        left_out_add_rule(&rule, txn, scope, entry);
    json_add_text_or_null(out, "rule", buf_str(&rule));
    buf_free(&rule);
    json_close(out, '}');
}
