/* why - gather what the store knows of a URL. why_print.c words it. */
#include "report/why.h"

#include <stdlib.h>

#include "archive/reader.h"
#include "archive/versions.h"
#include "base/set.h"
#include "frontier/junk/junk.h"
#include "frontier/partition.h"
#include "report/shapes.h"
#include "report/why_rendering.h"
#include "store/notes.h"
#include "store/origins.h"
#include "web/http/headers.h"
#include "web/robots/robots.h"

static const char *const cuts[] = {
    [PAGE_WHOLE] = "truncated at max-page-size when decoded",
    [PAGE_CUT_LENGTH] = "truncated at max-page-size",
    [PAGE_CUT_TIME] = "truncated by timeout or max-time",
    [PAGE_CUT_DISCONNECT] = "truncated, as the connection was lost",
    [PAGE_ONLY_HEAD] = "only its head was fetched, to check a link",
};

static const struct {
    enum url_flag flag;
    const char *text;
} flag_limits[WHY_MOST_LIMITS - 2] = {
    {URL_TOO_MANY_LINKS, "some links were left out: too many, too long or nested too deep"},
    {URL_NOFOLLOW, "nofollow, so only what it embeds was followed"},
    {URL_NOINDEX, "noindex, so it is left out of a corpus"},
};

static void find_limits(struct why *why, struct txn *txn)
{
    struct page page;
    if ((why->row.flags & URL_TRUNCATED) && pages_get(txn, why->row.page, &page))
        why->limits[why->limit_count++] = cuts[MIN(page.row.truncation, PAGE_ONLY_HEAD)];
    for (size_t i = 0; i < COUNT_OF(flag_limits); i++)
        if (why->row.flags & flag_limits[i].flag)
            why->limits[why->limit_count++] = flag_limits[i].text;
}

/* The line of the robots.txt that is stored now, which may be newer than the fetch. */
static void find_robots_line(struct why *why, const struct options *options, struct txn *txn,
                             const struct url *url)
{
    struct origin_entry host;
    struct url_entry file;
    if (options->robots != ROBOTS_OBEY || why->row.route.role == ROLE_ROBOTS ||
        !origins_find(txn, url_origin(url), &host) || !urls_get(txn, host.row.robots, &file) ||
        file.row.status / 100 != 2)
        return;
    struct reader reader = {0};
    if (!reader_open(&reader, NULL, txn, &file, READER_BODY)) {
        reader_pass_over(&reader);
        reader_free(&reader);
        return;
    }
    reader.max_size = ROBOTS_MAX_SIZE + 1;
    struct robots *robots = robots_new(reader_body(&reader), str_of(options->user_agent));
    const struct robots_rule *rule = robots_match(robots, url_path_and_query(url));
    struct buf text = {0};
    if (rule)
        buf_printf(&text, "robots.txt line %u: %.*s", rule->line, STR_ARG(rule->text));
    why->robots = arena_copy(&why->arena, buf_str(&text));
    buf_free(&text);
    free(robots);
    reader_free(&reader);
}

static void add_notes(struct why *why, struct txn *txn, uint64_t url)
{
    size_t left = 0;
    for (struct note note = {0}; notes_next(txn, url, &note);)
        left++;
    for (struct note note = {0}; notes_next(txn, url, &note); left--) {
        if (left > WHY_MOST_ATTEMPTS)
            continue;
        const struct note_row *row = &note.row;
        struct str detail = arena_copy(&why->arena, note.detail);
        why->attempts[why->attempt_count++] = (struct why_attempt){
            note.id, row->time, row->duration, row->pass, row->status, row->reason, !row->final, detail};
        /* If the scope now refuses the URL, the detail of an earlier attempt is not the cause. */
        if (why->row.reason && row->reason == why->row.reason && !(why->row.flags & URL_OUT_OF_RULES))
            why->cause = detail;
    }
}

static struct str describe_response(struct why *why, const struct page *page)
{
    struct str location = headers_get(page->head, STR("Location"));
    struct buf text = {0};
    if (page->row.status / 100 == 3 && location.len)
        buf_printf(&text, "to %.*s", STR_ARG(str_head(location, URL_MAX)));
    else if (page->row.truncation)
        buf_add(&text, str_of(cuts[MIN(page->row.truncation, PAGE_ONLY_HEAD)]));
    else if (page->row.body_of != page->id)
        buf_add(&text, STR("unchanged"));
    struct str copy = arena_copy(&why->arena, buf_str(&text));
    buf_free(&text);
    return copy;
}

