/* get - fetch one page and print it. It is a whole crawl, in a temporary directory. */
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "archive/links.h"
#include "cli/command.h"
#include "cli/commands/crawl.h"
#include "cli/commands/show.h"
#include "cli/commands/summary.h"

static void set(struct settings *settings, enum option_id id, const char *value)
{
    struct error error;
    if (!settings_set(settings, id, value, &error))
        log_panic("%s", error.text);
}

/* Leaves nothing to fetch but robots.txt, the page and where it redirects, and what a browser asks for. */
static void narrow_to_one_page(struct settings *given, const struct show *show)
{
    if (settings_next(given, OPTION_seeds, &(size_t){0}) ||
        settings_next(given, OPTION_cluster, &(size_t){0}))
        log_usage("get takes one URL, and neither seeds nor cluster; use `ringcrawl crawl` for those");
    struct settings settings = {0};
    set(&settings, OPTION_writers, "1");
    set(&settings, OPTION_parsers, "1");
    set(&settings, OPTION_renderers, "1");
    if (show->form == SHOW_RENDERED)
        set(&settings, OPTION_render, "always");
    set(&settings, OPTION_slots, "64");
    settings_merge(&settings, given);
    set(&settings, OPTION_scope, "any");
    set(&settings, OPTION_max_depth, "1"); /* a meta refresh is one link deep */
    set(&settings, OPTION_sitemaps, "off");
    set(&settings, OPTION_keep_running, "off");
    set(&settings, OPTION_include, "");
    set(&settings, OPTION_include,
        "(*FAIL)"); /* a seed, its redirects and a script's requests need not match */
    settings_free(given);
    *given = settings;
}

/* Moves to where a page sends the reader at once, if the crawl has gone there. */
static bool move_on(struct links *links, struct crawl *crawl, struct txn *txn, struct url_entry *entry)
{
    uint64_t id = entry->id;
    links_open(links, crawl->conf, txn, entry);
    for (struct link link; links_next(links, &link);) {
        bool forwards = link.kind == REFERENCE_REDIRECT || link.kind == REFERENCE_REFRESH;
        if (forwards && urls_find(txn, &link.url, entry) &&
            (link.kind == REFERENCE_REDIRECT || (entry->row.page && entry->id != id)))
            return true;
    }
    urls_need(txn, id, entry);
    return false;
}

static struct url_entry find_end(struct crawl *crawl, struct txn *txn)
{
    struct links links = {0};
    struct url_entry entry = {0};
    if (!urls_next_seed(txn, &entry))
        log_fatal("there is no URL to fetch");
    for (int hops = 0; move_on(&links, crawl, txn, &entry); hops++)
        if (hops > ROUTE_MAX_HOPS)
            log_fatal("%.*s redirects in a loop", STR_ARG(entry.url.text));
    links_free(&links);
    return entry;
}

static enum exit_code print_result(struct crawl *crawl, const struct show *show)
{
    struct txn txn;
    store_read(crawl->store, &txn);
    struct url_entry entry = find_end(crawl, &txn);
    if (entry.row.state != URL_FETCHED) {
        if (entry.row.state != URL_QUEUED)
            summary_explain_failure(&txn, &entry);
        store_end(&txn);
        return entry.row.state == URL_QUEUED ? EXIT_STOPPED : EXIT_TROUBLE;
    }
    if (entry.row.status >= 400)
        log_warn("%.*s answers %d", STR_ARG(entry.url.text), entry.row.status);
    if (entry.row.flags & URL_LOOKS_SCRIPTED && show->form != SHOW_HEADERS &&
        conf_for_host(crawl->conf, url_hostname(&entry.url))->render == RENDER_NEVER)
        log_warn("%.*s looks built by scripts, and may lack its text; try --render auto",
                 STR_ARG(entry.url.text));
    show_page(show, crawl, &txn, &entry);
    return entry.row.status >= 400 ? EXIT_TROUBLE : EXIT_DONE;
}

static enum exit_code fetch_and_print(struct args *args, const struct show *show, const sigset_t *usual)
{
    struct crawl crawl;
    sigprocmask(SIG_SETMASK, usual, NULL);
    bool has_run = crawl_run_quietly(&crawl, args);
    sigprocmask(SIG_SETMASK, usual, NULL); /* the supervisor has blocked some */
    enum exit_code code = has_run ? print_result(&crawl, show) : EXIT_TROUBLE;
    crawl_close(&crawl);
    return code;
}

/* Passes on the signals that ask for an end. Returns the child's wait status. */
static int await(pid_t child, const sigset_t *signals)
{
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(child, number);
    }
    return status;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)file, (void)type, (void)place;
    return remove(path);
}

/* The work is a child's, so that the directory goes however that ends. It may hold the user's passwords. */
static enum exit_code run(struct args *args)
{
    struct show show;
    show_from_args(&show, args);
    narrow_to_one_page(&args->settings, &show);

    sigset_t signals, usual;
    sigemptyset(&signals);
    for (const int *number = (const int[]){SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, 0}; *number; number++)
        sigaddset(&signals, *number);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &usual);

    struct buf directory = {0};
    const char *parent = getenv("TMPDIR");
    buf_printf(&directory, "%s/ringcrawl-get-XXXXXX", parent && *parent ? parent : "/tmp");
    args->dir = mkdtemp(directory.ptr);
    if (!args->dir)
        log_fatal("cannot make %s: %s; set TMPDIR to a folder that you can write to", directory.ptr,
                  strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        _exit((int)fetch_and_print(args, &show, &usual));
    }
    if (child < 0)
        log_warn("cannot start a process: %s; raise the limit on processes", strerror(errno));
    int status = child > 0 ? await(child, &signals) : W_EXITCODE(EXIT_TROUBLE, 0);
    if (nftw(directory.ptr, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0)
        log_warn("cannot remove %s: %s", directory.ptr, strerror(errno));
    buf_free(&directory);
    show_free(&show);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    return sigismember(&signals, WTERMSIG(status)) ? EXIT_STOPPED : EXIT_TROUBLE;
}

const struct command command_get = {
    .name = "get",
    .operands = "URL",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "fetch one page and print it, leaving no directory behind",
    .about = "It fetches as a crawl would, with the same options, robots.txt and retries, and\n"
             "follows redirects. It prints as `cat` does. The exit code is 1 if there is no\n"
             "page, or if its status is 400 or more. --dir is not used.\n",
    .examples = "  ringcrawl get --markdown https://example.com/docs/intro.html\n"
                "  ringcrawl get --field 'price=.offer > b' example.com/shop/7 | jq .price\n",
    .flags = (const struct flag[]){SHOW_FLAGS, {0}},
    .crawl_options = true,
    .run = run,
};
