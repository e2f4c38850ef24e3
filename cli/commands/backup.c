/* backup - copy a crawl, running or not, and verify the copy. */
#include <dirent.h>
#include <errno.h>

#include "base/human.h"
#include "base/progress.h"
#include "cli/command.h"
#include "proc/crawl.h"
#include "store/upkeep/copy.h"
#include "store/verify/verify.h"

/* A backup that was killed leaves one file, and the same command may be run again. */
static void expect_empty(const char *directory)
{
    DIR *entries = opendir(directory);
    if (!entries && errno == ENOENT)
        return;
    if (!entries)
        log_fatal("cannot use %s: %s; choose another place with --out", directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            strcmp(entry->d_name, COPY_UNFINISHED) != 0)
            log_fatal("%s is not empty, and a backup replaces nothing; name a new directory with --out",
                      directory);
    closedir(entries);
    copy_remove_unfinished(directory);
}

static void print_fault(void *context, struct str text)
{
    (void)context;
    progress_clear();
    log_warn("%.*s", STR_ARG(text));
}

static void breathe(void *context, struct txn *txn)
{
    const struct verify *verify = context;
    (void)txn; /* nothing writes to the copy, so one transaction will do */
    if (!verify->rows)
        progress_begin("checking", "rows", verify->all_rows);
    progress_update(verify->rows);
}

static enum exit_code check_copy(const char *directory)
{
    struct error error;
    struct verify verify = {print_fault, breathe, .context = &verify};
    struct store *copy = store_open(directory, STORE_READ, &error);
    if (!copy)
        log_fatal("%s", error.text);
    verify_store(&verify, copy);
    progress_clear();
    log_warn("copied %s URLs and %s responses to %s (%s)", human_count(verify.urls).text,
             human_count(verify.responses).text, directory, human_size(store_size(copy)).text);
    store_close(copy);
    if (verify.faults)
        log_warn("the copy has %s fault%s, so keep your earlier backup; `ringcrawl check` tells if the crawl "
                 "has them too",
                 human_count(verify.faults).text, verify.faults == 1 ? "" : "s");
    return verify.faults ? EXIT_FAULTS : EXIT_DONE;
}

static enum exit_code run(struct args *args)
{
    const char *out = args_value(args, "out");
    if (!out || !*out)
        log_usage("backup needs --out DIR; see `ringcrawl backup --help`");
    struct error error;
    struct store *store = store_open(args->dir, STORE_READ, &error);
    if (!store)
        log_fatal("%s", error.text);
    expect_empty(out);
    crawl_make_directory(out, "--out");
    if (!copy_fits(out, copy_size(store), &error))
        log_fatal("%s; free some, or choose another place with --out", error.text);
    copy_to(store, out);
    store_close(store);
    return check_copy(out);
}

const struct command command_backup = {
    .name = "backup",
    .operands = "",
    .summary = "make a consistent, compact copy, even of a running crawl",
    .about = "The copy is a crawl directory of its own, which can be read or resumed. It holds\n"
             "the crawl's passwords and cookies, so only you may open it. It is checked as\n"
             "`ringcrawl check` would, and faults give exit code 4.\n",
    .examples = "  ringcrawl backup --out /backup/crawl-$(date +%F)\n",
    .flags = (const struct flag[]){{"out", "DIR", "a new or empty directory for the copy", NULL}, {0}},
    .run = run,
};
