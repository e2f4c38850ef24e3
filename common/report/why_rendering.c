#include "report/why_rendering.h"

#include "base/human.h"
#include "frontier/rendered.h"
#include "store/pages.h"
#include "store/render/rendering.h"
#include "store/tasks.h"
#include "web/http/headers.h"

static void add_outcome(struct buf *out, const struct rendering *rendering)
{
    const struct rendering_row *row = &rendering->row;
    const char *choice = rendering_choice_text(row->choice), *end = rendering_end_text(row->end);
    if (row->end == RENDERING_NOT_TRIED || row->end == RENDERING_GIVEN_UP) {
        buf_printf(out, "no, since %s", row->end == RENDERING_GIVEN_UP ? end : choice);
        return;
    }
    if (row->end == RENDERING_SETTLED)
        buf_printf(out, "yes, since %s", choice);
    else
        buf_printf(out, "%s: %s, but %s", row->size ? "in part" : "no", choice, end);
    buf_printf(out, "; it took %s and made %d request%s", human_duration(row->duration).text, row->requests,
               row->requests == 1 ? "" : "s");
    if (row->missed)
        buf_printf(out, ", of which %d failed%s %.*s", row->missed, row->missed == 1 ? ":" : ", such as",
                   STR_ARG(rendering->miss));
}

static const char *obstacle(const struct url_row *row, const struct options *options)
{
    if (options->render == RENDER_NEVER)
        return row->flags & URL_LOOKS_SCRIPTED
                   ? "render is never; it looks built by scripts, so try --render auto"
                   : "render is never";
    if (row->status / 100 != 2)
        return "its status is not 2xx";
    if (row->route.step == ROUTE_SCRIPT || (row->route.flags & ROUTE_ASSET))
        return "no link leads to it, and only scripts or other parts of pages ask for it";
    return rendered_may_be_page(row) ? "no renderer has had it" : "it is outside the scope";
}

void why_rendering_add(struct buf *out, struct txn *txn, const struct url_row *row,
                       const struct options *options)
{
    struct rendering rendering;
    struct page page;
    if (row->state != URL_FETCHED || row->status / 100 == 3 || row->route.role != ROLE_PAGE)
        return;
    if (rendering_in_force(txn, row->latest, &rendering))
        add_outcome(out, &rendering);
    else if (!pages_get(txn, row->page, &page) ||
             str_find_nocase(headers_content_type(page.head).media, STR("html")) == STR_NONE)
        return;
    else if (options->render != RENDER_NEVER && tasks_get(txn, TASK_RENDER, row->latest, &(struct task){0}))
        buf_add(out, STR("not yet: it waits for a renderer"));
    else
        buf_printf(out, "no, since %s", obstacle(row, options));
}

void why_rendering_add_totals(struct buf *out, const struct totals *totals)
{
    const uint64_t *counts = totals->renderings;
    uint64_t rendered = counts[URL_RENDERED] + counts[URL_RENDERED_IN_PART];
    if (!totals->renders && !rendered)
        return;
    buf_printf(out, "%s", human_count(rendered).text);
    if (counts[URL_RENDERED_IN_PART])
        buf_printf(out, " (%s in part, after a failed request or at a limit)",
                   human_count(counts[URL_RENDERED_IN_PART]).text);
    if (counts[URL_RENDERING_FAILED])
        buf_printf(out, "; %s could not be, and kept only what came",
                   human_count(counts[URL_RENDERING_FAILED]).text);
    if (tasks_renderings_owed(totals))
        buf_printf(out, "; %s still to look at", human_count(tasks_renderings_owed(totals)).text);
}
