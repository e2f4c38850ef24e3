/* cat - print a stored page: its body, its headers, or its main content as text or Markdown. */
#include "archive/versions.h"
#include "cli/command.h"
#include "cli/commands/lookup.h"
#include "cli/commands/show.h"

static _Noreturn void refuse_unfetched(const struct url_entry *entry)
{
    if (entry->row.state == URL_ELSEWHERE)
        log_fatal("%.*s belongs to another node; `ringcrawl why` says which", STR_ARG(entry->url.text));
    if (!entry->row.reason)
        log_fatal("%.*s is %s and has no page yet; `ringcrawl crawl` fetches it", STR_ARG(entry->url.text),
                  urls_state_name(entry->row.state));
    log_fatal("%.*s has no page: %s (%s: %s); `ringcrawl why` says more", STR_ARG(entry->url.text),
              urls_state_name(entry->row.state), reason_name(entry->row.reason),
              reason_meaning(entry->row.reason));
}

static enum exit_code run(struct args *args)
{
    struct show show;
    struct crawl crawl;
    struct txn txn;
    struct url_entry entry;
    struct buf url = {0};
    show_from_args(&show, args);
    crawl_open(&crawl, args->dir, STORE_READ);
    store_read(crawl.store, &txn);
    show.pass = versions_parse_pass("pass", args_value(args, "pass"), &txn.totals);
    lookup_need(&txn, args->operands[0], &url, &entry);
    if (!entry.row.page)
        refuse_unfetched(&entry);
    if (!versions_rewind(&txn, &entry.row, show.pass))
        log_fatal("a version of %.*s is damaged; `ringcrawl check` says more", STR_ARG(entry.url.text));
    if (!entry.row.page)
        log_fatal("%.*s has no stored version from pass %u or before; try a later one",
                  STR_ARG(entry.url.text), show.pass);
    show_page(&show, &crawl, &txn, &entry);

    crawl_close(&crawl);
    show_free(&show);
    buf_free(&url);
    return EXIT_DONE;
}

const struct command command_cat = {
    .name = "cat",
    .operands = "URL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print a stored page",
    .about = "The body comes as the server meant it: without its content coding, and in its\n"
             "own character set. Control characters are left out only on a terminal.\n"
             "--select, --drop and --whole imply --text, and --field implies --json.\n",
    .examples = "  ringcrawl cat https://example.com/docs/\n"
                "  ringcrawl cat --markdown example.com/docs/intro.html\n"
                "  diff <(ringcrawl cat --pass 1 example.com) <(ringcrawl cat example.com)\n",
    .flags = (const struct flag[]){SHOW_FLAGS,
                                   {"pass", "N", "the page as that pass left it; the first crawl is 1", NULL},
                                   {0}},
    .run = run,
};
