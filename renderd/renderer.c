#include "renderd/renderer.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/hook.h"
#include "frontier/outlinks.h"
#include "proc/sandbox.h"
#include "renderd/choice.h"
#include "renderd/claims.h"
#include "renderd/stored_page.h"
#include "renderd/tab.h"
#include "renderd/verdicts.h"
#include "store/tasks.h"
#include "web/url/url_variant.h"

/* Tries at one page. A browser may crash of what an earlier page left behind, so a new one gets a second. One
 * that is killed says nothing about the page, unless it happens every time, as when memory runs out. */
enum { MOST_CRASHES = 2, MOST_KILLS = 8 };

enum { MOST_OWN_CRASHES = 2 }; /* of renderd itself, after which the page is given up */

enum { MOST_HELD_OVER = 3 }; /* passes in a row. An outage that lasts longer is taken to be permanent */

struct renderer {
    struct daemon *daemon;
    struct crawl *crawl;
    int claims;
    uint64_t cursor; /* the latest task that it has looked at */
    uint32_t generation;
    struct stored_page page;
    struct verdicts verdicts;
    struct tab tab;
    struct document rendered;
    struct outlinks outlinks;
    struct packer *packer;
    struct buf packed, head;
};

static bool obeys_nofollow(const struct options *options)
{
    return (options_given(options, OPTION_nofollow) ? options->nofollow : options->robots) == ROBOTS_OBEY;
}

static void take_links(struct renderer *renderer, struct str dom, struct page_links *links)
{
    const struct stored_page *page = &renderer->page;
    const struct url_entry *entry = &page->entry;
    struct document *document = &renderer->rendered;
    struct document_input input = page->document->input;
    input.body = dom;
    input.head = reader_head_of_dom(&renderer->head, input.head);
    document_open(document, &input);

    workers_step(renderer->daemon->ring, STEP_EXTRACT);
    if (renderer->generation != renderer->crawl->generation)
        seen_free(&renderer->outlinks.seen);
    renderer->generation = renderer->crawl->generation;
    *links = (struct page_links){.id = entry->id,
                                 .url = *input.url,
                                 .route = entry->row.route,
                                 .follow = entry->row.follow,
                                 .document = document,
                                 .conf = renderer->crawl->conf};
    outlinks_begin(&renderer->outlinks, links);
    document_links(document, outlinks_take, links);
    links->nofollow = document->nofollow && obeys_nofollow(stored_page_options(page, renderer->crawl));
    outlinks_judge(links, renderer->crawl->store, &renderer->crawl->rules);
}

static void begin_commit(struct renderer *renderer, struct txn *txn, const struct page_links *links)
{
    workers_step(renderer->daemon->ring, STEP_LOCK);
    rules_write(&renderer->crawl->rules, renderer->crawl->store, txn);
    workers_step(renderer->daemon->ring, STEP_COMMIT);
    outlinks_commit(links, txn, &renderer->crawl->rules);
}

static void after_commit(struct renderer *renderer)
{
    claims_release_all(renderer->claims);
    counters_add(renderer->daemon->ring, COUNTER_links, renderer->outlinks.found);
    outlinks_reset(&renderer->outlinks);
    daemon_count_commits(renderer->daemon);
    ring_wake(renderer->daemon->ring, RING_SPIDER);
}

/* The page has a better route than when it was rendered, or the rules have changed, so its links are judged
 * anew. */
static void offer_links_again(struct renderer *renderer, const struct verdict_on_page *verdict)
{
    struct page_links links;
    struct txn txn;
    take_links(renderer, buf_str(&renderer->page.earlier_dom), &links);
    begin_commit(renderer, &txn, &links);
    verdicts_end_task(&txn, verdict);
    store_end(&txn);
    after_commit(renderer);
}

static enum rendering_end show(struct renderer *renderer)
{
    struct stored_page *page = &renderer->page;
    struct txn txn;
    store_read(renderer->crawl->store, &txn);
    struct tab_page shown = {&page->entry, stored_page_reply(page), stored_page_cookies(page, &txn),
                             stored_page_options(page, renderer->crawl)->render_timeout};
    store_end(&txn);
    enum rendering_end end = RENDERING_TOO_LARGE;
    for (int crashes = 0, kills = 0; shown.document.body.len <= RENDERING_MOST_BYTES;) {
        bool is_fresh = !browser_is_running(&renderer->tab.browser);
        end = tab_render(&renderer->tab, &shown);
        if (end == RENDERING_NOT_TRIED && daemon_goes_on(renderer->daemon) && ++kills == MOST_KILLS)
            end = RENDERING_CRASHED;
        bool may_be_chance = (end == RENDERING_CRASHED && kills < MOST_KILLS) || end == RENDERING_NOT_SHOWN;
        bool deserves_another = end == RENDERING_NOT_TRIED || (!renderer->tab.has_loaded && !is_fresh) ||
                                (may_be_chance && ++crashes < MOST_CRASHES);
        if (!deserves_another || !daemon_goes_on(renderer->daemon))
            break;
    }
    json_decref(shown.cookies);
    return end;
}

