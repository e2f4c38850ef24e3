#include "renderd/stored_page.h"

#include "frontier/rendered.h"
#include "store/credentials/cookies.h"
#include "web/charset/charset.h"
#include "web/http/cookie.h"
#include "web/url/domain.h"
#include "web/url/url_variant.h"

const struct options *stored_page_options(const struct stored_page *page, const struct crawl *crawl)
{
    return conf_for_host(crawl->conf, url_hostname(&page->entry.url));
}

static bool find_entry(struct stored_page *page, struct txn *txn)
{
    struct url_entry *entry = &page->entry;
    struct page response;
    if (!pages_get(txn, page->id, &response) || !urls_get(txn, response.row.url, entry) ||
        entry->row.latest != page->id || !rendered_may_be_page(&entry->row))
        return false;
    page->url.len = 0;
    buf_add(&page->url, entry->url.text);
    entry->url.text = buf_str(&page->url);
    return true;
}

static void read_earlier(struct stored_page *page, struct txn *txn)
{
    struct rendering earlier = {0};
    struct str dom = {0};
    page->packer = page->packer ? page->packer : packer_new();
    page->has_earlier =
        rendering_get(txn, page->id, &earlier) &&
        (!earlier.row.size || rendering_read_dom(txn, page->packer, page->id, &earlier.row, &dom));
    page->earlier = earlier.row;
    page->earlier_dom.len = 0;
    buf_add(&page->earlier_dom, page->has_earlier ? dom : STR(""));
}

bool stored_page_find(struct stored_page *page, struct crawl *crawl, struct txn *txn, uint64_t id)
{
    page->id = id;
    if (!find_entry(page, txn))
        return false;
    const struct options *options = stored_page_options(page, crawl);
    const int64_t settings[] = {options->render, options->render_timeout, options->render_post};
    page->settings = hash_64((struct str){(const char *)settings, sizeof settings}, 0);
    return options->render != RENDER_NEVER;
}

bool stored_page_read(struct stored_page *page, struct crawl *crawl, struct txn *txn)
{
    if (!reader_open_fetch(&page->reader, crawl->conf, txn, page->entry.row.page, READER_MARKUP))
        return false;
    page->document = reader_document(&page->reader);
    read_earlier(page, txn);
    return document_is_html(page->document);
}

bool stored_page_last_rendering(struct stored_page *page, struct txn *txn, struct rendering_row *row,
                                struct str *dom)
{
    struct rendering last;
    struct page response;
    uint64_t id = rendering_in_force(txn, page->id, &last);
    if (!last.row.size && pages_get(txn, page->id, &response) && response.row.previous)
        id = rendering_in_force(txn, response.row.previous, &last);
    *row = last.row;
    return row->size && rendering_read_dom(txn, page->packer, id, row, dom);
}

/* The browser is told the type and the character set that the crawl has taken the page to have. */
struct reply stored_page_reply(struct stored_page *page)
{
    if (url_names_route(page->entry.url.text))
        return (struct reply){0};
    page->type.len = 0;
    buf_printf(&page->type, "%s; charset=%s",
               page->document->type == DOCUMENT_XHTML ? "application/xhtml+xml" : "text/html",
               charset_name(document_charset(page->document)));
    return (struct reply){page->reader.page.head, buf_str(&page->type), page->document->input.body};
}

/* NULL if it is not UTF-8. A domain with a leading dot includes its subdomains. */
static json_t *cookie_json(const struct cookie_fields *cookie)
{
    return json_pack("{ss% ss% so ss% sb}", "name", cookie->name.ptr ? cookie->name.ptr : "",
                     cookie->name.len, "value", cookie->value.ptr ? cookie->value.ptr : "", cookie->value.len,
                     "domain", json_sprintf("%s%.*s", cookie->subdomains ? "." : "", STR_ARG(cookie->domain)),
                     "path", cookie->path.ptr, cookie->path.len, "secure", cookie->secure);
}

json_t *stored_page_cookies(const struct stored_page *page, struct txn *txn)
{
    json_t *cookies = NULL;
    struct cookie_fields cookie;
    for (struct str lines = cookies_get(txn, domain_of(url_hostname(&page->entry.url))); lines.len;) {
        if (cookie_parse_line(str_cut(&lines, '\n'), &cookie) != COOKIE_LINE_COOKIE || cookie.http_only ||
            (cookie.expires && cookie.expires <= clock_wall()))
            continue;
        cookies = cookies ? cookies : mem_check(json_array());
        json_array_append_new(cookies, cookie_json(&cookie));
    }
    return cookies;
}

void stored_page_free(struct stored_page *page)
{
    reader_free(&page->reader);
    buf_free(&page->earlier_dom);
    buf_free(&page->url);
    buf_free(&page->type);
    if (page->packer)
        packer_free(page->packer);
}