static void add_responses(struct why *why, struct txn *txn, const struct url_entry *entry)
{
    struct page page = {0};
    for (int i = 0; i < WHY_MOST_ATTEMPTS && versions_previous(txn, entry, &page); i++) {
        why->attempts[why->attempt_count++] =
            (struct why_attempt){page.id,       page.row.time,   page.row.duration,
                                 page.row.pass, page.row.status, .detail = describe_response(why, &page)};
    }
}

static int by_fetch(const void *first, const void *second)
{
    const struct why_attempt *a = first, *b = second;
    if (a->id == b->id) /* a response, and the crash that it caused */
        return (int)a->reason - (int)b->reason;
    return a->id < b->id ? -1 : 1;
}

static void find_attempts(struct why *why, struct txn *txn, const struct url_entry *entry)
{
    why->attempts = arena_alloc(&why->arena, 2 * sizeof *why->attempts * WHY_MOST_ATTEMPTS);
    add_notes(why, txn, entry->id);
    add_responses(why, txn, entry);
    qsort(why->attempts, why->attempt_count, sizeof *why->attempts, by_fetch);
    size_t surplus = why->attempt_count - MIN(why->attempt_count, WHY_MOST_ATTEMPTS);
    why->attempts += surplus;
    why->attempt_count -= surplus;
}

/* Walks back to a seed. Each URL's route is replaced on its own when a better one is found, so the walk may
 * run in a circle. */
static void find_route(struct why *why, struct txn *txn, struct url_entry entry)
{
    struct why_step *room = arena_alloc(&why->arena, WHY_MOST_STEPS * sizeof *room);
    struct set met = {0};
    why->route = room + WHY_MOST_STEPS;
    while (why->route > room && set_add(&met, hash_64(STR(""), entry.id))) {
        *--why->route = (struct why_step){arena_copy(&why->arena, entry.url.text), entry.row.route.step};
        why->step_count++;
        if (entry.row.route.via)
            urls_get(txn, entry.row.route.via, &entry);
    }
    set_free(&met);
}

static void name_owner(struct why *why, const struct totals *totals, const struct url *url)
{
    struct buf text = {0};
    if (partition_has_joined(totals))
        buf_printf(&text, "its site belongs to node %u; ask there",
                   partition_owner(url_hostname(url), totals->partition.nodes));
    else
        buf_add(&text, STR("this node has not joined its cluster yet"));
    why->cause = arena_copy(&why->arena, buf_str(&text));
    buf_free(&text);
}

static void find_shape(struct why *why, const struct options *options, struct txn *txn)
{
    struct shapes_item item;
    if (!shapes_item_of_url(&item, &why->arena, txn, &why->row) ||
        (junk_debt(&item.row) < JUNK_DOUBTFUL_DEBT && !junk_has_beacons(&item.row)))
        return;
    struct buf text = {0};
    shapes_add_name(&text, &item);
    why->shape = arena_copy(&why->arena, buf_str(&text));
    text.len = 0;
    shapes_add_evidence(&text, &item);
    why->evidence = arena_copy(&why->arena, buf_str(&text));
    buf_free(&text);
    if (why->row.reason == REASON_JUNK)
        why->cause = STR("its shape is junk; `ringcrawl set junk=fetch` brings it back");
    if (options->junk == JUNK_SKIP && junk_is_beacon(txn, &why->row))
        why->limits[why->limit_count++] = "a beacon, so later passes do not fetch it again";
}

static void find_rendering(struct why *why, struct txn *txn, const struct options *options)
{
    struct buf text = {0};
    why_rendering_add(&text, txn, &why->row, options);
    why->rendering = arena_copy(&why->arena, buf_str(&text));
    buf_free(&text);
}

void why_explain(struct why *why, const struct scope *scope, struct txn *txn, const struct url_entry *entry)
{
    *why = (struct why){.row = entry->row};
    why->url = arena_copy(&why->arena, entry->url.text);
    why->rule = arena_copy(&why->arena, str_of(scope->rule));
    why->pattern = arena_copy(&why->arena, str_of(scope->pattern));
    find_robots_line(why, conf_for_host(scope->conf, url_hostname(&entry->url)), txn, &entry->url);
    if (entry->row.state == URL_ELSEWHERE)
        name_owner(why, &txn->totals, &entry->url);
    find_rendering(why, txn, conf_for_host(scope->conf, url_hostname(&entry->url)));
    find_limits(why, txn);
    find_attempts(why, txn, entry);
    find_shape(why, conf_for_host(scope->conf, url_hostname(&entry->url)), txn);
    find_route(why, txn, *entry);
}

void why_free(struct why *why)
{
    arena_free(&why->arena);
    *why = (struct why){0};
}