static void count_page(struct renderer *renderer)
{
    workers_add_pages(renderer->daemon->ring, 1);
    counters_add(renderer->daemon->ring, COUNTER_rendered, 1);
}

/* After an outage, a page shows "Loading" or an error, which must not replace what it showed before. A
 * request that failed then as well, such as one to a dead tracker, is no outage. Returns the DOM to store. */
static struct str hold_over(struct renderer *renderer, struct rendering_row *row, struct str dom)
{
    struct rendering_row last;
    struct str last_dom;
    struct txn txn;
    store_read(renderer->crawl->store, &txn);
    bool has_last = stored_page_last_rendering(&renderer->page, &txn, &last, &last_dom);
    store_end(&txn);
    if (!has_last || row->outages <= last.outages || hash_64(dom, 0) == last.digest ||
        last.held_over >= MOST_HELD_OVER)
        return dom;
    row->end = RENDERING_HELD_OVER;
    row->outages = last.outages;
    row->held_over = last.held_over + 1;
    return last_dom;
}

static void render(struct renderer *renderer, struct verdict_on_page verdict)
{
    struct tab *tab = &renderer->tab;
    struct rendering_row *row = &verdict.rendering.row;
    tab_forget_page(tab);
    row->end = (uint8_t)show(renderer);
    if (!daemon_goes_on(renderer->daemon) && !tab->dom.len)
        return;
    row->duration = tab->duration;
    row->requests = (uint16_t)MIN(tab->supply.requests, UINT16_MAX);
    row->missed = (uint16_t)tab->supply.missed;
    row->outages = (uint16_t)tab->supply.outages;
    verdict.rendering.miss = buf_str(&tab->supply.miss);
    if (row->end == RENDERING_SETTLED && tab->supply.gravest >= SUPPLY_ERROR)
        row->end = RENDERING_REQUEST_FAILED;
    struct str dom = row->outages ? hold_over(renderer, row, buf_str(&tab->dom)) : buf_str(&tab->dom);
    row->digest = hash_64(dom, 0);
    row->size = (uint32_t)dom.len;

    struct page_links links;
    struct txn txn;
    take_links(renderer, dom, &links);
    bool has_gained = choice_has_gained(renderer->page.document, &renderer->rendered);
    renderer->packed.len = 0;
    if (dom.len)
        packer_pack(renderer->packer, dom, &renderer->packed);
    verdict.packed_dom = buf_str(&renderer->packed);

    HOOK_CRASH("before-commit");
    begin_commit(renderer, &txn, &links);
    verdicts_put_rendered(&txn, verdict, has_gained);
    store_end(&txn);
    HOOK_CRASH("after-commit");
    count_page(renderer);
    after_commit(renderer);
}

static void give_up(struct renderer *renderer, struct verdict_on_page verdict)
{
    struct txn txn;
    log_event("%.*s is not rendered: %s", STR_ARG(str_head(renderer->page.entry.url.text, KIB)),
              rendering_end_text(RENDERING_GIVEN_UP));
    store_write(renderer->crawl->store, &txn);
    verdicts_put_given_up(&txn, verdict);
    store_end(&txn);
    count_page(renderer);
    after_commit(renderer);
}

/* Whether the rendering that the page has already is as good as a new one would be. */
static bool has_good_rendering(const struct stored_page *page)
{
    const struct rendering_row *row = &page->earlier;
    return page->has_earlier && row->size &&
           (row->settings == page->settings || (row->end == RENDERING_SETTLED && !row->missed));
}

/* Fills in the choice, and returns false if the page has had its verdict under the same options. */
static bool choose(struct renderer *renderer, struct txn *txn, struct verdict_on_page *verdict)
{
    const struct stored_page *page = &renderer->page;
    uint8_t *choice = &verdict->rendering.row.choice;
    if (url_names_route(page->entry.url.text))
        *choice = RENDERING_ROUTE;
    else if (stored_page_options(page, renderer->crawl)->render == RENDER_ALWAYS)
        *choice = RENDERING_ALWAYS;
    else
        *choice = (uint8_t)choice_by_page(page->document, &verdict->group);

    bool is_known = page->has_earlier && page->earlier.settings == page->settings;
    if (verdict->group && groups_get(txn, verdict->group).gains) {
        *choice = RENDERING_GROUP_GAINS;
        return !is_known || rendering_state(&page->earlier) != URL_RENDERING_FAILED;
    }
    bool is_chosen =
        is_known && rendering_is_chosen(page->earlier.choice) && page->earlier.end == RENDERING_NOT_TRIED;
    *choice = is_chosen ? page->earlier.choice : *choice;
    return is_chosen || !is_known;
}

