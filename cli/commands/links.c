/* links - list the links between the URLs of a crawl, or those that are broken. */
#include "base/human.h"
#include "base/json.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/commands/lookup.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "report/broken.h"

struct listing {
    struct crawl crawl;
    struct txn txn;
    struct output output;
    bool json;
    struct links links;
    struct broken *broken; /* NULL for the whole graph */
    uint64_t only;         /* the id of the URL that was asked about, or 0 */
    struct buf only_key, key;
    uint64_t rows, pages;
};

static bool is_wanted(struct listing *listing, uint64_t from, struct str to)
{
    struct url url;
    if (!listing->only || from == listing->only)
        return true;
    url_split(str_head(to, str_find_char(to, '#')), &url);
    listing->key.len = 0;
    url_key(&listing->key, &url);
    return str_equal(buf_str(&listing->key), buf_str(&listing->only_key));
}

static void end_row(struct listing *listing)
{
    listing->rows++;
    buf_add_char(&listing->output.pending, '\n');
    output_breathe(&listing->output, &listing->txn);
}

static void add_link(struct buf *out, bool json, struct str from, const struct link *link)
{
    if (!json) {
        buf_printf(out, "%.*s\t%.*s\t%s", STR_ARG(from), STR_ARG(link->url.text),
                   links_kind_name(link->kind));
        return;
    }
    json_open(out, NULL, '{');
    json_add_text(out, "from", from);
    json_add_text(out, "url", link->url.text);
    json_add_text(out, "kind", str_of(links_kind_name(link->kind)));
    json_close(out, '}');
}

static void list_all(struct listing *listing, const struct url_entry *entry)
{
    struct link link;
    links_open(&listing->links, listing->crawl.conf, &listing->txn, entry);
    while (links_next(&listing->links, &link)) {
        if (is_wanted(listing, entry->id, link.url.text)) {
            add_link(&listing->output.pending, listing->json, listing->links.from.text, &link);
            end_row(listing);
        }
    }
}

static void list_broken(struct listing *listing, const struct url_entry *entry)
{
    struct buf *out = &listing->output.pending;
    struct broken_link link;
    broken_open(listing->broken, listing->crawl.conf, &listing->txn, entry);
    while (broken_next(listing->broken, &listing->txn, &link)) {
        if (!is_wanted(listing, entry->id, link.url))
            continue;
        if (listing->json)
            broken_add_json(out, &link);
        else
            buf_printf(out, "%.*s\t%.*s\t%.*s", STR_ARG(link.from), STR_ARG(link.url), STR_ARG(link.problem));
        end_row(listing);
    }
}

static void list_page(struct listing *listing, const struct url_entry *entry)
{
    uint64_t before = listing->rows;
    (listing->broken ? list_broken : list_all)(listing, entry);
    listing->pages += listing->rows > before;
}

/* With a URL given, its own links are listed first. Finding the links to it means parsing every page. */
static void begin_with(struct listing *listing, const char *typed)
{
    struct buf text = {0};
    struct url_entry entry;
    lookup_need(&listing->txn, typed, &text, &entry);
    listing->only = entry.id;
    url_key(&listing->only_key, &entry.url);
    list_page(listing, &entry);
    buf_free(&text);
}

static void summarise(const struct listing *listing)
{
    uint64_t queued = listing->txn.totals.states[URL_QUEUED];
    if (listing->rows)
        log_warn("%s broken link%s on %s page%s", human_count(listing->rows).text,
                 listing->rows == 1 ? "" : "s", human_count(listing->pages).text,
                 listing->pages == 1 ? "" : "s");
    else
        log_warn("no broken links");
    if (queued)
        log_warn("links to URLs that are still queued (%s) are not checked yet", human_count(queued).text);
}

static enum exit_code run(struct args *args)
{
    struct listing listing = {.json = args_has(args, "json"),
                              .broken = args_has(args, "broken") ? broken_new() : NULL};
    struct txn *txn = &listing.txn;
    crawl_open(&listing.crawl, args->dir, STORE_READ);
    output_open(&listing.output, NULL);

    store_read(listing.crawl.store, txn);
    if (args->operand_count)
        begin_with(&listing, args->operands[0]);
    progress_begin("reading", "URLs", txn->totals.last_url);
    for (struct url_entry entry = {0}; urls_next(txn, &entry); output_breathe(&listing.output, txn)) {
        if (entry.id != listing.only)
            list_page(&listing, &entry);
        progress_update(entry.id);
    }
    store_end(txn);

    progress_clear();
    output_close(&listing.output);
    enum exit_code code = listing.broken && listing.rows ? EXIT_FAULTS : EXIT_DONE;
    if (listing.broken) {
        summarise(&listing);
        broken_free(listing.broken);
    }
    links_free(&listing.links);
    buf_free(&listing.only_key);
    buf_free(&listing.key);
    crawl_close(&listing.crawl);
    return code;
}

const struct command command_links = {
    .name = "links",
    .operands = "[URL]",
    .most_operands = 1,
    .summary = "list the links between pages, or the broken ones",
    .about = "Each line has a page, a URL that it links to, and the kind of link or its\n"
             "problem, with tabs between them. Given a URL, it lists the links from it and\n"
             "those to it.\n\n"
             "A link is broken if it ends, after any redirects, in a 4xx or 5xx, at a host\n"
             "that failed, in a loop (trap), or in a page that lacks its fragment. Then the\n"
             "exit code is 4. Links that leave the scope are checked only in a crawl with\n"
             "--check-links.\n",
    .examples = "  ringcrawl links --broken\n"
                "  ringcrawl links https://example.com/docs/old.html\n"
                "  ringcrawl links | cut -f2 | sort | uniq -c | sort -rn | head\n",
    .flags = (const struct flag[]){{"broken", NULL, "only those that lead nowhere", NULL},
                                   {"json", NULL, "print a JSON object for each", NULL},
                                   {0}},
    .run = run,
};
