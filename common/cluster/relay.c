#include "cluster/relay.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/log.h"
#include "cluster/log_mark.h"
#include "cluster/member.h"
#include "cluster/post.h"
#include "store/queue.h"
#include "store/roster.h"
#include "store/tasks.h"

/* Between exchanges. Links are gathered for longer when the queue is long, since nobody is short of work. */
#define SHORT_REST (20 * MILLISECOND)
#define LONG_REST (200 * MILLISECOND)

#define RETRY (500 * MILLISECOND)
#define COMPLAINT_DELAY (2 * SECOND) /* nodes start, and servers hand over, at slightly different times */
#define RERUN_GRACE (3 * SECOND)     /* for the others to come back too, with what they have to try again */

/* Each node reads each report. So in a larger cluster it does so less often. */
enum { REPORTS_IN_A_BEAT = 16 };

struct relay {
    struct relay_host host;
    pthread_t thread;
    atomic_bool is_ending, is_spent;
    _Atomic uint64_t done_before; /* the next message's id when the crawl was seen done, or 0 */

    struct nats nats;
    struct post post;
    struct termination termination;
    uint32_t number;
    bool has_claimed; /* its number, in this run */

    struct totals totals;            /* as of `report` */
    struct node_report report, told; /* as things are, and as the board has them */
    uint64_t version;                /* of `told` */
    bool is_well_fed;
    int64_t told_at, changed_at, termination_at, grace_until;

    int64_t troubled_at;
    bool has_complained;
};

static void rest(struct relay *relay, int64_t duration)
{
    for (; duration > 0 && !relay->is_ending; duration -= LONG_REST / 4)
        clock_sleep(MIN(duration, LONG_REST / 4));
}

/* Trouble that lasts is also said once on standard error. */
static void show_wait(struct relay *relay, struct str text, bool is_trouble)
{
    relay->host.show_wait(relay->host.context, text);
    relay->troubled_at = !is_trouble ? 0 : relay->troubled_at ? relay->troubled_at : clock_now();
    bool is_lasting = is_trouble && clock_now() >= relay->troubled_at + COMPLAINT_DELAY;
    if (is_lasting && !relay->has_complained)
        log_warn("waiting for the cluster: %.*s", STR_ARG(text));
    else if (!is_lasting && relay->has_complained)
        log_event("the wait for the cluster is over");
    relay->has_complained = is_lasting;
}

/* A URL stays in the queue until its links are in the store, so one transaction tells the whole truth. */
static const struct options *look_at_store(struct relay *relay)
{
    struct node_report *report = &relay->report;
    struct txn txn;
    bool is_spent = relay->is_spent; /* first, so that the transaction has the links of its last page */
    store_read(relay->host.store, &txn);
    const struct options *options = relay->host.options(relay->host.context, &txn);
    const struct totals *totals = &txn.totals;
    report->directory = totals->partition.directory;
    report->state = relay->host.state(relay->host.context);
    termination_count(report, &txn);
    report->is_idle =
        partition_has_joined(totals) && !report->outbox && !totals->rescan_from &&
        (is_spent || (!queue_length(&txn) && !tasks_renderings_owed(totals) && !options->keep_running));
    report->received = totals->partition.received;
    report->mark = totals->log_mark.sequence;
    report->mark_hash = totals->log_mark.hash;
    if (report->is_idle && (!relay->told.is_idle || report->fetched != relay->told.fetched))
        report->has_good_seed = partition_has_good_seed(&txn);
    relay->is_well_fed = totals->due > 4 * (uint64_t)options->connections;
    relay->totals = *totals;
    store_end(&txn);
    return options;
}

static bool tell(struct relay *relay)
{
    relay->told = relay->report;
    relay->told_at = clock_now();
    return board_write_report(&relay->nats, relay->number, &relay->told, &relay->version);
}

/* The number is ours unless another directory keeps reporting under it. */
static bool claim_number(struct relay *relay)
{
    struct termination_node holder = {0};
    for (uint64_t first = 0; !relay->is_ending; first = holder.version, rest(relay, LONG_REST)) {
        struct node_report found;
        if (!board_read_report(&relay->nats, relay->number, &found, &relay->version))
            return false;
        termination_hear(&holder, &found, relay->version, clock_now());
        bool is_ours =
            relay->has_claimed ? found.run == relay->report.run : found.directory == relay->report.directory;
        if (found.state == NODE_FINISHED)
            relay->grace_until = clock_now() + RERUN_GRACE;
        if (is_ours || !termination_is_live(&holder.report))
            return tell(relay);
        relay->nats.is_hopeless = first && first != holder.version;
        if (relay->nats.is_hopeless)
            return error_set(
                &relay->nats.error,
                "node %u of this crawl is running in another directory; give this one a number of "
                "its own with --node, or stop that one",
                relay->number);
        show_wait(relay, STR("making sure that this node's number is free"), false);
    }
    return false;
}

