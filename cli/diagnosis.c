#include "cli/diagnosis.h"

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

/* A seed that was forgotten, or that a partial pass did not choose, says nothing of a pass over other URLs.
 */
static bool pass_ran_without(const struct totals *totals, const struct url_row *seed)
{
    return (totals->pages || totals->partial_passes) && seed->state != URL_ELSEWHERE &&
           (seed->reason == REASON_BLOCKED || seed->pass < totals->pass);
}

/* Whether no seed has been fetched, and none is still to be tried. `first` is then the one to name. */
static bool all_seeds_failed(struct txn *txn, struct url_entry *first, uint64_t *count)
{
    *count = 0;
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);) {
        if (seed.row.state == URL_FETCHED || seed.row.state == URL_QUEUED)
            return false;
        if (pass_ran_without(&txn->totals, &seed.row))
            continue;
        if (!(*count)++ || first->row.state == URL_ELSEWHERE)
            *first = seed;
    }
    return *count > 0 && !nodes_have_good_seed(txn);
}

static void explain_seed(struct remarks *remarks, struct txn *txn, const struct url_entry *seed,
                         uint64_t count)
{
    if (seed->row.state == URL_ELSEWHERE) {
        remarks_add(remarks, "seed",
                    "no seed could be fetched, such as %.*s; node %u tried that one, and says why",
                    STR_ARG(str_head(seed->url.text, 300)),
                    partition_owner(url_hostname(&seed->url), txn->totals.partition.nodes));
        return;
    }
    struct note note;
    enum reason reason = seed->row.reason;
    struct str detail =
        notes_last(txn, seed->id, &note) && note.detail.len ? note.detail : str_of(reason_meaning(reason));
    bool has_own_remedy = str_find(detail, STR(" --")) != STR_NONE;
    remarks_add(remarks, "seed", "%s %.*s (%s: %.*s); %s",
                count > 1 ? "no seed could be fetched, such as" : "cannot fetch",
                STR_ARG(str_head(seed->url.text, 300)), reason_name(reason), STR_ARG(detail),
                remedies[reason] && !has_own_remedy ? remedies[reason] : "`ringcrawl why URL` says more");
}

void diagnosis_of_url(struct remarks *remarks, struct txn *txn, const struct url_entry *entry)
{
    explain_seed(remarks, txn, entry, 1);
}

/* A seed that answers with an error counts as fetched, so running the command again would not retry it. */
static void explain_refused_seeds(struct remarks *remarks, struct txn *txn)
{
    struct url_entry first = {0};
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);) {
        if (seed.row.state == URL_ELSEWHERE || (seed.row.state == URL_FETCHED && seed.row.status < 400))
            return;
        if (seed.row.state == URL_FETCHED && !first.id)
            first = seed;
    }
    if (first.id)
        remarks_add(remarks, "seed", "%.*s answers %d; %s, then use `ringcrawl recrawl`",
                    STR_ARG(str_head(first.url.text, 300)), first.row.status,
                    first.row.status == 401 ? "give --user and --password with it" : "mend that");
}

bool diagnosis_of_seeds(struct remarks *remarks, struct txn *txn)
{
    struct url_entry seed = {0};
    uint64_t count;
    bool is_barren = all_seeds_failed(txn, &seed, &count);
    if (is_barren)
        explain_seed(remarks, txn, &seed, count);
    else
        explain_refused_seeds(remarks, txn);
    return is_barren;
}

static void add_reasons(struct remarks *remarks, const struct totals *totals, enum url_state state)
{
    struct buf list = {0};
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++)
        if (totals->reasons[reason] && reason_is_failure(reason) == (state == URL_FAILED))
            buf_printf(&list, "%s%s %s", list.len ? ", " : " ", human_count(totals->reasons[reason]).text,
                       reason_name(reason));
    if (totals->states[state])
        remarks_add(remarks, urls_state_name(state), "%s:%s", human_count(totals->states[state]).text,
                    buf_cstr(&list));
    buf_free(&list);
}

static void add_renderings(struct remarks *remarks, const struct totals *totals)
{
    uint64_t shells = totals->renderings[URL_NOT_RENDERED];
    struct buf text = {0};
    why_rendering_add_totals(&text, totals);
    if (text.len)
        remarks_add(remarks, "rendered", "%s", buf_cstr(&text));
    buf_free(&text);
    if (shells && !tasks_renderings_owed(totals))
        remarks_add(remarks, "scripts",
                    "%s page%s built by scripts, and may lack text and links; run again with --render "
                    "auto",
                    human_count(shells).text, shells == 1 ? " looks" : "s look");
}

