/* crawl, init and recrawl - prepare a crawl directory, and run it. */
#include "cli/commands/crawl.h"

#include <unistd.h>

#include "cli/command.h"
#include "cli/commands/selection.h"
#include "cli/commands/summary.h"
#include "cli/seeding.h"
#include "cli/supervisor/supervisor.h"
#include "frontier/rescan.h"
#include "proc/modules.h"

static bool has_store(const char *directory)
{
    struct buf path = {0};
    buf_printf(&path, "%s/data.mdb", directory);
    bool exists = access(path.ptr, F_OK) == 0;
    buf_free(&path);
    return exists;
}

static bool may_start_empty(const struct settings *settings)
{
    return settings_next(settings, OPTION_keep_running, &(size_t){0}) ||
           settings_next(settings, OPTION_cluster, &(size_t){0});
}

/* The operands of `recrawl` choose among the known URLs, and are no seeds. */
static void begin_recrawl(struct crawl *crawl, struct txn *txn, const struct args *args)
{
    struct selection selection;
    struct args options = *args;
    options.operand_count = 0;
    selection_read(&selection, crawl, args);
    seeding_run(crawl, txn, &options, (struct seeding_hook){selection_begin_pass, &selection});
    if (selection.is_partial)
        selection_queue(&selection, txn);
    else
        rescan_transients(txn);
    selection_free(&selection);
}

static void begin_crawl(struct crawl *crawl, struct txn *txn, const struct args *args)
{
    seeding_run(crawl, txn, args, (struct seeding_hook){0});
    if (txn->totals.is_choosing)
        log_warn(
            "pass %u was cut off while it chose its URLs; run the same `ringcrawl recrawl` to have them all",
            txn->totals.pass);
    rescan_transients(txn);
}

static void prepare(struct crawl *crawl, struct args *args, const struct command *command)
{
    seeding_check(args);
    if (command == &command_crawl && !seeding_names_seeds(args) && !may_start_empty(&args->settings) &&
        !has_store(args->dir))
        log_usage(
            "there is no crawl in %s to resume; give a URL, as in `ringcrawl crawl https://example.com/`",
            args->dir);
    crawl_open(crawl, args->dir, command == &command_recrawl ? STORE_WRITE : STORE_CREATE);
    supervisor_claim(crawl);

    struct txn txn;
    (command == &command_recrawl ? begin_recrawl : begin_crawl)(crawl, &txn, args);
    const struct options *options = crawl->conf->global;
    if (command != &command_init && !txn.totals.last_url && !options->keep_running && !options->cluster.name)
        log_usage("there is no URL to start from; give one, as in `ringcrawl crawl https://example.com/`");
    txn.totals.finished = false;
    rescan_run(&txn, &crawl->rules);
    store_end(&txn);
    modules_start(crawl->directory, crawl->conf->global);
}

/* False if the run failed. */
static bool supervise(struct crawl *crawl)
{
    struct error error;
    enum phase phase;
    /* An `add` can come between the spider's last word and its exit. */
    while ((phase = supervisor_run(crawl, &error)) == PHASE_FINISHED && !store_totals(crawl->store).finished)
        continue;
    if (phase == PHASE_FAILED && *error.text)
        log_warn("%s", error.text);
    return phase != PHASE_FAILED;
}

bool crawl_run_quietly(struct crawl *crawl, struct args *args)
{
    prepare(crawl, args, &command_crawl);
    bool has_run = supervise(crawl);
    modules_stop();
    return has_run;
}

static enum exit_code run(struct args *args, const struct command *command)
{
    struct crawl crawl;
    prepare(&crawl, args, command);
    enum exit_code code = EXIT_DONE;
    if (command != &command_init) {
        struct totals before = store_totals(crawl.store);
        int64_t began = clock_now();
        code = supervise(&crawl) ? summary_print(&crawl, &before, clock_now() - began) : EXIT_TROUBLE;
    }
    modules_stop();
    crawl_close(&crawl);
    return code;
}

static enum exit_code run_crawl(struct args *args)
{
    return run(args, &command_crawl);
}

static enum exit_code run_init(struct args *args)
{
    return run(args, &command_init);
}

static enum exit_code run_recrawl(struct args *args)
{
    return run(args, &command_recrawl);
}

const struct command command_crawl = {
    .name = "crawl",
    .operands = "[URL...]",
    .most_operands = ANY_NUMBER,
    .summary = "crawl from these URLs until nothing is left, or resume",
    .about = "Run again, it resumes with the stored seeds and options; new ones are added or\n"
             "override. Ctrl-C stops it, and a kill loses nothing. A finished crawl run again\n"
             "tries only what failed for a passing cause.\n",
    .examples = "  ringcrawl crawl https://example.com/docs/\n"
                "  ringcrawl crawl --scope domain --max-depth 3 --dir news example.com\n"
                "  ringcrawl crawl --seeds sites.csv --config ringcrawl.conf\n"
                "  ringcrawl crawl    # resume the crawl in ./crawl\n",
    .crawl_options = true,
    .run = run_crawl,
};

const struct command command_init = {
    .name = "init",
    .operands = "[URL...]",
    .most_operands = ANY_NUMBER,
    .summary = "prepare a crawl for daemons that something else starts",
    .about = "Then start spiderd, writerd and parserd, and for --render also renderd, in\n"
             "any order: by hand, or with supervisord or systemd.\n",
    .examples = "  ringcrawl init --dir /var/lib/ringcrawl/news --scope host https://example.com/\n",
    .crawl_options = true,
    .run = run_init,
};

const struct command command_recrawl = {
    .name = "recrawl",
    .operands = "[URL...]",
    .most_operands = ANY_NUMBER,
    .summary = "make a new pass with conditional requests",
    .about = "Every URL is asked for again, and earlier versions are kept. If the last\n"
             "recrawl did not finish, this resumes it. `ringcrawl changes` tells what it\n"
             "found.\n"
             "\n"
             "With URLs or filters, the pass is over only those, where they redirect to, and\n"
             "any new URLs that they lead to. A URL has to pass all the filters.\n",
    .examples = "  ringcrawl recrawl && ringcrawl changes\n"
                "  ringcrawl recrawl https://example.com/prices\n"
                "  ringcrawl recrawl --status 5xx\n",
    .flags = (const struct flag[]){FILTER_FLAGS, {0}},
    .crawl_options = true,
    .run = run_recrawl,
};