static void admit(struct relay *relay, uint64_t crawl)
{
    struct txn txn;
    rules_write(relay->host.rules, relay->host.store, &txn);
    member_admit(&txn, relay->host.options(relay->host.context, &txn), crawl);
    store_end(&txn);
    relay->host.wake(relay->host.context);
    log_event("joined the cluster as node %u/%u", relay->number, relay->termination.count);
}

/* An order from before this run does not bind the node. If the board has gone back, so must our count of
 * them. */
static bool pass_over_old_orders(struct relay *relay)
{
    enum order_kind order;
    uint64_t version;
    if (!board_read_order(&relay->nats, &order, &version))
        return false;
    relay->report.order = relay->has_claimed ? MIN(relay->report.order, version) : version;
    return true;
}

static bool join(struct relay *relay)
{
    struct nats *nats = &relay->nats;
    const struct options *options = look_at_store(relay);
    uint64_t crawl;
    if (!nats_open(nats, options)) {
        nats->is_hopeless &= !relay->has_claimed; /* the options were good, so the server may be mended */
        return false;
    }
    if (!member_check_charter(nats, options, &relay->totals, &crawl) || !pass_over_old_orders(relay) ||
        !log_mark_recover(nats, relay->host.store))
        return false;
    look_at_store(relay);
    if (!claim_number(relay))
        return false;
    relay->has_claimed = true;
    if (!partition_has_joined(&relay->totals))
        admit(relay, crawl);
    relay->termination_at = 0;
    relay->done_before = 0; /* the log may not be what it was */
    relay->termination.log_end = 0;
    return nats_listen(nats, post_topic(relay->number), relay->totals.partition.received);
}

static bool follow_order(struct relay *relay)
{
    enum order_kind order;
    uint64_t version;
    if (!board_read_order(&relay->nats, &order, &version))
        return false;
    if (version > relay->report.order) {
        relay->host.obey(relay->host.context, order);
        relay->report.order = version;
    }
    return true;
}

/* Finds the latest message for each node, and then whether the log has grown meanwhile. */
static bool read_log(struct relay *relay, uint64_t *end)
{
    struct termination *termination = &relay->termination;
    if (!nats_log_end(&relay->nats, end))
        return false;
    if (*end == termination->log_end)
        return true;
    termination->log_end = 0;
    for (uint32_t i = 0; i < termination->count; i++)
        if (!nats_latest(&relay->nats, post_topic(i + 1), NULL, &termination->nodes[i].last_for_it))
            return false;
    termination->log_end = *end;
    return nats_log_end(&relay->nats, end);
}

/* Only the node itself can make up for a lost mark, and it may not be running. */
static bool check_marks(struct relay *relay)
{
    for (uint32_t i = 0; i < relay->termination.count; i++) {
        struct termination_node *node = &relay->termination.nodes[i];
        struct log_mark mark = {node->report.mark, node->report.mark_hash};
        if (!log_mark_is_lost(&relay->nats, mark, &node->has_lost_mark))
            return false;
    }
    return !relay->termination.nodes[relay->number - 1].has_lost_mark ||
           error_set(&relay->nats.error, "the cluster's log has gone back");
}

static void save_roster(struct relay *relay)
{
    struct buf roster = {0};
    struct txn txn;
    termination_write_roster(&relay->termination, &roster);
    store_read(relay->host.store, &txn);
    bool is_same = str_equal(roster_get(&txn), buf_str(&roster));
    store_end(&txn);
    if (!is_same) {
        store_write(relay->host.store, &txn);
        roster_put(&txn, buf_str(&roster));
        store_end(&txn);
    }
    buf_free(&roster);
}

