#include "archive/reader.h"

#include <inttypes.h>

#include "base/log.h"
#include "store/damage.h"
#include "store/render/rendering.h"
#include "web/http/headers.h"
#include "web/robots/robots.h"
#include "web/url/url_variant.h"

static void take_page(struct reader *reader, const struct page *page)
{
    reader->page = *page;
    reader->coding_head = page->head;
    reader->raw = reader->dom = reader->agent = STR("");
    reader->max_size = UINT64_MAX;
    reader->is_sitemap = reader->is_partial = false;
}

static bool take_url(struct reader *reader)
{
    reader->url_text.len = 0;
    if (!url_split(reader->page.url, &reader->url))
        return false;
    if (url_userinfo(&reader->url).len)
        url_without_userinfo(&reader->url_text, &reader->url, &reader->url);
    return true;
}

static bool load_head(struct reader *reader, const struct conf *conf, struct txn *txn, uint64_t id)
{
    struct page page;
    if (!pages_get(txn, id, &page))
        return error_set(&reader->damage, "response %" PRIu64 " is missing, or does not match its checksum",
                         id);
    arena_reset(&reader->arena);
    page.url = arena_copy(&reader->arena, page.url);
    page.request = arena_copy(&reader->arena, page.request);
    page.head = arena_copy(&reader->arena, page.head);
    take_page(reader, &page);
    if (!take_url(reader))
        return error_set(&reader->damage, "response %" PRIu64 " has no valid URL", id);
    if (conf) {
        const struct options *options = conf_for_host(conf, url_hostname(&reader->url));
        reader->max_size = (uint64_t)options->max_page_size;
        reader->agent = arena_copy(&reader->arena, robots_product_token(str_of(options->user_agent)));
    }
    return true;
}

/* A response that brought nothing new shares the body of an earlier one, its owner. */
static bool load_body(struct reader *reader, struct txn *txn)
{
    struct page owner = reader->page;
    if (!reader->packer)
        reader->packer = packer_new();
    spill_reset(&reader->raw_spill);
    bool is_shared = owner.row.body_of != owner.id;
    if ((is_shared && !pages_get(txn, owner.row.body_of, &owner)) ||
        !pages_read_body(txn, reader->packer, &owner, spill_sink(&reader->raw_spill)))
        return error_set(&reader->damage, "%.*s has a body that is not as it was stored",
                         STR_ARG(str_head(reader->url.text, sizeof reader->damage.text / 2)));
    reader->raw = spill_view(&reader->raw_spill);
    if (is_shared)
        reader->coding_head = arena_copy(&reader->arena, owner.head);
    return true;
}

static bool load(struct reader *reader, const struct conf *conf, struct txn *txn, uint64_t id,
                 enum reader_need need, enum route_role role)
{
    if (!load_head(reader, conf, txn, id))
        return false;
    reader->is_sitemap = role == ROLE_SITEMAP;
    if (need == READER_HEAD ||
        (need == READER_MARKUP && !document_may_link(reader->page.head, role != ROLE_PAGE)))
        return true;
    return load_body(reader, txn);
}

bool reader_add_dom(struct reader *reader, struct txn *txn, uint64_t latest)
{
    struct rendering rendering;
    uint64_t page = rendering_in_force(txn, latest, &rendering);
    return !rendering.row.size ||
           rendering_read_dom(txn, reader->packer, page, &rendering.row, &reader->dom) ||
           error_set(&reader->damage, "%.*s has a rendering that cannot be read",
                     STR_ARG(str_head(reader->url.text, sizeof reader->damage.text / 2)));
}

bool reader_open(struct reader *reader, const struct conf *conf, struct txn *txn,
                 const struct url_entry *entry, enum reader_need need)
{
    if (load(reader, conf, txn, entry->row.page, need, entry->row.route.role))
        return need == READER_HEAD || !reader->packer || reader_add_dom(reader, txn, entry->row.latest);
    if (reader->page.id == entry->row.page)
        return false;
    struct error cause = reader->damage;
    return error_set(&reader->damage, "%.*s: %s",
                     STR_ARG(str_head(entry->url.text, sizeof reader->damage.text / 2)), cause.text);
}

bool reader_open_fetch(struct reader *reader, const struct conf *conf, struct txn *txn, uint64_t id,
                       enum reader_need need)
{
    return load(reader, conf, txn, id, need, ROLE_PAGE);
}

void reader_open_fresh(struct reader *reader, const struct page *page, struct str raw)
{
    take_page(reader, page);
    take_url(reader);
    reader->raw = raw;
}

void reader_pass_over(const struct reader *reader)
{
    damage_pass_over("%s", reader->damage.text);
}

void reader_fail(const struct reader *reader, struct txn *txn)
{
    log_fatal("the store in %s is damaged: %s; `ringcrawl recrawl` fetches the page again",
              store_directory(txn->store), reader->damage.text);
}

void reader_write_body(struct reader *reader, struct sink out)
{
    if (!coding_is_coded(reader->coding_head, reader->raw)) {
        sink_write(out, reader->raw);
        return;
    }
    if (!reader->coding)
        reader->coding = coding_new();
    reader->is_partial = coding_decode(reader->coding, reader->coding_head, reader->raw, reader->max_size,
                                       out) != CODING_WHOLE;
}

struct str reader_body(struct reader *reader)
{
    spill_reset(&reader->decoded_spill);
    if (!coding_is_coded(reader->coding_head, reader->raw))
        return reader->raw;
    reader_write_body(reader, spill_sink(&reader->decoded_spill));
    return spill_view(&reader->decoded_spill);
}

struct str reader_head_of_dom(struct buf *out, struct str head)
{
    struct headers_field field;
    out->len = 0;
    buf_printf(out, "HTTP/1.1 %d OK\r\nContent-Type: text/html; charset=utf-8\r\n", headers_status(head));
    while (headers_next(&head, &field))
        if (!str_equal_nocase(field.name, STR("Content-Type")))
            buf_add(out, field.raw);
    return buf_str(out);
}

struct document *reader_document(struct reader *reader)
{
    struct str head = reader->page.head;
    reader->base = url_without_variant(&reader->url);
    document_open(&reader->document,
                  &(struct document_input){
                      .url = &reader->base,
                      .head = reader->dom.len ? reader_head_of_dom(&reader->dom_head, head) : head,
                      .body = reader->dom.len ? reader->dom : reader_body(reader),
                      .agent = reader->agent,
                      .sitemap = reader->is_sitemap,
                  });
    reader->document.is_rendered = reader->dom.len > 0;
    return &reader->document;
}

void reader_free(struct reader *reader)
{
    arena_free(&reader->arena);
    buf_free(&reader->url_text);
    buf_free(&reader->dom_head);
    spill_free(&reader->raw_spill);
    spill_free(&reader->decoded_spill);
    if (reader->packer)
        packer_free(reader->packer);
    if (reader->coding)
        coding_free(reader->coding);
    document_free(&reader->document);
    *reader = (struct reader){0};
}
