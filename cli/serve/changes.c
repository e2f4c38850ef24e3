/* changes - the report on what the latest pass found, as `ringcrawl changes` gives it, and one page's diff.
 */
#include "base/json.h"
#include "cli/commands/lookup.h"
#include "cli/serve/reply.h"
#include "report/gaps.h"
#include "store/damage.h"

enum { LONGEST_LISTED_DIFF = 2000, LONGEST_DIFF = MIB };

struct scan {
    struct comparison comparison;
    struct gaps_changes gaps;
    struct listing all, content, unknown;
    int64_t counts[CHANGE_UNKNOWN + 1];
};

/* A whole diff ends in a newline, and one that was cut does not. */
static struct str cut_diff(const struct comparison *comparison, size_t longest)
{
    struct str diff = buf_str(&comparison->diff);
    return diff.len <= longest ? diff : str_trim(str_head(diff, longest));
}

static void list_in(struct listing *listing, const struct scan *scan, const struct url_entry *entry,
                    const struct change *change)
{
    struct buf *row = listing_add(listing);
    if (row)
        changes_add_json(row, entry, change, cut_diff(&scan->comparison, LONGEST_LISTED_DIFF));
}

static void take_change(struct scan *scan, struct txn *txn, const struct url_entry *entry,
                        struct change *change)
{
    /* The diff of a page that is new or gone is its whole text, which is read only when it is asked for. */
    scan->comparison.wants_diff = change->kind == CHANGE_CHANGED;
    if (!comparison_run(&scan->comparison, txn, entry, change))
        damage_pass_over("%s", scan->comparison.damage.text);
    gaps_count_change(&scan->gaps, &scan->comparison, change);
    scan->counts[change->kind]++;
    list_in(change->kind == CHANGE_UNKNOWN ? &scan->unknown : &scan->all, scan, entry, change);
    if (change->what == CHANGE_IN_CONTENT)
        list_in(&scan->content, scan, entry, change);
}

static void add_head(struct buf *out, const struct scan *scan, struct txn *txn)
{
    const struct totals *totals = &txn->totals;
    struct remarks remarks = {0};
    gaps_of_seeds(&remarks, txn);
    gaps_of_changes(&remarks, totals, &scan->gaps);
    if (totals->pass > 1 && totals->pruned_pass >= totals->pass - 1)
        remarks_add(&remarks, "gap",
                    "the pass before has been pruned, so a changed page may be listed as new");
    json_open(out, NULL, '{');
    for (int kind = CHANGE_NEW; kind <= CHANGE_UNKNOWN; kind++)
        json_add_int(out, changes_name(kind), scan->counts[kind]);
    json_add_int(out, "content", (int64_t)scan->content.total);
    json_add_int(out, "pass", totals->pass);
    report_add_remarks(out, &remarks);
    json_close(out, '}');
}

static bool scan_changes(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct scan scan = {
        .comparison = {.conf = crawl->conf},
        .gaps = {.markup_advice = "\"With markup\" lists such pages",
                 .embeds_advice = "are listed only under \"With markup\"",
                 .unknown_advice = "\"Not compared\" lists them"},
        .all = {.name = "all"},
        .content = {.name = "content"},
        .unknown = {.name = "unknown"},
    };
    struct txn txn;
    store_read(crawl->store, &txn);
    for (struct url_entry entry = {0}; urls_next(&txn, &entry); report_breathe(&txn, entry.id)) {
        struct change change = changes_of(&txn, &entry, 0);
        if (change.kind != CHANGE_NONE)
            take_change(&scan, &txn, &entry, &change);
    }
    add_head(out, &scan, &txn);
    store_end(&txn);
    listing_finish(&scan.content, out);
    listing_finish(&scan.unknown, out);
    listing_finish(&scan.all, out);
    comparison_free(&scan.comparison);
    return true;
}

static bool compare_one(struct crawl *crawl, const void *typed, struct buf *out, struct error *error)
{
    struct comparison comparison = {.conf = crawl->conf, .wants_diff = true};
    struct buf text = {0};
    struct url_entry entry;
    struct txn txn;
    store_read(crawl->store, &txn);
    lookup_need(&txn, typed, &text, &entry);
    struct change change = changes_of(&txn, &entry, 0);
    bool is_whole = change.kind == CHANGE_NONE || comparison_run(&comparison, &txn, &entry, &change);
    store_end(&txn);
    json_open(out, NULL, '{');
    json_add_text(out, "diff", cut_diff(&comparison, LONGEST_DIFF));
    json_close(out, '}');
    *error = comparison.damage;
    comparison_free(&comparison);
    buf_free(&text);
    return is_whole;
}

void changes_answer(struct call *call)
{
    reply_by_listing(call, &call->server->changes, scan_changes,
                     (const char *const[]){"all", "content", "unknown", NULL});
}

void changes_answer_diff(struct call *call)
{
    struct str url = reply_parameter(call, "url");
    if (url.len)
        reply_by_job(call, (struct job_plan){compare_one, url.ptr, .mode = STORE_READ});
    else
        reply_error(call->http, HTTP_BADREQUEST, "give url=URL");
}
