/* prune and forget - remove versions of pages, and rewrite the store's file without them. */
#include "store/upkeep/prune.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/human.h"
#include "base/set.h"
#include "cli/command.h"
#include "cli/commands/lookup.h"
#include "cli/control.h"
#include "export/output.h"
#include "frontier/settle.h"
#include "proc/lockfile.h"
#include "proc/spool.h"
#include "report/remarks.h"
#include "store/redirects.h"
#include "store/upkeep/copy.h"
#include "web/http/headers.h"
#include "web/url/url_variant.h"

#define DRY_RUN_FLAG                                            \
    {                                                           \
        "dry-run", NULL, "only say what would be removed", NULL \
    }

struct forgetting {
    struct prune prune;
    struct set named;         /* the operands that the crawl knows, as hashes of their text */
    struct patterns patterns; /* of --match */
    struct settings blocks;
    struct output output;
    struct remarks warnings;
};

/* The new file would replace the link, and what was to be removed would stay in the link's target. */
static void refuse_link(const struct crawl *crawl, const struct command *command)
{
    struct stat file;
    char *path = crawl_path(crawl, "data.mdb");
    if (lstat(path, &file) == 0 && S_ISLNK(file.st_mode))
        log_fatal(
            "%s is a symbolic link, so %s cannot replace the file, and nothing was removed; move the file "
            "into the crawl's directory, which may itself be a link",
            path, command->name);
    free(path);
}

static void open_crawl(struct crawl *crawl, const struct args *args, const struct command *command)
{
    crawl_open(crawl, args->dir, STORE_READ);
    if (args_has(args, "dry-run"))
        return;
    refuse_link(crawl, command);
    if (control_is_running(crawl))
        log_fatal("the crawl in %s is running, and %s rewrites its file; `ringcrawl stop` it first",
                  args->dir, command->name);
    crawl_close(crawl);
    crawl_open(crawl, args->dir, STORE_WRITE);
    lockfile_take(crawl, POST_SUPERVISOR);
    lockfile_take(crawl, POST_SPIDER);
}

/* Counts what would go, and ends the process if what stays could not be written beside the old file. */
static void expect_room(struct crawl *crawl, struct prune prune)
{
    struct error error;
    prune.is_dry_run = true;
    prune.after = NULL;
    prune_run(&prune, crawl->store);
    copy_remove_unfinished(crawl->directory);
    uint64_t size = copy_size(crawl->store);
    if (!copy_fits(crawl->directory, size - MIN(prune.bytes, size), &error))
        log_fatal(
            "%s; nothing was removed. Free some, or `ringcrawl backup` to a larger disk and go on there",
            error.text);
}

/* What a kill left half done is settled first, as a starting spider would, so that no response is missed. */
static void remove_for_good(struct crawl *crawl, struct prune *prune)
{
    struct txn txn;
    store_write(crawl->store, &txn);
    settle_recover(&txn);
    store_end(&txn);
    spool_remove_all(crawl->directory);
    prune_run(prune, crawl->store);
    copy_compact(crawl->store);
}

static void report(struct crawl *crawl, const struct prune *prune, uint64_t size_before)
{
    struct buf text = {0};
    buf_printf(&text, "%s %s version%s of %s URL%s (%s)", prune->is_dry_run ? "would remove" : "removed",
               human_count(prune->versions).text, prune->versions == 1 ? "" : "s",
               human_count(prune->urls).text, prune->urls == 1 ? "" : "s", human_size(prune->bytes).text);
    if (!prune->is_dry_run)
        buf_printf(&text, "; data.mdb went from %s to %s", human_size(size_before).text,
                   human_size(store_size(crawl->store)).text);
    log_warn("%s", text.ptr);
    buf_free(&text);
}

