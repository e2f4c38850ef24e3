#include "renderd/verdicts.h"

#include "frontier/junk/learn.h"
#include "frontier/rendered.h"
#include "renderd/choice.h"
#include "store/settings.h"
#include "store/tasks.h"

void verdicts_add(struct verdicts *verdicts, struct verdict_on_page verdict)
{
    verdicts->list[verdicts->count++] = verdict;
}

/* Whoever changed the route or the options meanwhile found the task there, and so added none. */
void verdicts_end_task(struct txn *txn, const struct verdict_on_page *verdict)
{
    struct url_entry entry;
    bool has_new_route = verdict->url && urls_get(txn, verdict->url, &entry) &&
                         entry.row.route_version != verdict->route_version;
    if (!has_new_route && hash_equal(verdict->settings_digest, hash_128(settings_get_stored(txn), 0)))
        tasks_remove(txn, TASK_RENDER, verdict->page);
}

static void put(struct txn *txn, const struct verdict_on_page *verdict)
{
    struct url_entry entry;
    if (!urls_get(txn, verdict->url, &entry) || entry.row.latest != verdict->page)
        return;
    rendering_put(txn, verdict->page, &verdict->rendering, verdict->packed_dom);
    entry.row.rendering = (uint8_t)rendering_state(&verdict->rendering.row);
    urls_save(txn, &entry);
}

/* The choice is stored with the count, so that a kill cannot cost a group its sample. */
static void ask_group(struct txn *txn, struct verdict_on_page *verdict)
{
    struct group_row group = groups_get(txn, verdict->group);
    verdict->rendering.row.choice = (uint8_t)choice_by_group(&group, txn->totals.pass);
    groups_put(txn, verdict->group, group);
    if (!rendering_is_chosen(verdict->rendering.row.choice))
        groups_add_unrendered(txn, verdict->group, verdict->url);
}

bool verdicts_commit(struct verdicts *verdicts, struct crawl *crawl)
{
    struct txn txn;
    bool some_stay = false;
    store_write(crawl->store, &txn);
    for (struct verdict_on_page *verdict = verdicts->list; verdict < verdicts->list + verdicts->count;
         verdict++) {
        if (verdict->group)
            ask_group(&txn, verdict);
        put(&txn, verdict);
        if (verdict->url && rendering_is_chosen(verdict->rendering.row.choice))
            some_stay = true;
        else
            verdicts_end_task(&txn, verdict);
    }
    store_end(&txn);
    verdicts->count = 0;
    return some_stay;
}

static void promote_group(struct txn *txn, uint64_t id, struct group_row group)
{
    struct url_entry entry;
    group.gains = true;
    groups_put(txn, id, group);
    for (uint64_t url; groups_take_unrendered(txn, id, &url);)
        if (urls_get(txn, url, &entry))
            rendered_add_task(txn, &entry.row);
}

/* A sample that gained nothing is not kept. Other pages are the samples of the next pass, and the difference
 * would look like a change of the site. */
void verdicts_put_rendered(struct txn *txn, struct verdict_on_page verdict, bool has_gained)
{
    struct rendering_row *row = &verdict.rendering.row;
    struct group_row group = groups_get(txn, verdict.group);
    if (row->choice == RENDERING_SAMPLE && !group.gains) {
        if (has_gained) {
            promote_group(txn, verdict.group, group);
        } else {
            groups_add_unrendered(txn, verdict.group, verdict.url);
            row->end = row->size ? RENDERING_NO_GAIN : row->end;
            row->size = 0;
            verdict.packed_dom = STR("");
        }
    }
    put(txn, &verdict);
    if (has_gained) /* the parser may have taken it for a repeat of other pages */
        learn_credit(txn, verdict.url);
    verdicts_end_task(txn, &verdict);
}

void verdicts_put_given_up(struct txn *txn, struct verdict_on_page verdict)
{
    struct rendering earlier;
    verdict.rendering.row.end = RENDERING_GIVEN_UP;
    if (!rendering_get(txn, verdict.page, &earlier) || !earlier.row.size)
        put(txn, &verdict);
    verdicts_end_task(txn, &verdict);
}