static bool take_termination(struct relay *relay)
{
    struct termination *termination = &relay->termination;
    uint64_t end = 0;
    if (!follow_order(relay) || !nats_check_inbox(&relay->nats) ||
        !board_take_termination(&relay->nats, termination) ||
        (termination_all_idle(termination) && !(check_marks(relay) && read_log(relay, &end))))
        return false;
    save_roster(relay);
    relay->termination_at = clock_now();
    bool is_done = relay->report.is_idle && termination_is_done(termination, end) &&
                   relay->termination_at >= relay->grace_until;
    relay->done_before = is_done ? relay->totals.partition.last_message + 1 : 0;
    if (is_done)
        relay->host.wake(relay->host.context);

    struct buf text = {0};
    bool is_trouble = termination_explain(termination, relay->number, &text);
    show_wait(relay, buf_str(&text), is_trouble);
    buf_free(&text);
    return true;
}

/* What the others' decisions rest on is told at once. The counts can wait for the beat. */
static bool keep_in_touch(struct relay *relay)
{
    const struct node_report *report = &relay->report, *told = &relay->told;
    int64_t now = clock_now();
    bool has_changed = report->is_idle != told->is_idle || report->state != told->state ||
                       report->order != told->order ||
                       (report->is_idle && memcmp(report, told, sizeof *told) != 0);
    if (has_changed) {
        relay->changed_at = now;
        relay->done_before = 0;
    }
    if ((has_changed || now >= relay->told_at + TERMINATION_BEAT) && !tell(relay))
        return false;
    bool may_end_soon = report->is_idle && now < relay->changed_at + TERMINATION_BEAT;
    int64_t period =
        (may_end_soon ? LONG_REST : TERMINATION_BEAT) * (1 + relay->termination.count / REPORTS_IN_A_BEAT);
    return now < relay->termination_at + period || take_termination(relay);
}

static bool take_turn(struct relay *relay)
{
    bool is_behind;
    uint64_t received = relay->totals.partition.received;
    /* With nothing queued there will be nothing to send, so it may as well sleep on the inbox. */
    bool is_starved = !relay->report.queued;
    if (!post_exchange(&relay->post, &relay->nats, is_starved ? LONG_REST / 2 : 0, &is_behind))
        return false;
    look_at_store(relay);
    if (relay->totals.partition.received != received)
        relay->host.wake(relay->host.context);
    if (!keep_in_touch(relay))
        return false;
    if (!is_behind && relay->report.queued)
        rest(relay, relay->is_well_fed ? LONG_REST : SHORT_REST);
    return true;
}

static void say_farewell(struct relay *relay)
{
    bool is_behind;
    bool is_connected = post_exchange(&relay->post, &relay->nats, 0, &is_behind);
    look_at_store(relay);
    if (is_connected)
        tell(relay);
    for (uint32_t i = 0; i < relay->termination.count && relay->report.state == NODE_FINISHED; i++)
        relay->termination.nodes[i].report.state = NODE_FINISHED;
    relay->termination.nodes[relay->number - 1].report = relay->report;
    save_roster(relay);
}

static void *run(void *context)
{
    struct relay *relay = context;
    while (!relay->is_ending && !relay->nats.is_hopeless) {
        bool is_connected = join(relay);
        while (is_connected && !relay->is_ending)
            is_connected = take_turn(relay);
        if (is_connected)
            say_farewell(relay);
        nats_close(&relay->nats);
        if (relay->nats.is_hopeless) {
            relay->host.fail(relay->host.context, relay->nats.error.text);
        } else if (!relay->is_ending) {
            show_wait(relay, str_of(relay->nats.error.text), true);
            rest(relay, RETRY);
        }
    }
    nats_end();
    return NULL;
}

struct relay *relay_start(const struct relay_host *host)
{
    struct relay *relay = mem_zalloc(sizeof *relay);
    relay->host = *host;
    relay->report.run = member_random_id();
    post_init(&relay->post, host->store, host->rules);
    const struct options *options = look_at_store(relay);
    relay->number = (uint32_t)options->node.number;
    termination_init(&relay->termination, (uint32_t)options->node.count);

    /* Signals are the spider's. libnats' threads inherit this mask too. */
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    errno = pthread_create(&relay->thread, NULL, run, relay);
    if (errno)
        log_fatal("cannot start the cluster's thread: %s; raise the limit on processes", strerror(errno));
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    return relay;
}

void relay_set_spent(struct relay *relay, bool is_spent)
{
    relay->is_spent = is_spent;
}

bool relay_is_done(struct relay *relay, const struct totals *totals)
{
    return relay->done_before == totals->partition.last_message + 1;
}

void relay_stop(struct relay *relay)
{
    relay->is_ending = true;
    pthread_join(relay->thread, NULL);
    post_free(&relay->post);
    termination_free(&relay->termination);
    free(relay);
}
