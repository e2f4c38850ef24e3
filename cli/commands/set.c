/* set, block and add - change the options or the seeds of a crawl, running or stopped. */
#include "cli/command.h"
#include "cli/control.h"
#include "cli/nodes.h"
#include "cli/seeding.h"
#include "frontier/rescan.h"
#include "proc/lockfile.h"

static enum exit_code store_settings(struct args *args)
{
    struct crawl crawl;
    struct error error;
    crawl_open(&crawl, args->dir, STORE_WRITE);
    if (!control_set(&crawl, &args->settings, &error))
        log_usage("%s", error.text);
    crawl_close(&crawl);
    return EXIT_DONE;
}

static enum exit_code run_set(struct args *args)
{
    struct error error;
    for (size_t i = 0; i < args->operand_count; i++)
        if (!settings_set_word(&args->settings, args->operands[i], &error))
            log_usage("%s", error.text);
    return store_settings(args);
}

static enum exit_code run_block(struct args *args)
{
    struct error error;
    for (size_t i = 0; i < args->operand_count; i++) {
        if (!*args->operands[i])
            log_usage("block needs a pattern; to clear them all, use `ringcrawl set block=`");
        if (!settings_set(&args->settings, OPTION_block, args->operands[i], &error))
            log_usage("%s", error.text);
    }
    return store_settings(args);
}

static void refuse_what_needs_a_start(const struct settings *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        const struct option_row *option = settings->items[i].option;
        if (!(option->flags & OPTION_LIVE) && options_id(option) != OPTION_seeds)
            log_usage("--%s cannot be given while the crawl runs; stop it first", option->name);
    }
}

static enum exit_code run_add(struct args *args)
{
    struct crawl crawl;
    struct txn txn;
    if (!seeding_names_seeds(args))
        log_usage("add needs a URL or --seeds FILE; see `ringcrawl add --help`");
    seeding_check(args);
    crawl_open(&crawl, args->dir, STORE_WRITE);
    if (args_has(args, "all-nodes"))
        nodes_expect_cluster(&crawl);
    if (lockfile_holder(&crawl, POST_SPIDER) || lockfile_holder(&crawl, POST_SUPERVISOR))
        refuse_what_needs_a_start(&args->settings);
    seeding_run(&crawl, &txn, args, (struct seeding_hook){0});
    rescan_run(&txn, &crawl.rules);
    store_end(&txn);
    log_event("added seeds");
    control_notify(&crawl);
    struct error error;
    if (args_has(args, "all-nodes") && !nodes_send_outbox(&crawl, &error))
        log_fatal("%s; this node keeps the seeds, and will pass them on", error.text);
    crawl_close(&crawl);
    return EXIT_DONE;
}

const struct command command_set = {
    .name = "set",
    .operands = "NAME=VALUE...",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "change options of a running or stopped crawl",
    .about = "The change lasts. The names are those of `ringcrawl crawl --help`. A value adds\n"
             "to a repeatable option, and an empty one clears it.\n",
    .examples = "  ringcrawl set writers=2 parsers=4\n"
                "  ringcrawl set delay=2s connections=32\n"
                "  ringcrawl set max-pages=none\n",
    .run = run_set,
};

const struct command command_add = {
    .name = "add",
    .operands = "URL...",
    .most_operands = ANY_NUMBER,
    .summary = "add seeds to a running or stopped crawl",
    .about = "A seed widens the scope, and revives the URLs that were skipped as outside it.\n"
             "Headers and credentials go only to the seeds that they are given with.\n"
             "Seeds from a pipe are added as they come.\n",
    .examples = "  ringcrawl add https://example.com/blog/\n"
                "  ringcrawl add --seeds more.txt\n"
                "  tail -f urls.log | ringcrawl add --seeds -\n",
    .flags = (const struct flag[]){NODES_FLAG("return once NATS has the seeds, even if this node is stopped"),
                                   {0}},
    .crawl_options = true,
    .run = run_add,
};

const struct command command_block = {
    .name = "block",
    .operands = "REGEX...",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "fetch no more URLs that match, even if they are queued",
    .about = "`ringcrawl set block=` lifts all blocks.\n",
    .examples = "  ringcrawl block '^https://example\\.com/calendar/'\n",
    .run = run_block,
};
