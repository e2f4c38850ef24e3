/* live - what the page asks for all the time: the overview with the ring, and the rates for its charts. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/json.h"
#include "cli/diagnosis.h"
#include "cli/overview.h"
#include "cli/serve/reply.h"
#include "shm/view.h"
#include "store/timeline.h"

enum { MOST_BARS = 120, LONGEST_SPAN = 1 << 30 };

static void add_ring(struct buf *out, const struct snapshot *snapshot)
{
    json_open(out, "ring", '{');
    json_add_int(out, "bound", snapshot->bound);
    json_add_int(out, "slot_size", snapshot->slot_size);
    json_add_int(out, "last_filled", snapshot->last_filled);
    view_counters_json(out, snapshot);
    view_slots_json(out, snapshot);
    json_close(out, '}');
}

static void add_options(struct buf *out, const struct conf *conf)
{
    const struct options *options = conf->global;
    json_open(out, "options", '{');
    json_add_int(out, "writers", options->writers);
    json_add_int(out, "parsers", options->parsers);
    json_add_int(out, "renderers", conf->renders ? options->renderers : 0);
    json_add_int(out, "most_in_pool", OPTIONS_MAX_POOL);
    json_add_int(out, "slots", options->slots);
    json_close(out, '}');
}

static void add_meanings(struct buf *out)
{
    json_open(out, "meanings", '{');
    for (int reason = REASON_NONE + 1; reason < REASON_COUNT; reason++) {
        json_open(out, reason_name(reason), '{');
        json_add_text(out, "state",
                      str_of(urls_state_name(reason_is_failure(reason) ? URL_FAILED : URL_SKIPPED)));
        json_add_text(out, "meaning", str_of(reason_meaning(reason)));
        json_close(out, '}');
    }
    json_close(out, '}');
}

static void add_first_seed(struct buf *out, struct store *store)
{
    struct txn txn;
    struct url_entry seed = {0};
    store_read(store, &txn);
    json_add_text_or_null(out, "seed", urls_next_seed(&txn, &seed) ? seed.url.text : STR(""));
    store_end(&txn);
}

void live_add_dir_flag(struct buf *out, const struct crawl *crawl)
{
    char *path = realpath(crawl->directory, NULL);
    diagnosis_add_dir_flag(out, path ? path : crawl->directory);
    free(path);
}

void live_add_stamp(struct buf *out, const struct totals *totals)
{
    struct totals timeless = *totals;
    timeless.elapsed = 0;
    timeless.last_sample = 0;
    char stamp[17];
    snprintf(stamp, sizeof stamp, "%" PRIx64,
             hash_64((struct str){(const char *)&timeless, sizeof timeless}, 0));
    json_add_text(out, "stamp", str_of(stamp));
}

void live_answer_status(struct call *call)
{
    struct crawl *crawl = &call->server->crawl;
    struct overview overview;
    struct buf out = {0}, dir_flag = {0};
    overview_take(&overview, crawl);
    live_add_dir_flag(&dir_flag, crawl);
    json_open(&out, NULL, '{');
    overview_json(&out, &overview);
    json_add_text(&out, "directory", str_of(crawl->directory));
    json_add_text(&out, "dir_flag", buf_str(&dir_flag));
    live_add_stamp(&out, &overview.totals);
    json_add_bool(&out, "pause_asked", overview.snapshot->pause_asked);
    add_first_seed(&out, crawl->store);
    add_options(&out, crawl->conf);
    add_meanings(&out);
    add_ring(&out, overview.snapshot);
    json_close(&out, '}');
    overview_free(&overview);
    buf_free(&dir_flag);
    reply_json(call->http, &out);
}

/* In seconds since 1970. */
struct span {
    int64_t start, step, bars;
};

/* A running crawl's span ends with the last whole second, and another's with its last response. */
static struct span choose_span(struct txn *txn, bool is_live, int64_t seconds)
{
    struct timeline_sample first;
    int64_t end = is_live ? clock_wall() / SECOND : (int64_t)txn->totals.last_sample + 1;
    int64_t all = timeline_seek(txn, 0, &first) ? MAX(end - first.wall / SECOND, 0) : 0;
    if (!seconds || seconds > all)
        seconds = all;
    int64_t step = MAX((seconds + MOST_BARS - 1) / MOST_BARS, 1);
    if (is_live)
        end -= end % step; /* so that a bar keeps its seconds from one drawing to the next */
    int64_t bars = (seconds + step - 1) / step;
    return (struct span){end - bars * step, step, bars};
}

static struct timeline_sample totals_before(struct txn *txn, int64_t second)
{
    struct timeline_sample sample = {0, txn->totals.responses, txn->totals.all_bytes};
    timeline_seek(txn, second * SECOND, &sample);
    return sample;
}

static void add_bars(struct buf *out, struct txn *txn, struct span span)
{
    json_open(out, "bars", '[');
    struct timeline_sample before = totals_before(txn, span.start);
    for (int64_t bar = 1; bar <= span.bars; bar++) {
        struct timeline_sample after = totals_before(txn, span.start + bar * span.step);
        json_open(out, NULL, '{');
        json_add_real(out, "pages", (double)(after.responses - before.responses) / (double)span.step);
        json_add_real(out, "bytes", (double)(after.bytes - before.bytes) / (double)span.step);
        json_close(out, '}');
        before = after;
    }
    json_close(out, ']');
}

void live_answer_timeline(struct call *call)
{
    uint64_t seconds = 0;
    if (!reply_needs_number(call, "seconds", &seconds))
        return;
    struct overview overview;
    overview_take(&overview, &call->server->crawl);
    overview_free(&overview);

    struct txn txn;
    struct buf out = {0};
    store_read(call->server->crawl.store, &txn);
    struct span span = choose_span(&txn, overview_is_live(&overview), (int64_t)MIN(seconds, LONGEST_SPAN));
    json_open(&out, NULL, '{');
    json_add_int(&out, "start", span.start);
    json_add_int(&out, "step", span.step);
    add_bars(&out, &txn, span);
    json_close(&out, '}');
    store_end(&txn);
    reply_json(call->http, &out);
}
