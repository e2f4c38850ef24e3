/* why - say what became of a URL, and how the crawl came to it. */
#include "report/why.h"

#include "cli/command.h"
#include "cli/commands/lookup.h"
#include "export/output.h"
#include "proc/crawl.h"

static _Noreturn void refuse_unknown(struct crawl *crawl, struct txn *txn, const struct url *url)
{
    struct lookup_unknown unknown;
    lookup_explain_unknown(&unknown, crawl, txn, url);
    log_fatal("%s", buf_cstr(&unknown.sentence));
}

static enum exit_code run(struct args *args)
{
    struct crawl crawl;
    struct txn txn;
    struct buf text = {0};
    struct url_entry entry;
    struct why why;
    crawl_open(&crawl, args->dir, STORE_READ);
    store_read(crawl.store, &txn);
    if (!lookup_find(&txn, args->operands[0], &text, &entry))
        refuse_unknown(&crawl, &txn, &entry.url);
    crawl_judge(&crawl, &txn, &entry.url, &entry.row.route);
    why_explain(&why, &crawl.scope, &txn, &entry);
    store_end(&txn);
    crawl_close(&crawl);

    struct output output;
    output_open(&output, NULL);
    if (args_has(args, "json")) {
        why_add_json(&output.pending, &why);
        buf_add_char(&output.pending, '\n');
    } else {
        why_add_text(&output.pending, &why);
    }
    output_close(&output);
    why_free(&why);
    buf_free(&text);
    return EXIT_DONE;
}

const struct command command_why = {
    .name = "why",
    .operands = "URL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "explain what became of a URL",
    .about = "Its state, the rule or the line of robots.txt that decides, each attempt, any\n"
             "limit that it hit, and then the way to it from a seed, one URL on each line.\n"
             "The rule is that of today's options.\n",
    .examples = "  ringcrawl why https://example.com/private/a.html\n"
                "  ringcrawl why --json example.com/old | jq .attempts\n",
    .flags = (const struct flag[]){{"json", NULL, "print one JSON object", NULL}, {0}},
    .run = run,
};
