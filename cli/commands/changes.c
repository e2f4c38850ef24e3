/* changes - list what is new, changed or gone since an earlier pass. */
#include "report/changes.h"

#include "archive/versions.h"
#include "base/progress.h"
#include "cli/command.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "report/filter.h"
#include "report/gaps.h"
#include "report/text_flags.h"

struct listing {
    bool json, all, only_content;
    struct comparison comparison;
    struct output output;
    struct gaps_changes gaps;
    uint64_t damaged;
};

static void add_change(struct listing *listing, const struct url_entry *entry, const struct change *change)
{
    struct buf *out = &listing->output.pending;
    struct str diff = buf_str(&listing->comparison.diff);
    if (listing->json) {
        changes_add_json(out, entry, change, diff);
        buf_add_char(out, '\n');
    } else {
        buf_printf(out, "%-7s %.*s\n", changes_name(change->kind), STR_ARG(entry->url.text));
        buf_add(out, diff);
    }
}

static void take_change(struct listing *listing, struct txn *txn, const struct url_entry *entry,
                        struct change *change)
{
    if (!comparison_run(&listing->comparison, txn, entry, change)) {
        log_warn("%s", listing->comparison.damage.text);
        listing->damaged++;
    }
    gaps_count_change(&listing->gaps, &listing->comparison, change);
    if (change->kind == CHANGE_UNKNOWN && !listing->all)
        return;
    if (!listing->only_content || (change->what != CHANGE_IN_MARKUP && change->what != CHANGE_IN_EMBED))
        add_change(listing, entry, change);
}

static void warn_of_gaps(struct listing *listing, const struct totals *totals)
{
    struct gaps_changes *gaps = &listing->gaps;
    struct remarks remarks = {0};
    gaps->markup_advice = listing->only_content ? "without --content such pages are listed too"
                                                : "--content leaves such pages out";
    gaps->embeds_advice = listing->only_content ? "are left out by --content" : NULL;
    gaps->unknown_advice = listing->all ? NULL : "--all lists them";
    gaps_of_changes(&remarks, totals, gaps);
    remarks_warn(&remarks);
    remarks_free(&remarks);
}

static enum exit_code run(struct args *args)
{
    struct listing listing = {.json = args_has(args, "json"),
                              .all = args_has(args, "all"),
                              .only_content = args_has(args, "content")};
    struct prose_options options;
    struct filter filter;
    struct crawl crawl;
    struct txn txn;
    text_flags_read(&options, args);
    filter_from_args(&filter, args);
    crawl_open(&crawl, args->dir, STORE_READ);
    listing.comparison = (struct comparison){.conf = crawl.conf, &options, args_has(args, "diff")};
    output_open(&listing.output, NULL);

    store_read(crawl.store, &txn);
    uint32_t since = versions_parse_pass("since", args_value(args, "since"), &txn.totals);
    if (!since)
        versions_warn_if_pruned(txn.totals.pass - 1, &txn.totals);
    if (since && since == txn.totals.pass)
        log_warn("pass %u is the latest, so there is nothing to compare it with", since);
    progress_begin("comparing", "URLs", txn.totals.last_url);
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); output_breathe(&listing.output, &txn)) {
        progress_update(entry.id);
        struct change change = changes_of(&txn, &entry, since);
        if (change.kind != CHANGE_NONE && filter_passes_entry(&filter, &txn, &entry))
            take_change(&listing, &txn, &entry, &change);
    }
    store_end(&txn);

    progress_clear();
    output_close(&listing.output);
    warn_of_gaps(&listing, &txn.totals);
    comparison_free(&listing.comparison);
    crawl_close(&crawl);
    filter_free(&filter);
    prose_options_free(&options);
    return listing.damaged ? EXIT_FAULTS : EXIT_DONE;
}

const struct command command_changes = {
    .name = "changes",
    .operands = "",
    .summary = "list what the latest pass found new, changed or gone",
    .about = "A page is changed if its body, its status or the target of its redirect is;\n"
             "other headers do not count. It is gone once it answers 404 or 410. Any other\n"
             "error, or a host that is down, says nothing of the page, so the next pass\n"
             "compares it with the version before that. After a first crawl every page is\n"
             "new. robots.txt and sitemaps are left out.\n"
             "\n"
             "Many sites put a new token or time into every response. --content keeps the\n"
             "documents that are new or gone, or whose status, main text or links in that\n"
             "text have changed, and leaves out the files that they embed.\n",
    .examples = "  ringcrawl recrawl && ringcrawl changes --content\n"
                "  ringcrawl changes --content --diff --select .price --since 1\n"
                "  ringcrawl changes --type text/html --json\n",
    .flags =
        (const struct flag[]){{"content", NULL, "only changes that a reader would notice", NULL},
                              {"diff", NULL, "show the lines of text that differ", NULL},
                              {"since", "PASS", "compare with the crawl as it was after this pass", NULL},
                              {"all", NULL, "also those that could not be compared, as unknown", NULL},
                              {"json", NULL, "print a JSON object for each", NULL},
                              TEXT_FLAGS,
                              FILTER_FLAGS,
                              {0}},
    .run = run,
};
