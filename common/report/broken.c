#include "report/broken.h"

#include <stdio.h>
#include <stdlib.h>

#include "archive/versions.h"
#include "base/json.h"
#include "report/refusal.h"
#include "web/html/fragment.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

enum { CACHED_NAMES = 400000, LINKS_IN_ONE_READ = 4096, LONGEST_INVALID = 500 };

/* Cloudflare puts this in place of a mail address, and a script puts the address back. */
#define MASKED_MAIL STR("/cdn-cgi/l/email-protection")

static const char *const unchecked_texts[UNCHECKED_COUNT] = {
    [REASON_SCOPE] = "outside the scope; --check-links fetches those that no pattern excludes",
    [UNCHECKED_QUEUED] = "still queued",
    [UNCHECKED_NOFOLLOW] = "on a page that says nofollow; see --nofollow",
    [UNCHECKED_ELSEWHERE] = "another node's",
    [UNCHECKED_REFUSED] = "the site refuses robots",
    [UNCHECKED_FRAGMENT] = "the page is there, but it is cut, or its fragment needs a script",
    [UNCHECKED_FOR_PROGRAMS] = "meant for programs, and no reader can follow it",
    [UNCHECKED_DAMAGED] = "the stored page is damaged",
    [UNCHECKED_UNKNOWN] = "not taken up by the crawl, as past a limit on links",
    [UNCHECKED_IGNORED] = "matched by --ignore",
    [UNCHECKED_ACCEPTED] = "answered with a status of --accept",
};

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
    const struct broken_excuses *excuses;
    uint64_t unchecked[UNCHECKED_COUNT];
    uint64_t cut_pages;
    bool says_nofollow; /* this page */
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
    static const struct broken_excuses none;
    broken->excuses = &none;
    broken->links.with_fragments = broken->links.with_text = broken->links.with_invalid = true;
    return broken;
}

void broken_excuse(struct broken *broken, const struct broken_excuses *excuses)
{
    broken->excuses = excuses;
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

static enum fragment_result find_fragment(struct broken *broken, struct txn *txn,
                                          const struct url_entry *target)
{
    struct names *names = &broken->names;
    names->page = target->row.page;
    uint64_t hash = hash_64(STR(""), names->page);
    if (set_add(&names->pages, hash) && read_names(broken, txn, target))
        set_add(&names->html_pages, hash);
    if (!set_has(&names->html_pages, hash))
        return FRAGMENT_FOUND;
    enum fragment_result result = fragment_find(buf_str(&broken->fragment), has_name, names);
    return result == FRAGMENT_MISSING && (target->row.flags & URL_TRUNCATED) ? FRAGMENT_UNCHECKABLE : result;
}

/* Counts the link, and returns that it has no known problem. */
static const char *unchecked(struct broken *broken, int cause)
{
    broken->unchecked[cause]++;
    return NULL;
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
        struct str location = headers_get(page.head, STR("Location"));
        if (result == URL_INVALID || (headers_is_redirect(entry->row.status) && !location.len))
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
        if (str_find_char(location, '#') != STR_NONE) {
            broken->fragment.len = 0;
            url_fragment(&broken->fragment, location);
        }
    }
    return NULL;
}

static const char *problem_of_status(struct broken *broken, int status)
{
    const struct filter *accepted = &broken->excuses->accepted;
    if (accepted->by_status && filter_passes(accepted, STR(""), status, STR("")))
        return unchecked(broken, UNCHECKED_ACCEPTED);
    return status_text(broken, status);
}

static const char *problem_of_response(struct broken *broken, struct txn *txn, const struct link *link,
                                       const struct url_entry *target)
{
    int status = target->row.status;
    bool has_fragment = broken->fragment.len && link->kind != REFERENCE_EMBED && status == 200;
    if (status == 200 && !has_fragment)
        return NULL;
    struct reader *reader = &broken->names.reader;
    bool needs_body = refusal_may_be_in_body(status);
    if (!reader_open(reader, broken->conf, txn, target, needs_body ? READER_MARKUP : READER_HEAD)) {
        reader_pass_over(reader);
        return unchecked(broken, UNCHECKED_DAMAGED);
    }
    if (refusal_in_head(reader->page.head) || (needs_body && refusal_in_body(reader_body(reader))))
        return unchecked(broken, UNCHECKED_REFUSED);
    if (status >= 400)
        return problem_of_status(broken, status);
    if (!has_fragment)
        return NULL;
    enum fragment_result result = find_fragment(broken, txn, target);
    if (result != FRAGMENT_MISSING)
        return result == FRAGMENT_FOUND ? NULL : unchecked(broken, UNCHECKED_FRAGMENT);
    buf_add_char(&broken->url, '#');
    buf_add(&broken->url, buf_str(&broken->fragment));
    return "fragment";
}

static const char *problem_of_target(struct broken *broken, struct txn *txn, const struct link *link,
                                     struct url_entry *target)
{
    const char *problem = follow(broken, txn, target);
    const struct url_row *row = &target->row;
    if (problem)
        return problem;
    /* A crash is our own fault, and a person may have the login that we lack. */
    if (row->state == URL_FAILED && row->reason != REASON_CRASH && row->reason != REASON_LOGIN)
        return reason_name(row->reason);
    if (row->state == URL_ELSEWHERE)
        return unchecked(broken, UNCHECKED_ELSEWHERE);
    if (row->reason == REASON_TYPE) /* its head was good, and its body was not wanted */
        return NULL;
    if (row->state == URL_FAILED || !row->page)
        return unchecked(broken, row->reason ? row->reason : UNCHECKED_QUEUED);
    return problem_of_response(broken, txn, link, target);
}

