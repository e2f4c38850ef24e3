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

enum { ROSTER_ENTRY_SIZE = offsetof(struct node_report, mark_hash) };

void termination_count(struct node_report *report, struct txn *txn)
{
    report->queued = txn->totals.due;
    report->fetched = txn->totals.states[URL_FETCHED];
    report->failed = txn->totals.states[URL_FAILED];
    report->skipped = txn->totals.states[URL_SKIPPED];
    report->outbox = message_count(txn);
}

void termination_init(struct termination *termination, uint32_t count)
{
    *termination = (struct termination){count, .nodes = mem_zalloc(count * sizeof *termination->nodes)};
}

void termination_free(struct termination *termination)
{
    free(termination->nodes);
}

void termination_hear(struct termination_node *node, const struct node_report *report, uint64_t version,
                      int64_t now)
{
    if (version != node->version) {
        node->heard_at = now;
        node->has_lost_mark = false;
    }
    node->version = version;
    node->report = *report;
    if (termination_is_live(report) && now - node->heard_at > TERMINATION_SILENT_BEATS * TERMINATION_BEAT)
        node->report.state = NODE_SILENT;
}

bool termination_all_idle(const struct termination *termination)
{
    for (uint32_t i = 0; i < termination->count; i++)
        if (!termination->nodes[i].report.is_idle)
            return false;
    return true;
}

static bool has_work(const struct termination_node *node)
{
    return !node->report.is_idle || node->report.received < node->last_for_it || node->has_lost_mark;
}

bool termination_is_done(const struct termination *termination, uint64_t log_end)
{
    for (const struct termination_node *node = termination->nodes;
         node < termination->nodes + termination->count; node++) {
        bool log_is_stale = node->report.mark > log_end; /* from a server that has lost the lead */
        if (has_work(node) || log_is_stale)
            return false;
    }
    return log_end == termination->log_end;
}

bool termination_explain(const struct termination *termination, uint32_t self, struct buf *out)
{
    const struct termination_node *worst = NULL;
    unsigned count = 0;
    for (const struct termination_node *node = termination->nodes;
         node < termination->nodes + termination->count; node++) {
        if (node == &termination->nodes[self - 1] || !has_work(node))
            continue;
        count++;
        if (!worst || (worst->report.state == NODE_RUNNING && node->report.state != NODE_RUNNING))
            worst = node;
    }
    if (!worst)
        return false;
    buf_printf(out, "node %td %s", worst - termination->nodes + 1,
               worst->has_lost_mark ? "has yet to make up for messages that NATS has lost"
                                    : states[worst->report.state].excuse);
    if (count > 1)
        buf_printf(out, "; %u more %s not done", count - 1, count == 2 ? "is" : "are");
    return !termination_is_live(&worst->report);
}

const char *termination_state_name(enum node_state state)
{
    return states[state].name;
}

void termination_write_roster(const struct termination *termination, struct buf *roster)
{
    for (uint32_t i = 0; i < termination->count; i++)
        buf_add(roster, (struct str){(const char *)&termination->nodes[i].report, ROSTER_ENTRY_SIZE});
}

bool termination_read_roster(struct str roster, uint32_t number, struct node_report *report)
{
    if (!number || number > roster.len / ROSTER_ENTRY_SIZE)
        return false;
    *report = (struct node_report){0};
    memcpy(report, roster.ptr + (size_t)(number - 1) * ROSTER_ENTRY_SIZE, ROSTER_ENTRY_SIZE);
    return report->state < NODE_STATES;
}