static void commit_verdicts(struct renderer *renderer)
{
    if (!renderer->verdicts.count)
        return;
    workers_step(renderer->daemon->ring, STEP_COMMIT);
    if (verdicts_commit(&renderer->verdicts, renderer->crawl))
        renderer->cursor = 0;
}

static bool read_page(struct renderer *renderer, struct txn *txn)
{
    struct stored_page *page = &renderer->page;
    sandbox_enter(page->id, page->entry.row.bytes);
    HOOK_PAGE(page->entry.url.text);
    return stored_page_read(page, renderer->crawl, txn);
}

/* For a task that has been claimed. */
static void do_task(struct renderer *renderer, uint64_t id)
{
    struct stored_page *page = &renderer->page;
    struct verdict_on_page verdict = {.page = id};
    struct txn txn;
    workers_step(renderer->daemon->ring, STEP_READ);
    store_read(renderer->crawl->store, &txn);
    crawl_refresh(renderer->crawl, &txn);
    bool is_owed = tasks_get(&txn, TASK_RENDER, id, &(struct task){0});
    bool is_found = is_owed && stored_page_find(page, renderer->crawl, &txn, id);
    bool is_deadly = is_found && claims_crashes(renderer->claims, id) >= MOST_OWN_CRASHES;
    bool is_page = is_found && !is_deadly && read_page(renderer, &txn);
    bool is_done = is_page && has_good_rendering(page);
    bool is_open = is_page && !is_done && choose(renderer, &txn, &verdict);
    store_end(&txn);
    if (!is_owed)
        return;

    verdict.url = is_deadly || is_done || is_open ? page->entry.id : 0;
    verdict.route_version = page->entry.row.route_version;
    verdict.settings_digest = renderer->crawl->settings_digest;
    verdict.rendering.row.settings = page->settings;
    if (is_deadly || is_done || (is_open && rendering_is_chosen(verdict.rendering.row.choice))) {
        workers_url(renderer->daemon->ring, page->entry.url.text);
        commit_verdicts(renderer);
        if (is_deadly)
            give_up(renderer, verdict);
        else if (is_done)
            offer_links_again(renderer, &verdict);
        else
            render(renderer, verdict);
        return;
    }
    verdicts_add(&renderer->verdicts, verdict);
    if (renderer->verdicts.count == VERDICTS_AT_ONCE) {
        commit_verdicts(renderer);
        after_commit(renderer);
    }
}

/* Moves the cursor to the next task that no other renderer has. */
static bool claim_next(struct renderer *renderer)
{
    struct task task = {TASK_RENDER, .page = renderer->cursor};
    struct txn txn;
    bool found = false;
    store_read(renderer->crawl->store, &txn);
    while (!found && tasks_renderings_owed(&txn.totals) && tasks_next(&txn, &task))
        found = claims_take(renderer->claims, task.page);
    store_end(&txn);
    renderer->cursor = found ? task.page : 0;
    return found;
}

static void take_turn(struct renderer *renderer)
{
    struct ring *ring = renderer->daemon->ring;
    uint32_t turn = ring_turn(ring, RING_RENDERER);
    bool was_at_start = renderer->cursor == 0;
    bool may_work = !run_state_pause_asked(ring) && !run_state_stops_asked(ring);
    if (may_work && claim_next(renderer)) {
        do_task(renderer, renderer->cursor);
        sandbox_leave();
    } else if (renderer->verdicts.count) {
        commit_verdicts(renderer);
        after_commit(renderer);
    } else if ((was_at_start || !may_work) && daemon_goes_on(renderer->daemon)) {
        claims_release_all(renderer->claims);
        tab_rest(&renderer->tab);
        workers_step(ring, STEP_WAIT);
        ring_wait(ring, RING_RENDERER, turn);
    }
}

static void blame(void *renderer, uint64_t page)
{
    claims_blame(((struct renderer *)renderer)->claims, page);
}

void renderer_run(struct daemon *daemon)
{
    struct renderer *renderer = mem_zalloc(sizeof *renderer);
    renderer->daemon = renderer->tab.supply.daemon = daemon;
    renderer->crawl = &daemon->crawl;
    renderer->claims = claims_open(&daemon->crawl);
    renderer->packer = packer_new();
    sandbox_start(blame, renderer);
    while (daemon_goes_on(daemon))
        take_turn(renderer);

    close(renderer->claims);
    tab_free(&renderer->tab);
    stored_page_free(&renderer->page);
    document_free(&renderer->rendered);
    outlinks_free(&renderer->outlinks);
    packer_free(renderer->packer);
    buf_free(&renderer->packed);
    buf_free(&renderer->head);
    free(renderer);
}