static enum exit_code run_prune(struct args *args)
{
    struct prune prune = {.is_dry_run = args_has(args, "dry-run")};
    if (!str_to_u64(str_of(args_value(args, "keep")), &prune.keep) || !prune.keep)
        log_usage("prune needs --keep N, with N at least 1; `ringcrawl forget` removes a URL wholly");
    struct crawl crawl;
    open_crawl(&crawl, args, &command_prune);
    uint64_t size = store_size(crawl.store);
    if (prune.is_dry_run) {
        prune_run(&prune, crawl.store);
    } else {
        expect_room(&crawl, prune);
        remove_for_good(&crawl, &prune);
    }
    report(&crawl, &prune, size);
    crawl_close(&crawl);
    return EXIT_DONE;
}

/* A URL takes its variants with it, since a hash route is a copy of the same file. */
static bool is_to_be_forgotten(void *context, const struct url_entry *entry)
{
    const struct forgetting *forgetting = context;
    return set_has(&forgetting->named, hash_64(entry->url.text, 0)) ||
           set_has(&forgetting->named, hash_64(url_without_variant(&entry->url).text, 0)) ||
           patterns_match(&forgetting->patterns, entry->url.text);
}

static void after_forgetting(void *context, struct txn *txn, uint64_t url, uint64_t versions)
{
    struct forgetting *forgetting = context;
    struct url_entry entry;
    urls_need(txn, url, &entry);
    if (versions)
        buf_printf(&forgetting->output.pending, "%.*s\n", STR_ARG(entry.url.text));
    if (!forgetting->prune.is_dry_run)
        settle_forgotten(txn, &entry);
    if (forgetting->output.pending.len < 64 * KIB)
        return;
    struct store *store = txn->store;
    store_end(txn);
    output_flush(&forgetting->output);
    (forgetting->prune.is_dry_run ? store_read : store_write)(store, txn);
}

static void block(struct forgetting *forgetting, const char *pattern)
{
    struct error error;
    if (!settings_set(&forgetting->blocks, OPTION_block, pattern, &error))
        log_usage("%s", error.text);
}

static void block_url(struct forgetting *forgetting, struct str url)
{
    struct buf pattern = {0};
    buf_add_char(&pattern, '^');
    for (size_t i = 0; i < url.len; i++) {
        if (strchr("\\^$.|?*+()[]{}", url.ptr[i]))
            buf_add_char(&pattern, '\\');
        buf_add_char(&pattern, url.ptr[i]);
    }
    buf_add(&pattern, STR("($|#)"));
    block(forgetting, buf_cstr(&pattern));
    buf_free(&pattern);
}

/* A URL is blocked without its session id too, since the crawl would try that spelling next. */
static void take_operand(struct forgetting *forgetting, struct txn *txn, const char *typed)
{
    struct buf text = {0}, key = {0};
    struct url_entry entry;
    lookup_need(txn, typed, &text, &entry);
    set_add(&forgetting->named, hash_64(entry.url.text, 0));
    block_url(forgetting, entry.url.text);
    url_key(&key, &entry.url);
    if (!str_equal(buf_str(&key), entry.url.text))
        block_url(forgetting, buf_str(&key));
    buf_free(&text);
    buf_free(&key);
}

/* Whoever forgets /docs may mean the page at /docs/. But a redirect can also lead to the home page, so its
 * target is only named. */
static void warn_of_target(struct forgetting *forgetting, struct txn *txn, const char *typed)
{
    struct buf text = {0};
    struct url_entry entry;
    struct redirect redirect;
    lookup_need(txn, typed, &text, &entry);
    for (int hops = 0; hops < ROUTE_MAX_HOPS && headers_is_redirect(entry.row.status); hops++)
        if (!redirects_get_latest(txn, entry.id, &redirect) || !urls_get(txn, redirect.row.to, &entry))
            break;
    if (entry.row.page && !is_to_be_forgotten(forgetting, &entry))
        remarks_add(&forgetting->warnings, "redirect",
                    "%s redirects to %.*s, which stays stored; `ringcrawl forget` that URL to remove it too",
                    typed, STR_ARG(entry.url.text));
    buf_free(&text);
}

