#include "report/broken.h"

#include <stdio.h>
#include <stdlib.h>

#include "archive/versions.h"
#include "base/json.h"
#include "web/html/fragment.h"
#include "web/http/headers.h"

enum { CACHED_NAMES = 400000, LINKS_IN_ONE_READ = 4096 };

/* A cache of the anchors (ids and names) that a fragment can point at, as hashes seeded with the page's id.
 */
struct names {
    struct set offered;
    struct set pages, html_pages; /* that have been read */
    size_t most_of_one;
    uint64_t page; /* the one in question */
    struct reader reader;
};

struct broken {
    const struct conf *conf;
    struct links links;
    struct names names;
    struct set reported; /* for this page */
    unsigned looked_up;
    struct buf url, end, location, fragment;
    char status[8];
};

struct broken *broken_new(void)
{
    struct broken *broken = mem_zalloc(sizeof *broken);
    broken->links.with_fragments = true;
    return broken;
}

static void forget_names(struct names *names)
{
    set_free(&names->offered);
    set_free(&names->pages);
    set_free(&names->html_pages);
}

static void offer_name(void *context, struct str name)
{
    struct names *names = context;
    set_add(&names->offered, hash_64(name, names->page));
}

static bool has_name(void *context, struct str name)
{
    const struct names *names = context;
    return set_has(&names->offered, hash_64(name, names->page));
}

static bool read_names(struct broken *broken, struct txn *txn, const struct url_entry *target)
{
    struct names *names = &broken->names;
    if (!reader_open(&names->reader, broken->conf, txn, target, READER_MARKUP)) {
        reader_pass_over(&names->reader);
        return false;
    }
    store_renew(txn);
    struct document *document = reader_document(&names->reader);
    if (!document_is_html(document))
        return false;
    size_t before = names->offered.count;
    fragment_each(document_text(document), document_syntax(document), offer_name, names);
    names->most_of_one = MAX(names->most_of_one, names->offered.count - before);
    return true;
}

static bool lacks_fragment(struct broken *broken, struct txn *txn, const struct url_entry *target)
{
    struct names *names = &broken->names;
    if (!broken->fragment.len || target->row.state != URL_FETCHED || target->row.status != 200 ||
        (target->row.flags & URL_TRUNCATED))
        return false;
    names->page = target->row.page;
    uint64_t hash = hash_64(STR(""), names->page);
    if (set_add(&names->pages, hash) && read_names(broken, txn, target))
        set_add(&names->html_pages, hash);
    return set_has(&names->html_pages, hash) &&
           fragment_find(buf_str(&broken->fragment), has_name, names) == FRAGMENT_MISSING;
}

static const char *status_text(struct broken *broken, int status)
{
    snprintf(broken->status, sizeof broken->status, "%d", status);
    return broken->status;
}

/* Moves `entry` to the end of its redirects, or as near as the crawl has come. Returns any problem with them.
 */
static const char *follow(struct broken *broken, struct txn *txn, struct url_entry *entry)
{
    for (int hops = 0; entry->row.state == URL_FETCHED && entry->row.status / 100 == 3; hops++) {
        struct page page;
        struct url next;
        if (!versions_get(txn, entry->url.text, entry->row.page, &page))
            break;
        broken->location.len = 0;
        enum url_result result = links_redirect(&broken->location, &entry->url, &page, &next);
        if (result == URL_INVALID)
            return status_text(broken, entry->row.status);
        if (result == URL_OK && hops == ROUTE_MAX_HOPS)
            return reason_name(REASON_TRAP);
        if (result != URL_OK || !urls_find(txn, &next, entry))
            break;
        broken->end.len = 0;
        buf_add(&broken->end, entry->url.text);
        if (entry->row.reason == REASON_TRAP)
            return reason_name(REASON_TRAP);

        /* A browser carries the fragment along, unless the redirect has its own. */
        struct str location = headers_get(page.head, STR("Location"));
        if (str_find_char(location, '#') != STR_NONE) {
            broken->fragment.len = 0;
            url_fragment(&broken->fragment, location);
        }
    }
    return NULL;
}

static const char *find_problem(struct broken *broken, struct txn *txn, const struct link *link,
                                struct url_entry *target)
{
    broken->url.len = broken->end.len = broken->fragment.len = 0;
    buf_add(&broken->url, target->url.text);
    buf_add(&broken->fragment, link->fragment);
    const char *problem = follow(broken, txn, target);
    if (problem)
        return problem;
    if (target->row.state == URL_FAILED && target->row.reason != REASON_CRASH) /* a crash is our own fault */
        return reason_name(target->row.reason);
    if (target->row.page && target->row.status >= 400)
        return status_text(broken, target->row.status);
    if (link->kind == REFERENCE_EMBED || !lacks_fragment(broken, txn, target))
        return NULL;
    buf_add_char(&broken->url, '#');
    buf_add(&broken->url, buf_str(&broken->fragment));
    return "fragment";
}

/* A redirect is blamed on the pages that link to it, unless it is a seed, which may have none. */
static bool is_referrer(const struct url_row *row)
{
    return row->route.role != ROLE_ROBOTS && (row->status / 100 != 3 || (row->flags & URL_SEED));
}

void broken_open(struct broken *broken, const struct conf *conf, struct txn *txn,
                 const struct url_entry *entry)
{
    /* The cache is emptied only between pages, and always has room for the target with the most anchors.
     * Otherwise that target would be parsed again for each link to it. */
    struct names *names = &broken->names;
    if (names->offered.count + names->pages.count > CACHED_NAMES + 2 * names->most_of_one)
        forget_names(names);
    set_free(&broken->reported);
    broken->conf = conf;
    broken->links.rest = STR("");
    if (is_referrer(&entry->row))
        links_open(&broken->links, conf, txn, entry);
}

bool broken_next(struct broken *broken, struct txn *txn, struct broken_link *link)
{
    for (struct link next; links_next(&broken->links, &next);) {
        if (++broken->looked_up % LINKS_IN_ONE_READ == 0)
            store_renew(txn);
        struct url_entry target;
        if (!urls_find(txn, &next.url, &target) || target.row.route.role == ROLE_ROBOTS)
            continue;
        const char *problem = find_problem(broken, txn, &next, &target);
        if (problem && set_add(&broken->reported, hash_64(buf_str(&broken->url), 0))) {
            *link = (struct broken_link){broken->links.from.text, buf_str(&broken->url), str_of(problem),
                                         buf_str(&broken->end), next.kind};
            return true;
        }
    }
    return false;
}

void broken_add_json(struct buf *out, const struct broken_link *link)
{
    json_open(out, NULL, '{');
    json_add_text(out, "from", link->from);
    json_add_text(out, "url", link->url);
    json_add_text(out, "problem", link->problem);
    json_add_text(out, "kind", str_of(links_kind_name(link->kind)));
    json_add_text_or_null(out, "redirected_to", link->end);
    json_close(out, '}');
}

void broken_free(struct broken *broken)
{
    links_free(&broken->links);
    reader_free(&broken->names.reader);
    forget_names(&broken->names);
    set_free(&broken->reported);
    buf_free(&broken->url);
    buf_free(&broken->end);
    buf_free(&broken->location);
    buf_free(&broken->fragment);
    free(broken);
}
