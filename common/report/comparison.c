#include "report/comparison.h"

#include "archive/links.h"
#include "archive/versions.h"
#include "base/diff.h"
#include "base/map.h"
#include "base/utf8.h"
#include "web/html/quoted_html.h"
#include "web/http/headers.h"

enum { LARGEST_DIFFED_FILE = 32 * MIB, SECONDS_DIGITS = 10, MILLISECONDS_DIGITS = 13 };

/* Such as "1710000000", with or without milliseconds. */
static bool is_unix_time(struct str text)
{
    return (text.len == SECONDS_DIGITS || text.len == MILLISECONDS_DIGITS) && text.ptr[0] == '1' &&
           str_to_u64(text, &(uint64_t){0});
}

/* Whether a query parameter is likely to differ in each response: a one-time token, a signature or the time.
 */
static bool is_volatile(struct str parameter)
{
    struct str value = parameter, name = str_cut(&value, '=');
    struct str parts = STR("token nonce csrf xsrf sectok sesskey signature expires x-amz- utm_");
    for (struct str part; (part = tree_next_name(&parts)).len;)
        if (str_find_nocase(name, part) != STR_NONE)
            return true;
    struct str clocks = STR("_ t ts v cb time timestamp");
    for (struct str clock; (clock = tree_next_name(&clocks)).len;)
        if (str_equal_nocase(name, clock))
            return is_unix_time(value);
    return is_unix_time(parameter);
}

/* Adds a line for a link, without its session id and its volatile parameters. */
static void add_link(struct buf *out, const char *label, struct str target)
{
    struct buf key = {0};
    struct str fragment = target, address = str_cut(&fragment, '#');
    struct url url;
    if (url_split(address, &url))
        url_key(&key, &url);
    else
        buf_add(&key, address);
    struct str query = buf_str(&key);
    buf_printf(out, "%s: ", label);
    buf_add(out, str_cut(&query, '?'));
    for (char separator = '?'; query.len;) {
        struct str parameter = str_cut(&query, '&');
        if (!is_volatile(parameter)) {
            buf_printf(out, "%c%.*s", separator, STR_ARG(parameter));
            separator = '&';
        }
    }
    buf_printf(out, "%s%.*s\n", fragment.len ? "#" : "", STR_ARG(fragment));
    buf_free(&key);
}

/* Blank lines are left out, since they depend on the markup. */
static void add_prose(struct comparison *comparison, struct comparison_version *version,
                      const struct prose_options *options, struct buf *out)
{
    struct prose *prose = &comparison->prose;
    struct document *document = reader_document(&version->reader);
    prose_read(prose, &(struct prose_input){.html = document_text(document),
                                            .syntax = document_syntax(document),
                                            .url = document->input.url,
                                            .charset = document_charset(document),
                                            .options = options,
                                            .wants_links = true});
    for (struct str rest = buf_str(&prose->text); rest.len;) {
        struct str line = str_cut(&rest, '\n');
        buf_add(out, line);
        buf_add(out, line.len ? STR("\n") : STR(""));
    }
    for (struct str rest = buf_str(&prose->links); rest.len;)
        add_link(out, "link", str_cut(&rest, '\n'));
    version->is_opaque |= prose->truncated;
    version->has_match |= !prose->selects_nothing;
}

static bool add_entry(void *context, const struct reference *reference)
{
    struct buf resolved = {0}, bare = {0};
    struct url url;
    if (reference_resolve(&resolved, reference, &url) == URL_OK) {
        url_without_userinfo(&bare, &url, &url);
        add_link(context, "link", url.text);
    }
    buf_free(&resolved);
    buf_free(&bare);
    return true;
}

static bool is_data(struct str media)
{
    return str_ends(media, STR("json")) || str_ends(media, STR("xml"));
}

static void add_printable_lines(struct buf *out, struct str text)
{
    while (text.len) {
        struct str line = str_cut(&text, '\n');
        line.len -= str_ends(line, STR("\r"));
        do {
            utf8_add_printable(out, str_cut(&line, '\t'));
            buf_add_char(out, line.len ? '\t' : '\n');
        } while (line.len);
    }
}