static void take_patterns(struct forgetting *forgetting, const struct args *args)
{
    struct error error;
    const char *pattern;
    for (size_t position = 0; (pattern = args_next(args, "match", &position));) {
        if (!*pattern)
            log_usage("--match needs a pattern; an empty one would forget every page");
        if (!patterns_add(&forgetting->patterns, str_of(pattern), &error))
            log_usage("--match: %s", error.text);
        block(forgetting, pattern);
    }
    if (!args->operand_count && !forgetting->patterns.count)
        log_usage("forget needs a URL or --match REGEX; see `ringcrawl forget --help`");
}

static enum exit_code run_forget(struct args *args)
{
    struct forgetting forgetting = {.prune = {.is_dry_run = args_has(args, "dry-run"),
                                              .chooses = is_to_be_forgotten,
                                              .after = after_forgetting,
                                              .context = &forgetting}};
    struct crawl crawl;
    struct txn txn;
    struct error error;
    take_patterns(&forgetting, args);
    open_crawl(&crawl, args, &command_forget);
    store_read(crawl.store, &txn);
    for (size_t i = 0; i < args->operand_count; i++)
        take_operand(&forgetting, &txn, args->operands[i]);
    for (size_t i = 0; i < args->operand_count; i++)
        warn_of_target(&forgetting, &txn, args->operands[i]);
    store_end(&txn);

    uint64_t size = store_size(crawl.store);
    output_open(&forgetting.output, NULL);
    if (forgetting.prune.is_dry_run) {
        prune_run(&forgetting.prune, crawl.store);
    } else {
        expect_room(&crawl, forgetting.prune);
        if (!control_set(&crawl, &forgetting.blocks, &error))
            log_usage("%s", error.text);
        remove_for_good(&crawl, &forgetting.prune);
    }
    output_close(&forgetting.output);
    report(&crawl, &forgetting.prune, size);
    remarks_warn(&forgetting.warnings);
    crawl_close(&crawl);
    remarks_free(&forgetting.warnings);
    set_free(&forgetting.named);
    patterns_free(&forgetting.patterns);
    settings_free(&forgetting.blocks);
    return EXIT_DONE;
}

const struct command command_prune = {
    .name = "prune",
    .operands = "",
    .summary = "drop the older versions of each URL, and shrink the file",
    .about = "A version is what one pass got for a URL. If a kept one says \"not modified\" or\n"
             "has the same body as before, the earlier one that holds that body stays too.\n"
             "The crawl must be stopped, and the disk needs room for a copy of what stays.\n"
             "After a kill, run the same command again.\n",
    .examples = "  ringcrawl prune --keep 3 --dry-run\n"
                "  ringcrawl prune --keep 3\n",
    .flags =
        (const struct flag[]){{"keep", "N", "how many versions of each URL stay", NULL}, DRY_RUN_FLAG, {0}},
    .run = run_prune,
};

const struct command command_forget = {
    .name = "forget",
    .operands = "[URL...]",
    .most_operands = ANY_NUMBER,
    .summary = "remove every version of these URLs from the disk, and block them",
    .about = "It prints the URLs that had a version. They stay in `ls --all`, as blocked.\n"
             "Backups and exports that you made earlier still hold them. The crawl must be\n"
             "stopped, and the disk needs room for a copy of what stays. After a kill, run\n"
             "the same command again.\n",
    .examples = "  ringcrawl forget https://example.com/people/private.html\n"
                "  ringcrawl forget --match '^https://example\\.com/people/' --dry-run\n",
    .flags = (const struct flag[]){{"match", "REGEX", "also the URLs that this PCRE2 pattern matches", NULL},
                                   DRY_RUN_FLAG,
                                   {0}},
    .run = run_forget,
};
