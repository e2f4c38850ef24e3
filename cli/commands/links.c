/* links - list the links between the URLs of a crawl, or those that are broken. */
#include "base/json.h"
#include "base/progress.h"
#include "cli/command.h"
#include "cli/commands/lookup.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "report/broken_targets.h"
#include "report/gaps.h"

struct listing {
    struct crawl crawl;
    struct txn txn;
    struct output output;
    bool json, is_long, by_target;
    struct links links;
    struct broken *broken; /* NULL for the whole graph */
    struct broken_excuses excuses;
    struct broken_targets targets;
    uint64_t only; /* the id of the URL that was asked about, or 0 */
    struct buf only_key, key;
    uint64_t rows, pages;
};

static bool is_wanted(struct listing *listing, uint64_t from, struct str to)
{
    struct url url;
    if (!listing->only || from == listing->only)
        return true;
    if (!url_split(str_head(to, str_find_char(to, '#')), &url))
        return false;
    listing->key.len = 0;
    url_key(&listing->key, &url);
    return str_equal(buf_str(&listing->key), buf_str(&listing->only_key));
}

static void end_row(struct listing *listing)
{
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

static void add_broken(struct listing *listing, const struct broken_link *link)
{
    struct buf *out = &listing->output.pending;
    if (listing->json)
        broken_add_json(out, link);
    else
        buf_printf(out, "%.*s\t%.*s\t%.*s", STR_ARG(link->from), STR_ARG(link->url), STR_ARG(link->problem));
    if (!listing->json && listing->is_long)
        buf_printf(out, "\t%u\t%.*s", link->line, STR_ARG(link->text));
    end_row(listing);
}

static void list_targets(struct listing *listing)
{
    struct buf *out = &listing->output.pending;
    broken_targets_sort(&listing->targets);
    for (size_t i = 0; i < listing->targets.count; i++) {
        const struct broken_target *target = listing->targets.list[i];
        if (listing->json)
            broken_targets_add_json(out, target);
        else
            buf_printf(out, "%ju\t%.*s\t%.*s\t%.*s", (uintmax_t)target->count, STR_ARG(target->first.url),
                       STR_ARG(target->first.problem), STR_ARG(target->first.from));
        end_row(listing);
    }
}

static void list_broken(struct listing *listing, const struct url_entry *entry)
{
    struct broken_link link;
    broken_open(listing->broken, listing->crawl.conf, &listing->txn, entry);
    while (broken_next(listing->broken, &listing->txn, &link)) {
        if (!is_wanted(listing, entry->id, link.url))
            continue;
        listing->rows++;
        if (listing->by_target)
            broken_targets_add(&listing->targets, &link);
        else
            add_broken(listing, &link);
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

static void read_flags(struct listing *listing, const struct args *args)
{
    static const char *const only_with_broken[] = {"ignore", "accept", "by-target", "long"};
    for (size_t i = 0; i < COUNT_OF(only_with_broken); i++)
        if (args_has(args, only_with_broken[i]) && !args_has(args, "broken"))
            log_usage("--%s needs --broken", only_with_broken[i]);
    listing->json = args_has(args, "json");
    listing->is_long = args_has(args, "long");
    listing->by_target = args_has(args, "by-target");
    struct error error;
    const char *pattern;
    for (size_t position = 0; (pattern = args_next(args, "ignore", &position));)
        if (!patterns_add(&listing->excuses.ignored, str_of(pattern), &error))
            log_usage("--ignore: %s", error.text);
    if (!filter_init(&listing->excuses.accepted, NULL, args_value(args, "accept"), NULL, &error))
        log_usage("--accept takes a list as --status does; %s", error.text);
    listing->broken = args_has(args, "broken") ? broken_new() : NULL;
    if (listing->broken)
        broken_excuse(listing->broken, &listing->excuses);
}

static enum exit_code run(struct args *args)
{
    struct listing listing = {0};
    read_flags(&listing, args);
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
    progress_clear();
    list_targets(&listing);
    struct remarks remarks = {0};
    enum exit_code code = EXIT_DONE;
    if (listing.broken) {
        gaps_of_links(&remarks, txn, listing.broken,
                      (struct gaps_links){listing.rows, listing.pages, listing.only != 0});
        code = listing.rows ? EXIT_FAULTS : gaps_all_seeds_failed(txn) ? EXIT_TROUBLE : EXIT_DONE;
    }
    store_end(txn);

    output_close(&listing.output);
    remarks_warn(&remarks);
    remarks_free(&remarks);
    if (listing.broken)
        broken_free(listing.broken);
    broken_targets_free(&listing.targets);
    patterns_free(&listing.excuses.ignored);
    filter_free(&listing.excuses.accepted);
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
             "A link is broken if it is no valid URL, or ends, after any redirects, in a 4xx\n"
             "or 5xx, at a host that failed, in a loop (trap), or in a page that lacks its\n"
             "fragment. Then the exit code is 4; it is 1 if no seed gave a page.\n"
             "Standard error says how many links were not checked, and why. Those that leave\n"
             "the scope need a crawl with --check-links.\n",
    .examples = "  ringcrawl links --broken\n"
                "  ringcrawl links --broken --by-target --accept 401,403 --ignore /old/\n"
                "  ringcrawl links https://example.com/docs/old.html\n"
                "  ringcrawl links | cut -f2 | sort | uniq -c | sort -rn | head\n",
    .flags =
        (const struct flag[]){
            {"broken", NULL, "only those that lead nowhere", NULL},
            {"ignore", "REGEX", "do not check links that match; repeatable", NULL},
            {"accept", "LIST", "statuses that are no problem, such as 401,403,5xx", NULL},
            {"by-target", NULL, "a line for each target: count, URL, problem, a page", NULL},
            {"long", NULL, "add the line and the text of each broken link", NULL},
            {"json", NULL, "print a JSON object for each", NULL},
            {0}},
    .run = run,
};
