#include "cli/commands/summary.h"

#include <stdio.h>

#include "base/human.h"
#include "cli/nodes.h"
#include "frontier/partition.h"
#include "report/left_out.h"
#include "report/why_rendering.h"
#include "store/notes.h"
#include "store/queue.h"
#include "store/tasks.h"

static const char *const url_limit_names[URL_LIMIT_COUNT] = {
    [URL_LIMIT_PAGE_SIZE] = "max-page-size",
    [URL_LIMIT_ROBOTS_SIZE] = "the size limit of robots.txt",
    [URL_LIMIT_HEAD_SIZE] = "the size limit of headers",
    [URL_LIMIT_MAX_TIME] = "max-time",
    [URL_LIMIT_TIMEOUT] = "timeout",
    [URL_LIMIT_HOPS] = "the limit of redirects in a row",
    [URL_LIMIT_CHECKED] = "the size limit of links that are only checked",
    [URL_LIMIT_INDEXES] = "the limit of sitemap indexes in a row",
};

static const char *const remedies[REASON_COUNT] = {
    [REASON_DNS] = "check the name, and the network",
    [REASON_CONNECT] = "check the URL and that its server is up, then run the command again",
    [REASON_TLS] = "trust its certificate with --ca-certificate FILE, or accept any with --insecure",
    [REASON_TIMEOUT] = "run the command again, perhaps with a longer --timeout",
    [REASON_PROTOCOL] = "check the URL's scheme and port",
    [REASON_LOGIN] = "run the same command with fresh --cookies, or with a --login that may see it",
    [REASON_ROBOTS] = "try later, or if the site is yours use --robots ignore",
    [REASON_TYPE] = "see --exclude-type",
    [REASON_ADDRESS] = "see --allow-net and --deny-net",
};

/* Whether no seed has been fetched, and none is still to be tried. `first` is then the one to name. */
static bool all_seeds_failed(struct txn *txn, struct url_entry *first, uint64_t *count)
{
    *count = 0;
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);) {
        if (seed.row.state == URL_FETCHED || seed.row.state == URL_QUEUED)
            return false;
        if (!(*count)++ || first->row.state == URL_ELSEWHERE)
            *first = seed;
    }
    return *count > 0 && !nodes_have_good_seed(txn);
}

static void explain_seed(struct txn *txn, const struct url_entry *seed, uint64_t count)
{
    if (seed->row.state == URL_ELSEWHERE) {
        log_warn("no seed could be fetched, such as %.*s; node %u tried that one, and says why",
                 STR_ARG(str_head(seed->url.text, 300)),
                 partition_owner(url_hostname(&seed->url), txn->totals.partition.nodes));
        return;
    }
    struct note note;
    enum reason reason = seed->row.reason;
    struct str detail =
        notes_last(txn, seed->id, &note) && note.detail.len ? note.detail : str_of(reason_meaning(reason));
    bool has_own_remedy = str_find(detail, STR(" --")) != STR_NONE;
    log_warn("%s %.*s (%s: %.*s); %s", count > 1 ? "no seed could be fetched, such as" : "cannot fetch",
             STR_ARG(str_head(seed->url.text, 300)), reason_name(reason), STR_ARG(detail),
             remedies[reason] && !has_own_remedy ? remedies[reason] : "`ringcrawl why URL` says more");
}

void summary_explain_failure(struct txn *txn, const struct url_entry *entry)
{
    explain_seed(txn, entry, 1);
}

/* A seed that answers with an error counts as fetched, so running the command again would not retry it. */
static void explain_refused_seeds(struct txn *txn)
{
    struct url_entry first = {0};
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);) {
        if (seed.row.state == URL_ELSEWHERE || (seed.row.state == URL_FETCHED && seed.row.status < 400))
            return;
        if (seed.row.state == URL_FETCHED && !first.id)
            first = seed;
    }
    if (first.id)
        log_warn("%.*s answers %d; %s, then use `ringcrawl recrawl`", STR_ARG(str_head(first.url.text, 300)),
                 first.row.status,
                 first.row.status == 401 ? "give --user and --password with it" : "mend that");
}