/* The HTML within an API's answer has tokens in its markup, just as a page has. */
static void add_data(struct buf *out, struct str text, struct str media)
{
    struct buf emptied = {0};
    quoted_html_empty_attributes(&emptied, text,
                                 str_ends(media, STR("xml")) ? QUOTED_HTML_IN_XML : QUOTED_HTML_IN_JSON);
    add_printable_lines(out, buf_str(&emptied));
    buf_free(&emptied);
}

/* Fills in `text`. A version is opaque if that does not stand for all of its content. */
static void read_version(struct comparison *comparison, struct comparison_version *version)
{
    struct reader *reader = &version->reader;
    if (!version->is_there)
        return;
    if (reader->page.row.status != 200)
        buf_printf(&version->text, "status: %d\n", reader->page.row.status);
    struct buf location = {0};
    struct url target;
    bool redirects = links_redirect(&location, &reader->url, &reader->page, &target) == URL_OK;
    if (redirects)
        add_link(&version->text, "location", target.text);
    buf_free(&location);
    if (redirects)
        return;

    struct document *document = reader_document(reader);
    struct str media = headers_content_type(reader->page.head).media;
    bool fits = MAX(reader->page.row.size, document->input.body.len) <= LARGEST_DIFFED_FILE;
    version->is_html = document_is_html(document);
    if (version->is_html) {
        add_prose(comparison, version, comparison->options, &version->text);
    } else if (document->type == DOCUMENT_FEED || document->type == DOCUMENT_SITEMAP) {
        document_links(document, add_entry, &version->text);
    } else if (is_data(media) && fits && !reader->is_partial) {
        add_data(&version->text, document_text(document), media);
    } else {
        version->is_opaque = true;
        if (comparison->wants_diff && fits && (is_data(media) || str_starts_nocase(media, STR("text/"))))
            add_printable_lines(&version->text, document_text(document));
    }
}

/* How often a line occurs in the old version less how often in the new: in the main text, and in the whole.
 */
struct balance {
    int64_t in_main, in_whole;
};

static struct balance *balance_of(struct map *balances, struct arena *arena, struct str line)
{
    struct balance *balance = map_get(balances, line);
    if (!balance)
        map_put(balances, line, balance = arena_zalloc(arena, sizeof *balance));
    return balance;
}

/* Finding the main text is a guess, so a new sidebar can tip a doubtful block in or out of it. Such a line
 * differs between the main texts though the whole pages have it equally often. This leaves it out of both. */
static void drop_doubtful_lines(struct comparison *comparison)
{
    struct comparison_version *versions[] = {&comparison->old, &comparison->now};
    struct prose_options whole = {.drop = comparison->options ? comparison->options->drop : NULL,
                                  .whole = true};
    struct map balances = {0};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        add_prose(comparison, versions[i], &whole, &versions[i]->whole);
        for (struct str rest = arena_copy(&arena, buf_str(&versions[i]->text)); rest.len;)
            balance_of(&balances, &arena, str_cut(&rest, '\n'))->in_main += i ? -1 : 1;
        for (struct str rest = buf_str(&versions[i]->whole); rest.len;)
            balance_of(&balances, &arena, str_cut(&rest, '\n'))->in_whole += i ? -1 : 1;
    }
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct str rest = arena_copy(&arena, buf_str(&versions[i]->text));
        for (versions[i]->text.len = 0; rest.len;) {
            struct str line = str_cut(&rest, '\n');
            const struct balance *balance = map_get(&balances, line);
            if (!balance->in_main || balance->in_whole)
                buf_printf(&versions[i]->text, "%.*s\n", STR_ARG(line));
        }
    }
    map_free(&balances);
    arena_free(&arena);
}

static bool texts_differ(struct comparison *comparison)
{
    const struct comparison_version *old = &comparison->old, *now = &comparison->now;
    const struct prose_options *options = comparison->options;
    bool is_guess = old->is_html && now->is_html && !(options && (options->select || options->whole)) &&
                    old->reader.page.row.status == now->reader.page.row.status;
    if (is_guess && !str_equal(buf_str(&old->text), buf_str(&now->text)))
        drop_doubtful_lines(comparison);
    return old->is_opaque || now->is_opaque || !str_equal(buf_str(&old->text), buf_str(&now->text));
}

