#include "report/left_out.h"

#include "archive/links.h"
#include "base/human.h"
#include "base/map.h"
#include "base/utf8.h"
#include "report/shapes.h"
#include "store/notes.h"

enum {
    SHAPES_NAMED = 5,
    LONGEST_SHOWN = 200,
    URLS_IN_ONE_TXN = 10000,
    /* So that neither the end of a huge crawl nor `why` keeps the user waiting. */
    MOST_URLS_COUNTED = 2000000,
    MOST_PAGES_PARSED = 5000,
};

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void summarise_junk(struct remarks *remarks, struct txn *txn)
{
    struct shapes_list list;
    shapes_list(&list, txn, SHAPES_BY_SKIPPED, SHAPES_NAMED);
    remarks_add(remarks, "junk",
                "%s shape%s of URL brought nothing new; `--junk fetch` fetches them all the same",
                human_count(list.total).text, plural(list.total));
    for (const struct shapes_item *item = list.items; item < list.items + list.count; item++)
        remarks_add(remarks, "", "%7s skipped of %.*s%.*s", human_count(item->row.skipped).text,
                    STR_ARG(item->origin), STR_ARG(str_head(item->label, LONGEST_SHOWN)));
    if (list.total > list.count)
        remarks_add(remarks, "", "`ringcrawl shapes` lists the others");
    shapes_list_free(&list);
}

/* The URLs that one of the user's patterns has removed, or the lack of a match in `include`. */
struct removal {
    struct removal *next;
    const char *option;
    struct str pattern;
    uint64_t count;
};

static bool has_patterns(const struct conf *conf)
{
    for (const struct options *section = conf->sections; section < conf->sections + conf->section_count;
         section++)
        if (section->include.count || section->exclude.count || section->block.count)
            return true;
    return false;
}

static void add_removal(struct remarks *remarks, const struct removal *removal, bool is_complete)
{
    struct buf pattern = {0};
    utf8_add_printable(&pattern, str_head(removal->pattern, LONGEST_SHOWN));
    remarks_add(remarks, removal->option, "%s%s URL%s %s%s", is_complete ? "" : "at least ",
                human_count(removal->count).text, plural(removal->count),
                removal->pattern.len ? "removed by " : "matched none of its patterns", buf_cstr(&pattern));
    buf_free(&pattern);
}

/* A row does not store which pattern refused it, since patterns come and go. So the rules are asked again. */
static void summarise_patterns(struct remarks *remarks, struct txn *txn, struct scope *scope)
{
    struct arena arena = {0};
    struct map by_key = {0};
    struct buf key = {0};
    struct removal *first = NULL, **end = &first;
    struct url_entry entry = {0};
    for (unsigned count = 1; count <= MOST_URLS_COUNTED && urls_next(txn, &entry); count++) {
        if ((entry.row.flags & URL_OUT_OF_RULES) &&
            scope_judge(scope, txn, &entry.url, &entry.row.route).reason && scope->option) {
            key.len = 0;
            buf_printf(&key, "%s %s", scope->option, scope->pattern ? scope->pattern : "");
            struct removal *removal = map_get(&by_key, buf_str(&key));
            if (!removal) {
                removal = *end = arena_alloc(&arena, sizeof *removal);
                *removal = (struct removal){.option = scope->option, .pattern = str_of(scope->pattern)};
                end = &removal->next;
                map_put(&by_key, arena_copy(&arena, buf_str(&key)), removal);
            }
            removal->count++;
        }
        if (count % URLS_IN_ONE_TXN == 0)
            store_renew(txn);
    }
    for (bool is_complete = !urls_next(txn, &entry); first; first = first->next)
        add_removal(remarks, first, is_complete);
    buf_free(&key);
    map_free(&by_key);
    arena_free(&arena);
}

void left_out_summarise(struct remarks *remarks, struct txn *txn, struct scope *scope)
{
    const struct totals totals = txn->totals;
    if (totals.reasons[REASON_JUNK])
        summarise_junk(remarks, txn);
    if (totals.held_back)
        remarks_add(remarks, "nofollow",
                    "%s page%s had new links but said nofollow; `--nofollow ignore` follows them",
                    human_count(totals.held_back).text, plural(totals.held_back));
    if ((totals.reasons[REASON_SCOPE] || totals.reasons[REASON_BLOCKED]) && has_patterns(scope->conf))
        summarise_patterns(remarks, txn, scope);
}

static bool links_to(struct links *links, struct str key)
{
    struct buf other = {0};
    bool found = false;
    for (struct link link; !found && links_next(links, &link); other.len = 0) {
        url_key(&other, &link.url);
        found = str_equal(buf_str(&other), key);
    }
    buf_free(&other);
    return found;
}

bool left_out_find_nofollow(struct buf *out, struct txn *txn, const struct conf *conf, const struct url *url,
                            bool *is_complete)
{
    struct links links = {0};
    struct buf key = {0};
    url_key(&key, url);
    bool found = false;
    unsigned parsed = 0;
    /* Rows that a release wrote are not counted in `held_back`. */
    bool may_have = txn->totals.held_back || txn->totals.first_format == 2;
    for (struct url_entry entry = {0};
         may_have && !found && parsed < MOST_PAGES_PARSED && urls_next(txn, &entry);) {
        if (entry.row.flags & URL_NOFOLLOW) {
            parsed++;
            links_open(&links, conf, txn, &entry);
            found = links_to(&links, buf_str(&key));
        }
    }
    if (found)
        buf_add(out, links.from.text);
    *is_complete = found || parsed < MOST_PAGES_PARSED;
    buf_free(&key);
    links_free(&links);
    return found;
}

void left_out_add_rule(struct buf *out, struct txn *txn, struct scope *scope, const struct url_entry *entry)
{
    struct shape shape;
    struct note note;
    if (entry->row.flags & URL_OUT_OF_RULES) {
        scope_judge(scope, txn, &entry->url, &entry->row.route);
        buf_printf(out, "%s%s%s", scope->rule, scope->pattern ? ": " : "",
                   scope->pattern ? scope->pattern : "");
    } else if (entry->row.reason == REASON_JUNK && shapes_of_url(txn, &entry->row, &shape)) {
        buf_printf(out, "its shape has brought nothing new: %.*s", STR_ARG(shape.label));
    } else {
        buf_add(out, notes_last(txn, entry->id, &note) && note.detail.len
                         ? note.detail
                         : str_of(reason_meaning(entry->row.reason)));
    }
}
