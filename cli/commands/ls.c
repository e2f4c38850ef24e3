/* ls - list the URLs of a crawl, in the order in which they were found. */
#include "base/human.h"
#include "cli/command.h"
#include "export/output.h"
#include "proc/crawl.h"
#include "report/filter.h"
#include "report/ls_row.h"

static void add_plain(struct buf *out, struct txn *txn, const struct url_entry *entry)
{
    (void)txn;
    buf_add(out, entry->url.text);
}

static enum exit_code run(struct args *args)
{
    void (*add)(struct buf *, struct txn *, const struct url_entry *) =
        args_has(args, "json")   ? ls_row_add_json
        : args_has(args, "long") ? ls_row_add_long
                                 : add_plain;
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
            add(&output.pending, &txn, &entry);
            buf_add_char(&output.pending, '\n');
            truncated += entry.row.state == URL_FETCHED && (entry.row.flags & URL_TRUNCATED);
        }
    }
    store_end(&txn);

    output_close(&output);
    if (truncated && add == add_plain)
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