static void write_label(struct buf *out, const char *mark, const struct comparison_version *version)
{
    if (version->is_there)
        buf_printf(out, "%s %.*s\tpass %u\n", mark, STR_ARG(version->reader.url.text),
                   version->reader.page.row.pass);
    else
        buf_printf(out, "%s /dev/null\n", mark);
}

static void write_diff(struct comparison *comparison)
{
    struct buf *out = &comparison->diff;
    write_label(out, "---", &comparison->old);
    write_label(out, "+++", &comparison->now);
    size_t header = out->len;
    diff_write(out, buf_str(&comparison->old.text), buf_str(&comparison->now.text));
    if (out->len > header)
        return;
    out->len = 0;
    if (comparison->old.is_there && comparison->now.is_there)
        buf_add(out, STR("Binary files differ\n"));
}

/* Images, scripts and style sheets are parts of a page. HTML in a frame is a document of its own. */
static bool is_embed(struct txn *txn, const struct url_entry *entry, const struct change *change)
{
    if (entry->row.route.step == ROUTE_SCRIPT)
        return true;
    if (entry->row.route.flags & ROUTE_ASSET || !entry->row.route.embeds)
        return entry->row.route.flags & ROUTE_ASSET;
    struct page page;
    versions_get(txn, entry->url.text, change->kind == CHANGE_GONE ? change->old_page : entry->row.page,
                 &page);
    return str_find_nocase(headers_content_type(page.head).media, STR("html")) == STR_NONE;
}

static enum reader_need need_of(const struct comparison *comparison, struct txn *txn, uint64_t id)
{
    struct page page;
    bool is_small_data = pages_get(txn, id, &page) && is_data(headers_content_type(page.head).media) &&
                         page.row.size <= LARGEST_DIFFED_FILE;
    return comparison->wants_diff || is_small_data ? READER_BODY : READER_MARKUP;
}

/* `id` is 0 for a version that is not there. */
static bool open_version(struct comparison *comparison, struct comparison_version *version, struct txn *txn,
                         uint64_t id, uint64_t dom)
{
    version->text.len = version->whole.len = 0;
    version->is_html = version->is_opaque = version->has_match = false;
    version->is_there = id != 0;
    if (!id ||
        (reader_open_fetch(&version->reader, comparison->conf, txn, id, need_of(comparison, txn, id)) &&
         reader_add_dom(&version->reader, txn, dom)))
        return true;
    comparison->damage = version->reader.damage;
    return false;
}

bool comparison_run(struct comparison *comparison, struct txn *txn, const struct url_entry *entry,
                    struct change *change)
{
    struct comparison_version *old = &comparison->old, *now = &comparison->now;
    comparison->diff.len = 0;
    comparison->selects_nothing = false;
    if (change->kind == CHANGE_NONE || change->kind == CHANGE_UNKNOWN)
        return true;
    change->what = is_embed(txn, entry, change) ? CHANGE_IN_EMBED : CHANGE_IN_CONTENT;
    if (change->what == CHANGE_IN_EMBED || (change->kind != CHANGE_CHANGED && !comparison->wants_diff))
        return true;

    if (!open_version(comparison, old, txn, change->kind == CHANGE_NEW ? 0 : change->old_page,
                      change->old_dom) ||
        !open_version(comparison, now, txn, change->kind == CHANGE_GONE ? 0 : entry->row.page, change->dom))
        return false;
    read_version(comparison, old);
    read_version(comparison, now);
    comparison->selects_nothing = old->is_html && now->is_html && !old->has_match && !now->has_match;
    if (change->kind == CHANGE_CHANGED && !texts_differ(comparison))
        change->what = CHANGE_IN_MARKUP;
    else if (comparison->wants_diff)
        write_diff(comparison);
    return true;
}

static void free_version(struct comparison_version *version)
{
    reader_free(&version->reader);
    buf_free(&version->text);
    buf_free(&version->whole);
}

void comparison_free(struct comparison *comparison)
{
    free_version(&comparison->old);
    free_version(&comparison->now);
    prose_free(&comparison->prose);
    buf_free(&comparison->diff);
}
