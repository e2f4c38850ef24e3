#include "cli/commands/summary.h"

#include <stdio.h>

#include "base/human.h"
#include "cli/diagnosis.h"

void summary_explain_failure(struct txn *txn, const struct url_entry *entry)
{
    struct remarks remarks = {0};
    diagnosis_of_url(&remarks, txn, entry);
    remarks_warn(&remarks);
    remarks_free(&remarks);
}

static void print_run(const struct totals *totals, const struct totals *before, int64_t duration)
{
    uint64_t pages = totals->pages - (before->pass == totals->pass ? before->pages : 0);
    uint64_t bytes = totals->all_bytes - before->all_bytes;
    double seconds = (double)MAX(duration, 1) / SECOND, rate = (double)pages / seconds;
    fprintf(stderr, "%s after %s: %s page%s, %s (%.*f pages/s, %s/s)\n",
            totals->finished ? "Finished" : "Stopped", human_duration(duration).text, human_count(pages).text,
            pages == 1 ? "" : "s", human_size(bytes).text, rate < 10, rate,
            human_size((uint64_t)((double)bytes / seconds)).text);
}

static void print_fetched(const struct totals *totals, uint64_t size)
{
    fprintf(stderr, "  fetched  %s in all", human_count(totals->states[URL_FETCHED]).text);
    if (totals->truncated)
        fprintf(stderr, " (%s truncated)", human_count(totals->truncated).text);
    fprintf(stderr, ", %s on disk\n", human_size(size).text);
}

static void print_next_steps(const struct crawl *crawl, const struct totals *totals, bool has_work)
{
    struct remarks steps = {0};
    struct buf dir_flag = {0};
    diagnosis_add_dir_flag(&dir_flag, crawl->directory);
    diagnosis_next_steps(&steps, totals, has_work, buf_cstr(&dir_flag));
    fputs("Next:\n", stderr);
    for (size_t i = 0; i < steps.count; i++)
        fprintf(stderr, "  %.*s\n", STR_ARG(steps.list[i].text));
    buf_free(&dir_flag);
    remarks_free(&steps);
}

enum exit_code summary_print(struct crawl *crawl, const struct totals *before, int64_t duration)
{
    struct remarks seeds = {0}, remarks = {0};
    struct txn txn;
    store_read(crawl->store, &txn);
    crawl_refresh(crawl, &txn);
    const struct totals totals = txn.totals;
    bool has_work = diagnosis_has_work(crawl, &txn);
    bool is_barren = totals.finished && diagnosis_of_seeds(&seeds, &txn);
    if (!is_barren)
        diagnosis_of_crawl(&remarks, crawl, &txn);
    store_end(&txn);

    remarks_warn(&seeds);
    if (!is_barren) {
        print_run(&totals, before, duration);
        print_fetched(&totals, store_size(crawl->store));
        remarks_print(&remarks);
        print_next_steps(crawl, &totals, has_work);
    }
    remarks_free(&seeds);
    remarks_free(&remarks);
    return is_barren ? EXIT_TROUBLE : has_work ? EXIT_STOPPED : EXIT_DONE;
}
