/* shapes - list the commonest shapes of URL, and what the crawl makes of each. */
#include "report/shapes.h"

#include "base/human.h"
#include "base/log.h"
#include "cli/command.h"
#include "export/output.h"
#include "frontier/junk/junk.h"
#include "frontier/junk/label.h"
#include "proc/crawl.h"

enum { USUAL_COUNT = 50, MOST_COUNT = 100000 };

static void add_text(struct buf *out, const struct shapes_item *item)
{
    const struct shape_row *row = &item->row;
    buf_printf(out, "%8s %8s %8s %8s  %-9s ", human_count(row->fetched).text, human_count(row->queued).text,
               human_count(row->skipped).text, human_count(junk_paid(row)).text, shapes_verdict(row));
    shapes_add_name(out, item);
    buf_printf(out, "\n%47sblock '", "");
    label_add_pattern(out, item->origin, item->label);
    buf_add_char(out, '\'');
}

static enum exit_code run(struct args *args)
{
    uint64_t most = USUAL_COUNT;
    const char *top = args_value(args, "top");
    if (top && (!str_to_u64(str_of(top), &most) || most < 1 || most > MOST_COUNT))
        log_usage("--top takes a number from 1 to %d", MOST_COUNT);
    struct crawl crawl;
    struct txn txn;
    struct shapes_list list;
    crawl_open(&crawl, args->dir, STORE_READ);
    store_read(crawl.store, &txn);
    shapes_list(&list, &txn, SHAPES_BY_URLS, most);
    store_end(&txn);
    crawl_close(&crawl);

    bool as_json = args_has(args, "json");
    struct output output;
    output_open(&output, NULL);
    if (!as_json && list.count)
        buf_printf(&output.pending, "%8s %8s %8s %8s  %-9s %s\n", "fetched", "queued", "skipped", "new",
                   "verdict", "shape");
    for (size_t i = 0; i < list.count; i++) {
        (as_json ? shapes_add_json : add_text)(&output.pending, &list.items[i]);
        buf_add_char(&output.pending, '\n');
    }
    output_close(&output);
    if (list.total > list.count)
        log_warn("these are the %zu commonest of %s shapes; --top N lists more", list.count,
                 human_count(list.total).text);
    if (!list.total && txn.totals.first_format == 2)
        log_warn("URLs that an earlier release has stored have no shapes");
    shapes_list_free(&list);
    return EXIT_DONE;
}

const struct command command_shapes = {
    .name = "shapes",
    .operands = "",
    .summary = "list the commonest shapes of URL, and which are junk",
    .about = "A shape is a URL with * for the parts that vary. For each: how many of its URLs\n"
             "were fetched, are queued, and were skipped as junk; how many pages brought\n"
             "something new; the verdict; and a pattern to give to `ringcrawl block`.\n"
             "`ringcrawl set junk=fetch` brings back what was skipped.\n",
    .examples = "  ringcrawl shapes\n"
                "  ringcrawl shapes --json | jq -r 'select(.verdict == \"junk\") | .evidence'\n",
    .flags = (const struct flag[]){{"json", NULL, "print one JSON object for each shape", NULL},
                                   {"top", "N", "list this many; the default is 50", NULL},
                                   {0}},
    .run = run,
};
