/* summary - the report with the remarks and the next steps that `ringcrawl crawl` prints when it ends. */
#include "base/json.h"
#include "cli/diagnosis.h"
#include "cli/serve/reply.h"
#include "frontier/partition.h"

static bool scan(struct crawl *crawl, const void *nothing, struct buf *out, struct error *error)
{
    (void)nothing;
    (void)error;
    struct remarks remarks = {0}, steps = {0};
    struct buf dir_flag = {0};
    struct txn txn;
    live_add_dir_flag(&dir_flag, crawl);
    store_read(crawl->store, &txn);
    /* With keep-running a crawl never finishes. An idle node of a cluster may still be waiting for a seed. */
    if (txn.totals.finished || (!txn.totals.due && !partition_is_on(&txn.totals)))
        diagnosis_of_seeds(&remarks, &txn);
    diagnosis_next_steps(&steps, &txn.totals, diagnosis_has_work(crawl, &txn), buf_cstr(&dir_flag));
    diagnosis_of_crawl(&remarks, crawl, &txn);
    store_end(&txn);

    json_open(out, NULL, '{');
    report_add_remarks(out, &remarks);
    remarks_add_json(out, "next", &steps);
    json_close(out, '}');
    remarks_free(&steps);
    buf_free(&dir_flag);
    return true;
}

void summary_answer(struct call *call)
{
    reply_by_report(call, &call->server->summary, scan);
}
