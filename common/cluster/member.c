#include "cluster/member.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/random.h>

#include "base/log.h"
#include "frontier/partition.h"
#include "frontier/rescan.h"

uint64_t member_random_id(void)
{
    uint64_t id;
    if (getrandom(&id, sizeof id, 0) != sizeof id)
        log_fatal("cannot get random numbers: %s", strerror(errno));
    return id >> 1 | 1;
}

static struct str scope_word(uint64_t scope)
{
    struct str words = str_of(option_table[OPTION_scope].placeholder);
    while (scope-- && words.len)
        str_cut(&words, '|');
    return str_cut(&words, '|');
}

bool member_follow_options(struct txn *txn, const struct options *old, const struct options *options,
                           struct error *error)
{
    struct totals *totals = &txn->totals;
    struct totals_partition *share = &totals->partition;
    if (partition_is_on(totals) && !options->cluster.name)
        return error_set(error, "this directory is a node of a cluster; use another for a crawl of its own");
    if (partition_has_joined(totals) &&
        (options->node.number != share->node || options->node.count != share->nodes ||
         !str_equal(str_of(options->cluster.name), str_of(old->cluster.name))))
        return error_set(error,
                         "this directory is node %u/%u of the crawl %s for good; use another with --dir",
                         share->node, share->nodes, old->cluster.name);
    if (partition_has_joined(totals) && options->scope != old->scope)
        return error_set(error,
                         "a cluster's scope is fixed, and this one's is %.*s; `ringcrawl add` widens it",
                         STR_ARG(scope_word((uint64_t)old->scope)));
    if (partition_is_on(totals) || !options->cluster.name)
        return true;
    if (totals->last_url)
        return error_set(error, "this directory has a crawl of its own; give a node a new one with --dir");
    share->directory = member_random_id();
    return true;
}

static bool agrees(const struct charter *charter, const struct options *options, const struct totals *totals,
                   struct error *error)
{
    const char *name = options->cluster.name;
    if (partition_has_joined(totals) && charter->crawl != totals->partition.crawl)
        return error_set(error,
                         "the crawl %s on this NATS server is not the one that this directory joined; give "
                         "--cluster the right server, or start afresh with another --dir",
                         name);
    if (charter->protocol != BOARD_PROTOCOL)
        return error_set(error, "the crawl %s was begun by another version of ringcrawl; use that one", name);
    if (charter->nodes != (uint64_t)options->node.count)
        return error_set(error,
                         "the crawl %s has %" PRIu64 " nodes, not %" PRId64 "; use --node I/%" PRIu64
                         ", or another name for a new crawl",
                         name, charter->nodes, options->node.count, charter->nodes);
    if (charter->scope != (uint64_t)options->scope)
        return error_set(
            error, "the crawl %s has --scope %.*s, not %.*s; use that, or another name for a new crawl", name,
            STR_ARG(scope_word(charter->scope)), STR_ARG(scope_word((uint64_t)options->scope)));
    return true;
}

bool member_check_charter(struct nats *nats, const struct options *options, const struct totals *totals,
                          uint64_t *crawl)
{
    bool is_new = !partition_has_joined(totals);
    /* A node that has joined writes the same charter again if the server has lost it. */
    struct charter charter = {BOARD_PROTOCOL, is_new ? member_random_id() : totals->partition.crawl,
                              (uint64_t)options->node.count, (uint64_t)options->scope};
    if (!nats_find_streams(nats, is_new, options->cluster_replicas) || !board_agree_charter(nats, &charter))
        return false;
    *crawl = charter.crawl;
    nats->is_hopeless = !agrees(&charter, options, totals, &nats->error);
    return !nats->is_hopeless;
}

void member_admit(struct txn *txn, const struct options *options, uint64_t crawl)
{
    txn->totals.partition.crawl = crawl;
    txn->totals.partition.node = (uint32_t)options->node.number;
    txn->totals.partition.nodes = (uint32_t)options->node.count;
    rescan_ask(txn, 0);
}
