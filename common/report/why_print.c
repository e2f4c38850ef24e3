/* why_print - an explanation as text and as JSON. */
#include "base/clock.h"
#include "base/human.h"
#include "base/json.h"
#include "base/utf8.h"
#include "report/why.h"

static void add_line(struct buf *out, const char *label, struct str text)
{
    if (!text.len)
        return;
    buf_printf(out, "%-9s", label);
    utf8_add_printable(out, text);
    buf_add_char(out, '\n');
}

static void add_state(struct buf *out, const struct url_row *row)
{
    char date[CLOCK_TEXT_SIZE];
    buf_printf(out, "%-9s%s", "state:", urls_state_name(row->state));
    if (row->reason)
        buf_printf(out, " (%s): %s", reason_name(row->reason), reason_meaning(row->reason));
    else if (row->state == URL_FETCHED)
        buf_printf(out, ", status %d, %s", row->status, human_size(row->bytes).text);
    if (row->due == DUE_FETCH && row->retry_at)
        buf_printf(out, "; to be tried again from %s", clock_iso(date, row->retry_at));
    else if (row->due == DUE_FETCH && row->state == URL_FETCHED)
        buf_printf(out, "; to be fetched again");
    else if (row->flags & URL_TRANSIENT)
        buf_printf(out, "; the next run tries again");
    buf_add_char(out, '\n');
}

static void add_attempt(struct buf *out, const struct why_attempt *attempt)
{
    char date[CLOCK_TEXT_SIZE];
    buf_printf(out, "%-9s%s, pass %u:", "attempt:", clock_iso(date, attempt->time), attempt->pass);
    if (attempt->status)
        buf_printf(out, " %d", attempt->status);
    if (attempt->reason)
        buf_printf(out, " %s", reason_is_failure(attempt->reason) ? reason_name(attempt->reason) : "skipped");
    if (attempt->duration)
        buf_printf(out, " after %s", human_duration(attempt->duration).text);
    if (attempt->detail.len) {
        buf_add(out, STR(", "));
        utf8_add_printable(out, attempt->detail);
    }
    buf_add(out, attempt->retried ? STR("; to be retried\n") : STR("\n"));
}

static void add_route(struct buf *out, const struct why *why)
{
    static const char *const steps[] = {
        [ROUTE_SEED] = "as a seed",
        [ROUTE_LINK] = "by a link",
        [ROUTE_EMBED] = "as an embed",
        [ROUTE_REDIRECT] = "by a redirect",
        [ROUTE_SITEMAP] = "as a sitemap",
        [ROUTE_ROBOTS] = "as a robots.txt",
        [ROUTE_SCRIPT] = "by a request of a script",
    };
    buf_printf(out, "%-9s%s, at depth %u\n\n", "found:", steps[MIN(why->row.route.step, ROUTE_SCRIPT)],
               why->row.route.depth);
    buf_add(out,
            why->route[0].step == ROUTE_SEED ? STR("The way from a seed:\n") : STR("The end of the way:\n"));
    for (size_t i = 0; i < why->step_count; i++)
        buf_printf(out, "%.*s\n", STR_ARG(why->route[i].url));
}

void why_add_text(struct buf *out, const struct why *why)
{
    add_state(out, &why->row);
    add_line(out, "cause:", why->cause);
    add_line(out, "rule:", why->rule);
    add_line(out, "pattern:", why->pattern);
    add_line(out, "shape:", why->shape);
    add_line(out, "learnt:", why->evidence);
    if (!str_equal(why->robots, why->cause))
        add_line(out, "robots:", why->robots);
    add_line(out, "render:", why->rendering);
    for (size_t i = 0; i < why->limit_count; i++)
        add_line(out, "limit:", str_of(why->limits[i]));
    for (size_t i = 0; i < why->attempt_count; i++)
        add_attempt(out, &why->attempts[i]);
    add_route(out, why);
}

static void add_attempt_json(struct buf *out, const struct why_attempt *attempt)
{
    char date[CLOCK_TEXT_SIZE];
    json_open(out, NULL, '{');
    json_add_text(out, "time", str_of(clock_iso(date, attempt->time)));
    json_add_int(out, "pass", attempt->pass);
    json_add_int_or_null(out, "status", attempt->status);
    json_add_text_or_null(out, "reason", str_of(reason_name(attempt->reason)));
    json_add_text_or_null(out, "detail", attempt->detail);
    json_add_bool(out, "retried", attempt->retried);
    json_add_real(out, "seconds", (double)attempt->duration / SECOND);
    json_close(out, '}');
}

static void add_lists_json(struct buf *out, const struct why *why)
{
    json_open(out, "limits", '[');
    for (size_t i = 0; i < why->limit_count; i++)
        json_add_text(out, NULL, str_of(why->limits[i]));
    json_close(out, ']');
    json_open(out, "attempts", '[');
    for (size_t i = 0; i < why->attempt_count; i++)
        add_attempt_json(out, &why->attempts[i]);
    json_close(out, ']');
    json_open(out, "way", '[');
    for (size_t i = 0; i < why->step_count; i++) {
        json_open(out, NULL, '{');
        json_add_text(out, "url", why->route[i].url);
        json_add_text(out, "step", str_of(route_step_name(why->route[i].step)));
        json_close(out, '}');
    }
    json_close(out, ']');
}

void why_add_json(struct buf *out, const struct why *why)
{
    json_open(out, NULL, '{');
    json_add_text(out, "url", why->url);
    json_add_text(out, "state", str_of(urls_state_name(why->row.state)));
    json_add_int_or_null(out, "status", why->row.state == URL_FETCHED ? why->row.status : 0);
    json_add_text_or_null(out, "reason", str_of(reason_name(why->row.reason)));
    json_add_text_or_null(out, "cause", why->cause);
    json_add_int(out, "depth", why->row.route.depth);
    json_add_text(out, "rule", why->rule);
    json_add_text_or_null(out, "pattern", why->pattern);
    json_add_text_or_null(out, "robots", why->robots);
    json_add_text_or_null(out, "shape", why->shape);
    json_add_text_or_null(out, "evidence", why->evidence);
    json_add_text_or_null(out, "rendering", why->rendering);
    add_lists_json(out, why);
    json_close(out, '}');
}