static void add_errors(struct remarks *remarks, const struct totals *totals)
{
    if (totals->not_found)
        remarks_add(remarks, "error", "%s answered 404", human_count(totals->not_found).text);
    if (totals->other_errors)
        remarks_add(remarks, "error", "%s answered %s 4xx or 5xx", human_count(totals->other_errors).text,
                    totals->not_found ? "another" : "a");
}

/* One of them ended the crawl, but it goes on only when all that were reached are higher. */
static void add_crawl_limits(struct remarks *remarks, const struct totals *totals,
                             const struct options *options)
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
            remarks_add(remarks, "limit", "%s was reached; give a higher one to go on", limits[i].name);
}

static void add_limits(struct remarks *remarks, const struct totals *totals, const struct options *options)
{
    if (totals->finished && totals->limit)
        add_crawl_limits(remarks, totals, options);
    if (totals->reasons[REASON_LIMIT])
        remarks_add(remarks, "limit", "max-pages was reached in a [host] section");
    if (totals->reasons[REASON_DEPTH])
        remarks_add(remarks, "limit", "max-depth was reached");
    for (int limit = URL_LIMIT_NONE + 1; limit < URL_LIMIT_COUNT; limit++)
        if (totals->limits[limit])
            remarks_add(remarks, "limit", "%s was reached by %s URL%s", url_limit_names[limit],
                        human_count(totals->limits[limit]).text, totals->limits[limit] > 1 ? "s" : "");
    if (totals->abridged)
        remarks_add(remarks, "limit", "%s with links left out: too many, too long or nested too deep",
                    human_count(totals->abridged).text);
}

static void add_restraints(struct remarks *remarks, const struct totals *totals)
{
    if (totals->reasons[REASON_LOGIN])
        remarks_add(remarks, "login",
                    "some URLs asked for a login; with fresh cookies or another account, run this again");
    if (totals->reasons[REASON_ACTION])
        remarks_add(
            remarks, "action", "%s link%s left alone that may log out or change something (--actions)",
            human_count(totals->reasons[REASON_ACTION]).text, totals->reasons[REASON_ACTION] > 1 ? "s" : "");
    if (totals->broken_robots)
        remarks_add(remarks, "robots", "robots.txt answers 5xx on %s host%s, which forbids everything there",
                    human_count(totals->broken_robots).text, totals->broken_robots > 1 ? "s" : "");
}

void diagnosis_of_crawl(struct remarks *remarks, struct crawl *crawl, struct txn *txn)
{
    const struct totals totals = txn->totals;
    add_renderings(remarks, &totals);
    add_errors(remarks, &totals);
    if (totals.due)
        remarks_add(remarks, "queued", "%s", human_count(totals.due).text);
    add_reasons(remarks, &totals, URL_FAILED);
    add_reasons(remarks, &totals, URL_SKIPPED);
    left_out_summarise(remarks, txn, &crawl->scope);
    add_limits(remarks, &totals, crawl->conf->global);
    add_restraints(remarks, &totals);
}

bool diagnosis_has_work(const struct crawl *crawl, struct txn *txn)
{
    const struct totals *totals = &txn->totals;
    bool has_cluster_work = partition_is_on(totals) && !crawl->conf->global->keep_running;
    return !totals->finished && (queue_length(txn) > 0 || tasks_renderings_owed(totals) ||
                                 message_count(txn) > 0 || has_cluster_work);
}

void diagnosis_next_steps(struct remarks *remarks, const struct totals *totals, bool may_resume,
                          const char *dir_flag)
{
    const struct {
        bool applies;
        const char *command, *rest;
    } steps[] = {
        {may_resume, "crawl", "    # resume"},
        {totals->renderings[URL_NOT_RENDERED] && !totals->renders, "crawl", " --render auto"},
        {true, "ls", ""},
        {totals->states[URL_FAILED] || totals->states[URL_SKIPPED], "ls --all", ""},
        {totals->states[URL_FAILED] || totals->states[URL_SKIPPED], "why", " URL"},
        {totals->not_found || totals->other_errors, "links --broken", ""},
        {totals->pass > 1, "changes", ""},
        {true, "export", " --format warc --out crawl.warc.gz"},
    };
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i].applies)
            remarks_add(remarks, "next", "ringcrawl %s%s%s", steps[i].command, dir_flag, steps[i].rest);
}

void diagnosis_add_dir_flag(struct buf *out, const char *directory)
{
    if (strcmp(directory, "crawl") == 0)
        return;
    const char *quote = strpbrk(directory, " \t\n$&;()*?\"'`|<>[]{}!#~\\") ? "'" : "";
    buf_printf(out, " --dir %s", quote);
    for (const char *c = directory; *c; c++)
        buf_add(out, *c == '\'' ? STR("'\\''") : (struct str){c, 1});
    buf_add(out, str_of(quote));
}
