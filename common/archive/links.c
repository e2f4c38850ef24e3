#include "archive/links.h"

#include "frontier/route.h"
#include "web/http/headers.h"
#include "web/robots/robots.h"

static const struct {
    const char *name;
    enum route_step step;
} kinds[] = {
    [REFERENCE_LINK] = {"link", ROUTE_LINK},
    [REFERENCE_EMBED] = {"embed", ROUTE_EMBED},
    [REFERENCE_REDIRECT] = {"redirect", ROUTE_REDIRECT},
    [REFERENCE_REFRESH] = {"refresh", ROUTE_LINK},
    [REFERENCE_SITEMAP] = {"sitemap", ROUTE_SITEMAP},
};

const char *links_kind_name(enum reference_kind kind)
{
    return kinds[kind].name;
}

enum url_result links_redirect(struct buf *out, const struct url *from, const struct page *page,
                               struct url *to)
{
    struct str location = headers_get(page->head, STR("Location"));
    bool redirects = headers_is_redirect(page->row.status);
    return redirects && location.len ? url_resolve(out, from, location, NULL, to) : URL_NOT_WEB;
}

/* References come in the order of the page, so each line is counted once. */
static uint32_t line_of(struct links *links, const char *place)
{
    if (!place || !links->source.ptr || place < links->source.ptr ||
        place > links->source.ptr + links->source.len)
        return 0;
    struct str before = str_between(links->source.ptr, place);
    links->source = str_skip(links->source, before.len);
    for (size_t end; (end = str_find_char(before, '\n')) != STR_NONE; before = str_skip(before, end + 1))
        links->line++;
    return links->line;
}

/* Gives `link` its URL, and appends to `links->key` what tells it from other links. */
static bool resolve(struct links *links, const struct reference *reference, struct link *link)
{
    link->result = reference_resolve(&links->resolved, reference, &link->url);
    if (link->result == URL_OK) {
        if (url_userinfo(&link->url).len)
            url_without_userinfo(&links->bare, &link->url, &link->url);
        url_key(&links->key, &link->url);
        return true;
    }
    link->url = (struct url){.text = str_trim(reference->text)};
    buf_add(&links->key, link->url.text);
    return links->with_invalid && link->result != URL_NOT_WEB;
}

/* Each link goes into `found` as its struct, followed by its URL, its fragment and its text. */
static bool take(void *context, const struct reference *reference)
{
    struct links *links = context;
    struct link link = {.kind = reference->kind, .is_for_programs = reference->is_for_programs};
    links->resolved.len = links->bare.len = links->key.len = 0;
    if (!route_is_followed(links->follow, &links->route, kinds[link.kind].step) ||
        !resolve(links, reference, &link))
        return true;

    buf_add_char(&links->key, '#');
    size_t fragment_at = links->key.len;
    if (links->with_fragments)
        url_fragment(&links->key, reference->text);
    link.fragment = str_skip(buf_str(&links->key), fragment_at);
    if (set_add(&links->seen, hash_64(buf_str(&links->key), links->with_invalid && link.is_for_programs))) {
        link.line = line_of(links, reference->source.ptr);
        links->text.len = 0;
        if (links->has_anchors)
            anchor_add_text(&links->anchors, reference, &links->text);
        link.text = buf_str(&links->text);
        spill_add(&links->found, (struct str){(const char *)&link, sizeof link});
        spill_add(&links->found, link.url.text);
        spill_add(&links->found, link.fragment);
        spill_add(&links->found, link.text);
    }
    return true;
}

static void take_sitemap(void *context, struct str text)
{
    struct links *links = context;
    take(links, &(struct reference){text, &links->from, .kind = REFERENCE_SITEMAP});
}

static void remember(struct links *links, const struct url_entry *entry)
{
    links->from_text.len = 0;
    buf_add(&links->from_text, entry->url.text);
    links->from = entry->url;
    links->from.text = buf_str(&links->from_text);
    links->route = entry->row.route;
    links->follow = entry->row.follow;
    links->is_html = false;
}

bool links_may_have(const struct url_row *row)
{
    if (row->state != URL_FETCHED || row->status >= 400)
        return false;
    if (row->route.role == ROLE_ROBOTS)
        return row->status / 100 == 2;
    return row->follow != FOLLOW_REDIRECTS || row->status / 100 == 3;
}

static void find(struct links *links, struct reader *reader)
{
    struct document *document = reader_document(reader);
    links->is_html = document_is_html(document);
    if (links->is_html)
        links->follow = route_follow_level_in_html(links->follow, &links->route);
    links->has_anchors = links->with_text && links->is_html;
    if (links->has_anchors)
        anchor_begin(&links->anchors, document_text(document), document_syntax(document));
    bool has_lines = links->has_anchors || (links->with_text && document->type == DOCUMENT_CSS);
    links->source = has_lines ? document_text(document) : (struct str){0};
    links->line = 1;
    spill_reset(&links->found);
    if (links->route.role == ROLE_ROBOTS)
        robots_each_sitemap(document->input.body, take_sitemap, links);
    else
        document_links(document, take, links);
    set_free(&links->seen);
    links->rest = spill_view(&links->found);
}

void links_find(struct links *links, const struct url_entry *entry, struct reader *reader)
{
    remember(links, entry);
    find(links, reader);
}

void links_open(struct links *links, const struct conf *conf, struct txn *txn, const struct url_entry *entry)
{
    struct store *store = txn->store;
    links->rest = STR("");
    remember(links, entry);
    if (!links_may_have(&entry->row))
        return;
    if (!reader_open(&links->reader, conf, txn, entry, READER_MARKUP)) {
        reader_pass_over(&links->reader);
        return;
    }
    store_end(txn);
    find(links, &links->reader);
    store_read(store, txn);
}

bool links_next(struct links *links, struct link *link)
{
    if (!links->rest.len)
        return false;
    memcpy(link, links->rest.ptr, sizeof *link);
    link->url.text.ptr = links->rest.ptr + sizeof *link;
    link->fragment.ptr = link->url.text.ptr + link->url.text.len;
    link->text.ptr = link->fragment.ptr + link->fragment.len;
    links->rest =
        str_skip(links->rest, sizeof *link + link->url.text.len + link->fragment.len + link->text.len);
    return true;
}

void links_free(struct links *links)
{
    buf_free(&links->from_text);
    buf_free(&links->resolved);
    buf_free(&links->bare);
    buf_free(&links->key);
    buf_free(&links->text);
    reader_free(&links->reader);
    spill_free(&links->found);
    *links = (struct links){0};
}