static void print_reasons(const struct totals *totals, enum url_state state)
{
    if (!totals->states[state])
        return;
    fprintf(stderr, "  %-8s %s:", urls_state_name(state), human_count(totals->states[state]).text);
    const char *separator = " ";
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        if (totals->reasons[reason] && reason_is_failure(reason) == (state == URL_FAILED)) {
            fprintf(stderr, "%s%s %s", separator, human_count(totals->reasons[reason]).text,
                    reason_name(reason));
            separator = ", ";
        }
    }
    fputc('\n', stderr);
}

static void print_fetched(const struct totals *totals, uint64_t size)
{
    fprintf(stderr, "  fetched  %s in all", human_count(totals->states[URL_FETCHED]).text);
    if (totals->truncated)
        fprintf(stderr, " (%s truncated)", human_count(totals->truncated).text);
    fprintf(stderr, ", %s on disk\n", human_size(size).text);
}

static void print_renderings(const struct totals *totals)
{
    uint64_t shells = totals->renderings[URL_NOT_RENDERED];
    struct buf text = {0};
    why_rendering_add_totals(&text, totals);
    if (text.len)
        fprintf(stderr, "  rendered %s\n", buf_cstr(&text));
    buf_free(&text);
    if (shells && !tasks_renderings_owed(totals))
        fprintf(stderr,
                "  scripts  %s page%s built by scripts, and may lack text and links; run again with --render "
                "auto\n",
                human_count(shells).text, shells == 1 ? " looks" : "s look");
}

static void print_errors(const struct totals *totals)
{
    if (totals->not_found)
        fprintf(stderr, "  error    %s answered 404\n", human_count(totals->not_found).text);
    if (totals->other_errors)
        fprintf(stderr, "  error    %s answered %s 4xx or 5xx\n", human_count(totals->other_errors).text,
                totals->not_found ? "another" : "a");
}

/* One of them ended the crawl, but it goes on only when all that were reached are higher. */
static void print_crawl_limits(const struct totals *totals, const struct options *options)
{
    const struct {
        const char *name;
        int64_t used, most;
    } limits[] = {
        [LIMIT_PAGES] = {"max-pages", (int64_t)totals->pages, options->max_pages},
        [LIMIT_BYTES] = {"max-bytes", (int64_t)totals->bytes, options->max_bytes},
        [LIMIT_DURATION] = {"max-duration", totals->elapsed, options->max_duration},
    };
    for (size_t i = LIMIT_NONE + 1; i < COUNT_OF(limits); i++)
        if (i == totals->limit || limits[i].used >= limits[i].most)
            fprintf(stderr, "  limit    %s was reached; give a higher one to go on\n", limits[i].name);
}

static void print_limits(const struct totals *totals, const struct options *options)
{
    if (totals->finished && totals->limit)
        print_crawl_limits(totals, options);
    if (totals->reasons[REASON_LIMIT])
        fputs("  limit    max-pages was reached in a [host] section\n", stderr);
    if (totals->reasons[REASON_DEPTH])
        fputs("  limit    max-depth was reached\n", stderr);
    for (int limit = URL_LIMIT_NONE + 1; limit < URL_LIMIT_COUNT; limit++)
        if (totals->limits[limit])
            fprintf(stderr, "  limit    %s was reached by %s URL%s\n", url_limit_names[limit],
                    human_count(totals->limits[limit]).text, totals->limits[limit] > 1 ? "s" : "");
    if (totals->abridged)
        fprintf(stderr, "  limit    %s with links left out: too many, too long or nested too deep\n",
                human_count(totals->abridged).text);
    if (totals->reasons[REASON_LOGIN])
        fputs(
            "  login    some URLs asked for a login; with fresh cookies or another account, run this again\n",
            stderr);
    if (totals->reasons[REASON_ACTION])
        fprintf(stderr, "  action   %s link%s left alone that may log out or change something (--actions)\n",
                human_count(totals->reasons[REASON_ACTION]).text,
                totals->reasons[REASON_ACTION] > 1 ? "s" : "");
    if (totals->broken_robots)
        fprintf(stderr, "  robots   robots.txt answers 5xx on %s host%s, which forbids everything there\n",
                human_count(totals->broken_robots).text, totals->broken_robots > 1 ? "s" : "");
}

