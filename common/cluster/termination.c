#include "cluster/termination.h"

#include <stdlib.h>

#include "store/message.h"

static const struct {
    const char *name, *excuse;
} states[NODE_STATES] = {
    [NODE_ABSENT] = {"absent", "has not joined yet"},
    [NODE_RUNNING] = {"running", "is still at work"},
    [NODE_PAUSED] = {"paused", "is paused"},
    [NODE_STOPPED] = {"stopped", "has stopped with work left"},
    [NODE_FINISHED] = {"finished", "has exited, and there are new links for it"},
    [NODE_SILENT] = {"silent", "is silent, and has work left"},
};

void census_count(struct node_report *report, struct txn *txn)
{
    report->queued = txn->tally.due;
    report->fetched = txn->tally.states[URL_FETCHED];
    report->failed = txn->tally.states[URL_FAILED];
    report->skipped = txn->tally.states[URL_SKIPPED];
    report->outbox = parcel_count(txn);
}

void census_init(struct census *census, uint32_t count)
{
    *census = (struct census){count, .nodes = mem_zalloc(count * sizeof *census->nodes)};
}

void census_free(struct census *census)
{
    free(census->nodes);
}

void census_hear(struct census_node *node, const struct node_report *report, uint64_t version, int64_t now)
{
    if (version != node->version)
        node->heard_at = now;
    node->version = version;
    node->report = *report;
    if (census_is_live(report) && now - node->heard_at > CENSUS_SILENT_BEATS * CENSUS_BEAT)
        node->report.state = NODE_SILENT;
}

bool census_all_idle(const struct census *census)
{
    for (uint32_t i = 0; i < census->count; i++)
        if (!census->nodes[i].report.is_idle)
            return false;
    return true;
}

static bool has_work(const struct census_node *node)
{
    return !node->report.is_idle || node->report.received < node->last_for_it;
}

bool census_is_done(const struct census *census, uint64_t log_end)
{
    for (const struct census_node *node = census->nodes; node < census->nodes + census->count; node++) {
        bool log_is_stale = node->report.published > log_end; /* from a server that has lost the lead */
        if (has_work(node) || log_is_stale)
            return false;
    }
    return log_end == census->log_end;
}

bool census_explain(const struct census *census, uint32_t self, struct buf *out)
{
    const struct census_node *worst = NULL;
    unsigned count = 0;
    for (const struct census_node *node = census->nodes; node < census->nodes + census->count; node++) {
        if (node == &census->nodes[self - 1] || !has_work(node))
            continue;
        count++;
        if (!worst || (worst->report.state == NODE_RUNNING && node->report.state != NODE_RUNNING))
            worst = node;
    }
    if (!worst)
        return false;
    buf_printf(out, "node %td %s", worst - census->nodes + 1, states[worst->report.state].excuse);
    if (count > 1)
        buf_printf(out, "; %u more %s not done", count - 1, count == 2 ? "is" : "are");
    return !census_is_live(&worst->report);
}

const char *census_state_name(enum node_state state)
{
    return states[state].name;
}

void census_write_roster(const struct census *census, struct buf *roster)
{
    for (uint32_t i = 0; i < census->count; i++)
        buf_add(roster, (struct str){(const char *)&census->nodes[i].report, sizeof(struct node_report)});
}

bool census_read_roster(struct str roster, uint32_t number, struct node_report *report)
{
    if (!number || number > roster.len / sizeof *report)
        return false;
    memcpy(report, roster.ptr + (number - 1) * sizeof *report, sizeof *report);
    return report->state < NODE_STATES;
}
