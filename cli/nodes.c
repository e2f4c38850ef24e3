#include "cli/nodes.h"

#include <stdlib.h>

#include "base/human.h"
#include "base/json.h"
#include "base/log.h"
#include "cluster/log_mark.h"
#include "cluster/member.h"
#include "cluster/post.h"
#include "store/roster.h"

#define GLANCE (100 * MILLISECOND)

void nodes_expect_cluster(const struct crawl *crawl)
{
    if (!crawl->conf->global->cluster.name)
        log_usage("--all-nodes is for a node of a cluster, and the crawl in %s is none", crawl->directory);
}

static bool follow(struct crawl *crawl, struct nats *nats)
{
    struct totals totals = store_totals(crawl->store);
    *nats = (struct nats){0};
    if (!partition_has_joined(&totals))
        return error_set(&nats->error, "%s has not joined its cluster yet; run `ringcrawl crawl` there",
                         crawl->directory);
    return nats_open(nats, crawl->conf->global) &&
           member_check_charter(nats, crawl->conf->global, &totals, &(uint64_t){0});
}

static void leave(struct nats *nats, struct error *error)
{
    *error = nats->error;
    nats_close(nats);
    nats_end();
}

/* A later order lets it off. */
static bool is_still_to_follow(const struct node_report *report, enum order_kind order, uint64_t version)
{
    if (!termination_is_live(report) || report->order > version)
        return false;
    return report->order < version || order == ORDER_STOP ||
           (report->state == NODE_PAUSED) != (order == ORDER_PAUSE);
}

static bool await_nodes(struct nats *nats, struct termination *termination, enum order_kind order,
                        uint64_t version)
{
    for (bool is_pending = true; is_pending;) {
        clock_sleep(GLANCE);
        if (!board_take_termination(nats, termination))
            return false;
        is_pending = false;
        for (uint32_t i = 0; i < termination->count; i++)
            is_pending |= is_still_to_follow(&termination->nodes[i].report, order, version);
    }
    for (uint32_t i = 0; i < termination->count; i++)
        if (termination->nodes[i].report.state == NODE_SILENT)
            return error_set(&nats->error,
                             "node %u is silent; if it is running, it will follow once it reaches NATS",
                             i + 1);
    return true;
}

bool nodes_order(struct crawl *crawl, enum order_kind order, struct error *error)
{
    struct nats nats;
    struct termination termination;
    uint64_t version;
    nodes_expect_cluster(crawl);
    termination_init(&termination, (uint32_t)crawl->conf->global->node.count);
    bool followed = follow(crawl, &nats) && board_write_order(&nats, order, &version) &&
                    await_nodes(&nats, &termination, order, version);
    leave(&nats, error);
    termination_free(&termination);
    return followed;
}

bool nodes_send_outbox(struct crawl *crawl, struct error *error)
{
    struct nats nats;
    struct post post;
    post_init(&post, crawl->store, &crawl->rules);
    bool sent = follow(crawl, &nats) && log_mark_recover(&nats, crawl->store);
    for (bool is_behind = true; sent && is_behind;)
        sent = post_exchange(&post, &nats, 0, &is_behind);
    leave(&nats, error);
    post_free(&post);
    return sent;
}

struct nodes nodes_read(const struct crawl *crawl, struct txn *txn, enum node_state state)
{
    const struct node_place *place = &crawl->conf->global->node;
    struct nodes nodes = {(uint32_t)place->number, (uint32_t)place->count, NULL};
    if (!nodes.count)
        return nodes;
    nodes.reports = mem_zalloc(nodes.count * sizeof *nodes.reports);
    for (uint32_t i = 0; i < nodes.count; i++)
        if (!termination_read_roster(roster_get(txn), i + 1, &nodes.reports[i]))
            nodes.reports[i] = (struct node_report){0};
    termination_count(&nodes.reports[nodes.self - 1], txn);
    nodes.reports[nodes.self - 1].state = state;
    return nodes;
}

bool nodes_have_good_seed(struct txn *txn)
{
    struct node_report report;
    for (uint32_t number = 1; termination_read_roster(roster_get(txn), number, &report); number++)
        if (report.has_good_seed)
            return true;
    return false;
}

void nodes_json(struct buf *out, const struct nodes *nodes)
{
    if (!nodes->count)
        return;
    json_add_int(out, "node", nodes->self);
    json_open(out, "nodes", '[');
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct node_report *report = &nodes->reports[i];
        json_open(out, NULL, '{');
        json_add_int(out, "node", i + 1);
        json_add_text(out, "state", str_of(termination_state_name((enum node_state)report->state)));
        json_add_bool(out, "idle", report->is_idle);
        json_add_int(out, "queued", (int64_t)report->queued);
        json_add_int(out, "fetched", (int64_t)report->fetched);
        json_add_int(out, "failed", (int64_t)report->failed);
        json_add_int(out, "skipped", (int64_t)report->skipped);
        json_add_int(out, "outbox", (int64_t)report->outbox);
        json_close(out, '}');
    }
    json_close(out, ']');
}

void nodes_draw(struct screen *screen, const struct nodes *nodes)
{
    if (!nodes->count)
        return;
    screen_end_line(screen);
    screen_add(screen, INK_FAINT, "%-11s%-9s%13s%13s%10s%10s", "NODE", "STATE", "QUEUED", "FETCHED", "FAILED",
               "OUTBOX");
    screen_end_line(screen);
    for (uint32_t i = 0; i < nodes->count; i++) {
        const struct node_report *report = &nodes->reports[i];
        bool is_well = report->state == NODE_RUNNING || report->state == NODE_FINISHED;
        screen_add(screen, INK_PLAIN, "%-4u%-7s", i + 1, i + 1 == nodes->self ? "(here)" : "");
        screen_add(screen, is_well ? INK_PLAIN : INK_YELLOW, "%-9s",
                   termination_state_name((enum node_state)report->state));
        screen_add(screen, INK_PLAIN, "%13s%13s%10s%10s", human_count(report->queued).text,
                   human_count(report->fetched).text, human_count(report->failed).text,
                   human_count(report->outbox).text);
        screen_end_line(screen);
    }
}