static void print_left_out(struct crawl *crawl)
{
    struct buf lines = {0};
    struct txn txn;
    store_read(crawl->store, &txn);
    left_out_summarise(&lines, &txn, &crawl->scope);
    store_end(&txn);
    fputs(buf_cstr(&lines), stderr);
    buf_free(&lines);
}

static void print_next_steps(const struct crawl *crawl, const struct totals *totals, bool has_work)
{
    struct buf dir = {0};
    const char *quote = strpbrk(crawl->directory, " \t$&;()*?\"") ? "'" : "";
    if (strcmp(crawl->directory, "crawl") != 0)
        buf_printf(&dir, " --dir %s%s%s", quote, crawl->directory, quote);
    fputs("Next:\n", stderr);
    if (has_work)
        fprintf(stderr, "  ringcrawl crawl%s    # resume\n", buf_cstr(&dir));
    if (totals->renderings[URL_NOT_RENDERED] && !totals->renders)
        fprintf(stderr, "  ringcrawl crawl%s --render auto\n", buf_cstr(&dir));
    fprintf(stderr, "  ringcrawl ls%s\n", buf_cstr(&dir));
    if (totals->states[URL_FAILED] || totals->states[URL_SKIPPED])
        fprintf(stderr, "  ringcrawl ls --all%s    # then: ringcrawl why URL\n", buf_cstr(&dir));
    if (totals->not_found || totals->other_errors)
        fprintf(stderr, "  ringcrawl links --broken%s\n", buf_cstr(&dir));
    if (totals->pass > 1)
        fprintf(stderr, "  ringcrawl changes%s\n", buf_cstr(&dir));
    fprintf(stderr, "  ringcrawl export%s --format warc --out crawl.warc.gz\n", buf_cstr(&dir));
    buf_free(&dir);
}

enum exit_code summary_print(struct crawl *crawl, const struct totals *before, int64_t duration)
{
    struct txn txn;
    struct url_entry seed = {0};
    uint64_t seeds;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    const struct totals *totals = &txn.totals;
    bool has_cluster_work = partition_is_on(totals) && !crawl->conf->global->keep_running;
    bool has_work = !totals->finished && (queue_length(&txn) > 0 || tasks_renderings_owed(totals) ||
                                          message_count(&txn) > 0 || has_cluster_work);
    bool is_barren = totals->finished && all_seeds_failed(&txn, &seed, &seeds);
    if (is_barren)
        explain_seed(&txn, &seed, seeds);
    else if (totals->finished)
        explain_refused_seeds(&txn);
    store_end(&txn);
    if (is_barren)
        return EXIT_TROUBLE;

    uint64_t pages = totals->pages - (before->pass == totals->pass ? before->pages : 0);
    uint64_t bytes = totals->all_bytes - before->all_bytes;
    double seconds = (double)MAX(duration, 1) / SECOND, rate = (double)pages / seconds;
    fprintf(stderr, "%s after %s: %s page%s, %s (%.*f pages/s, %s/s)\n",
            totals->finished ? "Finished" : "Stopped", human_duration(duration).text, human_count(pages).text,
            pages == 1 ? "" : "s", human_size(bytes).text, rate < 10, rate,
            human_size((uint64_t)((double)bytes / seconds)).text);
    print_fetched(totals, store_size(crawl->store));
    print_renderings(totals);
    print_errors(totals);
    if (totals->due)
        fprintf(stderr, "  queued   %s\n", human_count(totals->due).text);
    print_reasons(totals, URL_FAILED);
    print_reasons(totals, URL_SKIPPED);
    print_left_out(crawl);
    print_limits(totals, crawl->conf->global);
    print_next_steps(crawl, totals, has_work);
    return has_work ? EXIT_STOPPED : EXIT_DONE;
}
