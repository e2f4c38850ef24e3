/* changes - list what the latest pass found new, changed or gone. */
#include "report/changes.h"

#include "base/human.h"
#include "base/progress.h"
#include "cli/command.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "report/filter.h"

static void add_change(struct buf *out, bool json, const struct url_entry *entry, const struct change *change)
{
    if (json)
        changes_add_json(out, entry, change);
    else
        buf_printf(out, "%-7s %.*s", changes_name(change->kind), STR_ARG(entry->url.text));
    buf_add_char(out, '\n');
}

/* Silence would be taken for "nothing has changed". */
static void warn_of_gaps(const struct totals *totals, uint64_t unknown)
{
    if (unknown)
        log_warn("pages that gave an error or no answer (%s) could not be compared; --all lists them",
                 human_count(unknown).text);
    if (totals->due)
        log_warn("pass %u has URLs left to fetch (%s), so there may be more changes", totals->pass,
                 human_count(totals->due).text);
}

static enum exit_code run(struct args *args)
{
    bool json = args_has(args, "json"), all = args_has(args, "all");
    uint64_t unknown = 0;
    struct filter filter;
    struct crawl crawl;
    struct output output;
    struct txn txn;
    filter_from_args(&filter, args);
    crawl_open(&crawl, args->dir, STORE_READ);
    output_open(&output, NULL);

    store_read(crawl.store, &txn);
    progress_begin("comparing", "URLs", txn.totals.last_url);
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); output_breathe(&output, &txn)) {
        progress_update(entry.id);
        struct change change = changes_of(&txn, &entry);
        if (change.kind == CHANGE_NONE || !filter_passes_entry(&filter, &txn, &entry))
            continue;
        if (change.kind == CHANGE_UNKNOWN && !all)
            unknown++;
        else
            add_change(&output.pending, json, &entry, &change);
    }
    store_end(&txn);

    progress_clear();
    output_close(&output);
    warn_of_gaps(&txn.totals, unknown);
    crawl_close(&crawl);
    filter_free(&filter);
    return EXIT_DONE;
}

const struct command command_changes = {
    .name = "changes",
    .operands = "",
    .summary = "list what the latest pass found new, changed or gone",
    .about = "A page is changed if its body, its status or the target of its redirect is;\n"
             "other headers do not count. It is gone once it answers 404 or 410. Any other\n"
             "error, or a host that is down, says nothing of the page, so the next pass\n"
             "compares it with the version before that. After a first crawl every page is\n"
             "new. robots.txt and sitemaps are left out.\n",
    .examples = "  ringcrawl recrawl && ringcrawl changes\n"
                "  ringcrawl changes --type text/html --json\n",
    .flags = (const struct flag[]){{"all", NULL, "also those that could not be compared, as unknown", NULL},
                                   {"json", NULL, "print a JSON object for each", NULL},
                                   FILTER_FLAGS,
                                   {0}},
    .run = run,
};
