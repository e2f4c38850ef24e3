/* ls - list the URLs of a crawl, in the order in which they were found. */
#include "base/human.h"
#include "cli/command.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "report/filter.h"
#include "report/ls_row.h"

static enum exit_code run(struct args *args)
{
    bool as_json = args_has(args, "json"), is_long = args_has(args, "long");
    bool all = args_has(args, "all");
    uint64_t truncated = 0;
    struct filter filter;
    struct crawl crawl;
    struct output output;
    struct txn txn;
    filter_from_args(&filter, args);
    crawl_open(&crawl, args->dir, STORE_READ);
    output_open(&output, NULL);

    store_read(crawl.store, &txn);
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); output_breathe(&output, &txn)) {
        bool is_listed = all ? entry.row.state != URL_ELSEWHERE : entry.row.state == URL_FETCHED;
        if (is_listed && filter_passes_entry(&filter, &txn, &entry)) {
            if (as_json)
                ls_row_add_json(&output.pending, &txn, &crawl.scope, &entry);
            else if (is_long)
                ls_row_add_long(&output.pending, &txn, &entry);
            else
                buf_add(&output.pending, entry.url.text);
            buf_add_char(&output.pending, '\n');
            truncated += entry.row.state == URL_FETCHED && (entry.row.flags & URL_TRUNCATED);
        }
    }
    store_end(&txn);

    output_close(&output);
    if (truncated && !as_json && !is_long)
        log_warn("%s of these %s truncated; --long shows which", human_count(truncated).text,
                 truncated == 1 ? "is" : "are");
    crawl_close(&crawl);
    filter_free(&filter);
    return EXIT_DONE;
}

const struct command command_ls = {
    .name = "ls",
    .operands = "",
    .summary = "list the URLs that were fetched",
    .examples = "  ringcrawl ls --long\n"
                "  ringcrawl ls --type 'image/*' --status 200\n"
                "  ringcrawl ls --all --json | jq 'select(.state == \"failed\")'\n",
    .flags =
        (const struct flag[]){{"all", NULL, "also those that are queued, failed or skipped", NULL},
                              {"long", NULL, "with status, size and type, or else state and reason", NULL},
                              {"json", NULL, "print a JSON object for each", NULL},
                              FILTER_FLAGS,
                              {0}},
    .run = run,
};
