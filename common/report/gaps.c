#include "report/gaps.h"

#include "archive/links.h"
#include "archive/versions.h"
#include "base/human.h"
#include "report/refusal.h"

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Whether the seed, or the end of its redirects, was refused by either side or gave an error. */
static bool gave_no_page(struct txn *txn, struct url_entry seed)
{
    struct buf location = {0};
    struct page page;
    struct url next;
    bool is_challenge = false;
    for (int hops = 0; hops <= ROUTE_MAX_HOPS && seed.row.state == URL_FETCHED &&
                       versions_get(txn, seed.url.text, seed.row.page, &page);
         hops++) {
        struct url_entry target;
        is_challenge = refusal_in_head(page.head);
        location.len = 0;
        if (links_redirect(&location, &seed.url, &page, &next) != URL_OK || !urls_find(txn, &next, &target))
            break;
        seed = target;
    }
    buf_free(&location);
    if (seed.row.state == URL_FETCHED)
        return is_challenge || seed.row.status >= 300;
    return seed.row.state == URL_FAILED || seed.row.state == URL_SKIPPED;
}

bool gaps_all_seeds_failed(struct txn *txn)
{
    struct url_entry seed = {0};
    bool has_any = false;
    for (; urls_next_seed(txn, &seed); has_any = true)
        if (!gave_no_page(txn, seed))
            return false;
    return has_any;
}

bool gaps_of_seeds(struct remarks *remarks, struct txn *txn)
{
    uint64_t count = 0;
    for (struct url_entry seed = {0}; urls_next_seed(txn, &seed);)
        count += gave_no_page(txn, seed);
    if (count)
        remarks_add(
            remarks, "gap",
            "%s seed%s gave an error or no answer, or may not be fetched, so what %s to may be missing here",
            human_count(count).text, plural(count), count == 1 ? "it links" : "they link");
    return count > 0;
}

void gaps_of_links(struct remarks *remarks, struct txn *txn, const struct broken *broken,
                   struct gaps_links found)
{
    uint64_t unchecked = 0, cut = broken_cut_pages(broken), queued = txn->totals.states[URL_QUEUED];
    for (int cause = 0; cause < UNCHECKED_COUNT; cause++)
        unchecked += broken_unchecked(broken, cause);
    uint64_t shells = txn->totals.renderings[URL_NOT_RENDERED];
    bool lacks_seeds = gaps_of_seeds(remarks, txn);
    if (found.links)
        remarks_add(remarks, "total", "%s broken link%s on %s page%s", human_count(found.links).text,
                    plural(found.links), human_count(found.pages).text, plural(found.pages));
    else
        remarks_add(remarks, "total", "no broken links%s",
                    unchecked || cut || shells || lacks_seeds || txn->totals.due
                        ? " among those that were checked"
                        : "");
    for (int cause = 0; cause < UNCHECKED_COUNT; cause++) {
        uint64_t count = broken_unchecked(broken, cause);
        if (count)
            remarks_add(remarks, "gap", "%s link%s not checked%s: %s", human_count(count).text, plural(count),
                        found.is_for_one_url ? " in the whole crawl" : "", broken_unchecked_text(cause));
    }
    if (cut)
        remarks_add(remarks, "gap", "%s page%s cut short, so any links after the cut are not checked",
                    human_count(cut).text, cut == 1 ? " was" : "s were");
    if (shells)
        remarks_add(remarks, "gap",
                    "%s %s built by scripts, whose links are not checked until --render auto finds them",
                    human_count(shells).text, shells == 1 ? "page looks" : "pages look");
    if (queued)
        remarks_add(remarks, "gap", "%s URL%s still queued, so the links on those pages are not checked yet",
                    human_count(queued).text, queued == 1 ? " is" : "s are");
    if (txn->totals.pass > 1 && txn->totals.due > queued)
        remarks_add(remarks, "gap", "pass %u has URLs left to fetch (%s), so some results are from before it",
                    txn->totals.pass, human_count(txn->totals.due).text);
}

void gaps_count_change(struct gaps_changes *counts, const struct comparison *comparison,
                       const struct change *change)
{
    counts->unknown += change->kind == CHANGE_UNKNOWN;
    counts->unselected += comparison->selects_nothing;
    counts->in_markup += change->what == CHANGE_IN_MARKUP;
    counts->in_embeds += change->what == CHANGE_IN_EMBED;
}

void gaps_of_changes(struct remarks *remarks, const struct totals *totals, const struct gaps_changes *counts)
{
    if (counts->in_markup && counts->markup_advice)
        remarks_add(remarks, "hidden", "%s %s only in markup; %s", human_count(counts->in_markup).text,
                    counts->in_markup == 1 ? "page differs" : "pages differ", counts->markup_advice);
    if (counts->in_embeds && counts->embeds_advice)
        remarks_add(remarks, "hidden", "embedded files that are new, changed or gone (%s) %s",
                    human_count(counts->in_embeds).text, counts->embeds_advice);
    if (counts->unselected)
        remarks_add(remarks, "gap", "--select matches nothing in some pages whose bytes have changed (%s)",
                    human_count(counts->unselected).text);
    if (counts->unknown && counts->unknown_advice)
        remarks_add(remarks, "gap", "pages that gave an error or no answer (%s) could not be compared; %s",
                    human_count(counts->unknown).text, counts->unknown_advice);
    if (totals->due)
        remarks_add(remarks, "gap", "pass %u has URLs left to fetch (%s), so there may be more changes",
                    totals->pass, human_count(totals->due).text);
}