/* What is no URL may hold any bytes, and is to stay on one line and in one column. */
static void add_as_written(struct buf *out, struct str text)
{
    for (size_t i = 0; i < MIN(text.len, LONGEST_INVALID); i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        buf_printf(out, c < ' ' || c > '~' ? "%%%02X" : "%c", c);
    }
}

static bool is_ignored(struct broken *broken, const struct link *link)
{
    const struct patterns *ignored = &broken->excuses->ignored;
    if (!ignored->count)
        return false;
    struct buf *whole = &broken->location;
    whole->len = 0;
    buf_printf(whole, "%.*s#%.*s", STR_ARG(link->url.text), STR_ARG(link->fragment));
    return patterns_match(ignored, link->url.text) ||
           (link->fragment.len && patterns_match(ignored, buf_str(whole)));
}

/* "#section" on a hash route is a place in that route, and not in its document as that shows without one. */
static const struct url *target_of(const struct url *from, const struct link *link)
{
    bool stays = url_names_route(from->text) && link->fragment.len && !strchr("/!", link->fragment.ptr[0]) &&
                 str_equal(url_without_variant(from).text, link->url.text);
    return stays ? from : &link->url;
}

/* In "#/about#team", the anchor "team" can be checked once the route has been rendered. The route itself
 * cannot, since an application shows some page for any route. */
static void enter_route(struct broken *broken, struct txn *txn, struct url_entry *target)
{
    struct buf link = {0}, text = {0};
    struct url route;
    struct url_entry entry;
    struct str anchor = buf_str(&broken->fragment);
    str_cut(&anchor, '#');
    if (!anchor.len)
        return;
    buf_printf(&link, "#%.*s", STR_ARG(buf_str(&broken->fragment)));
    if (url_add_route(&text, &target->url, buf_str(&link), &route) && urls_find(txn, &route, &entry) &&
        entry.row.rendering == URL_RENDERED) {
        *target = entry;
        memmove(broken->fragment.ptr, anchor.ptr, anchor.len);
        broken->fragment.len = anchor.len;
    }
    buf_free(&link);
    buf_free(&text);
}

/* Leaves the link's URL in `broken->url`. */
static const char *find_problem(struct broken *broken, struct txn *txn, const struct link *link)
{
    broken->url.len = broken->end.len = broken->fragment.len = 0;
    if (is_ignored(broken, link))
        return unchecked(broken, UNCHECKED_IGNORED);
    if (link->is_for_programs || (link->result == URL_OK && str_starts(url_path(&link->url), MASKED_MAIL)))
        return unchecked(broken, UNCHECKED_FOR_PROGRAMS);
    if (link->result == URL_INVALID) {
        add_as_written(&broken->url, link->url.text);
        return "invalid";
    }
    struct url_entry target;
    if (link->result != URL_OK || !urls_find(txn, target_of(&broken->links.from, link), &target))
        return unchecked(broken, broken->says_nofollow ? UNCHECKED_NOFOLLOW : UNCHECKED_UNKNOWN);
    buf_add(&broken->fragment, link->fragment);
    enter_route(broken, txn, &target);
    buf_add(&broken->url, target.url.text);
    return problem_of_target(broken, txn, link, &target);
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
    broken->says_nofollow = entry->row.flags & URL_NOFOLLOW;
    broken->links.rest = STR("");
    if (!is_referrer(&entry->row))
        return;
    links_open(&broken->links, conf, txn, entry);
    broken->cut_pages += broken->links.is_html && (entry->row.flags & URL_TRUNCATED);
}

bool broken_next(struct broken *broken, struct txn *txn, struct broken_link *link)
{
    for (struct link next; links_next(&broken->links, &next);) {
        if (++broken->looked_up % LINKS_IN_ONE_READ == 0)
            store_renew(txn);
        const char *problem = find_problem(broken, txn, &next);
        if (problem && set_add(&broken->reported, hash_64(buf_str(&broken->url), 0))) {
            *link = (struct broken_link){broken->links.from.text,
                                         buf_str(&broken->url),
                                         str_of(problem),
                                         buf_str(&broken->end),
                                         next.kind,
                                         next.text,
                                         next.line};
            return true;
        }
    }
    return false;
}

uint64_t broken_unchecked(const struct broken *broken, int cause)
{
    return broken->unchecked[cause];
}

uint64_t broken_cut_pages(const struct broken *broken)
{
    return broken->cut_pages;
}

const char *broken_unchecked_text(int cause)
{
    return unchecked_texts[cause] ? unchecked_texts[cause] : reason_meaning((enum reason)cause);
}

void broken_add_members(struct buf *out, const struct broken_link *link)
{
    json_add_text(out, "from", link->from);
    json_add_text(out, "url", link->url);
    json_add_text(out, "problem", link->problem);
    json_add_text(out, "kind", str_of(links_kind_name(link->kind)));
    json_add_text_or_null(out, "redirected_to", link->end);
    json_add_text(out, "text", link->text);
    if (link->line)
        json_add_int(out, "line", link->line);
    else
        json_add_text_or_null(out, "line", STR(""));
}

void broken_add_json(struct buf *out, const struct broken_link *link)
{
    json_open(out, NULL, '{');
    broken_add_members(out, link);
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
