#include "proc/consumer.h"

#include <sched.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/hook.h"
#include "proc/modules.h"
#include "proc/sandbox.h"
#include "proc/spool.h"
#include "proc/stored_hook.h"
#include "store/credentials/cookies.h"
#include "store/tasks.h"

/* A page that was in a crashed batch is tried again alone, and is given up if that worker crashes too. */
enum { MOST_CRASHES = 2 };

enum { NICENESS = 5 };

struct job {
    enum { JOB_PASS, JOB_WORK, JOB_CRASHED } kind;
    struct record record;
    bool is_last; /* the other kind of worker has finished with the slot */
};

struct batch {
    struct daemon *daemon;
    const struct consumer *consumer;
    size_t most;
    uint32_t slots[CONSUMER_BATCH];
    struct job jobs[CONSUMER_BATCH];
};

static bool has_audience(const struct daemon *daemon)
{
    return modules_have.stored && daemon->type == RING_WRITER;
}

static void turn_to(struct batch *batch, size_t i)
{
    const struct record *record = &batch->jobs[i].record;
    workers_url(batch->daemon->ring, record->url);
    sandbox_enter(batch->slots[i], record->body.len);
}

/* Returns whether the consumer wants to commit now. */
static bool prepare(struct batch *batch, size_t first, size_t i)
{
    struct daemon *daemon = batch->daemon;
    struct job *job = &batch->jobs[i];
    workers_step(daemon->ring, STEP_READ);
    record_get(daemon->ring, batch->slots[i], daemon->crawl.directory, &job->record);
    job->is_last = ring_slot_state(daemon->ring, batch->slots[i]) != SLOT_FILLED;
    if (!(batch->consumer->kinds & 1U << job->record.report.kind))
        job->kind = JOB_PASS;
    else
        job->kind =
            ring_crashes(daemon->ring, daemon->type, batch->slots[i]) < MOST_CRASHES ? JOB_WORK : JOB_CRASHED;
    if (job->kind != JOB_WORK)
        return false;
    turn_to(batch, i);
    HOOK_PAGE(job->record.url);
    bool full = batch->consumer->prepare(batch->consumer->context, i - first, &job->record);
    sandbox_leave();
    return full;
}

static void give_up(struct daemon *daemon, struct txn *txn, const struct record *record)
{
    bool is_writer = daemon->type == RING_WRITER;
    struct note note = {record->report.id,
                        {clock_wall(), .pass = txn->totals.pass, .reason = REASON_CRASH, .final = true},
                        is_writer ? STR("it crashed two writers") : STR("it crashed two parsers")};
    settle_crashed(txn, &record->report, is_writer ? PART_WRITTEN : PART_PARSED, &note);
    log_event("%.*s fails: %.*s", STR_ARG(str_head(record->url, KIB)), STR_ARG(note.detail));
}

static void commit_job(struct batch *batch, struct txn *txn, size_t first, size_t i)
{
    const struct record *record = &batch->jobs[i].record;
    /* Whichever worker commits first stores the cookies, since the page's links may need them after a kill.
     */
    if (record->domain.len && !batch->jobs[i].is_last)
        cookies_put(txn, record->domain, record->report.id, record->cookies);
    if (batch->jobs[i].kind == JOB_CRASHED) {
        give_up(batch->daemon, txn, record);
    } else if (batch->jobs[i].kind == JOB_WORK) {
        turn_to(batch, i);
        batch->consumer->commit(batch->consumer->context, txn, i - first, record);
        sandbox_leave();
        if (has_audience(batch->daemon))
            stored_hook_promise(batch->daemon, txn, record);
    }
}

static void commit(struct batch *batch, size_t first, size_t end)
{
    struct daemon *daemon = batch->daemon;
    bool needed = false;
    for (size_t i = first; i < end; i++)
        needed |= batch->jobs[i].kind != JOB_PASS || batch->jobs[i].record.domain.len;
    if (!needed)
        return;
    struct txn txn;
    workers_step(daemon->ring, STEP_LOCK);
    rules_write(&daemon->crawl.rules, daemon->crawl.store, &txn);
    for (size_t i = first; i < end; i++)
        commit_job(batch, &txn, first, i);
    workers_step(daemon->ring, STEP_COMMIT);
    store_end(&txn);
    batch->consumer->committed(batch->consumer->context);
    daemon_count_commits(daemon);
}

static void announce(struct batch *batch, size_t first, size_t end)
{
    workers_step(batch->daemon->ring, STEP_MODULE);
    for (size_t i = first; i < end; i++) {
        turn_to(batch, i);
        if (batch->jobs[i].kind == JOB_WORK)
            stored_hook_tell(&batch->jobs[i].record);
        sandbox_leave();
    }
    struct txn txn;
    workers_step(batch->daemon->ring, STEP_COMMIT);
    store_write(batch->daemon->crawl.store, &txn);
    for (size_t i = first; i < end; i++)
        tasks_remove(&txn, TASK_STORED_HOOK, batch->jobs[i].record.report.id);
    store_end(&txn);
}

/* Slots are returned only after the commit: rule 5 of shm/README. */
static void give_back(struct batch *batch, size_t first, size_t end)
{
    struct daemon *daemon = batch->daemon;
    workers_add_pages(daemon->ring, end - first);
    counters_add(daemon->ring, daemon->type == RING_WRITER ? COUNTER_written : COUNTER_parsed, end - first);
    return_buffer(daemon->ring, daemon->type, batch->slots + first, end - first);
    for (struct job *job = batch->jobs + first; job < batch->jobs + end; job++) {
        record_release(&job->record);
        if (job->is_last && job->record.spool)
            spool_remove(daemon->crawl.directory, job->record.spool);
    }
}

static bool goes_alone(const struct batch *batch, size_t i)
{
    return ring_goes_alone(batch->daemon->ring, batch->daemon->type, batch->slots[i]);
}

/* A commit costs much the same for few pages as for many. So while another process has the write lock, we
 * claim more slots instead of waiting. Returns how many. */
static size_t top_up(struct batch *batch, size_t count)
{
    struct daemon *daemon = batch->daemon;
    if (count == batch->most || goes_alone(batch, count - 1) || !daemon_goes_on(daemon) ||
        !store_is_busy(daemon->crawl.store))
        return 0;
    return request_buffer(daemon->ring, daemon->type, batch->slots + count, batch->most - count);
}

static void consume(struct batch *batch, size_t count)
{
    for (size_t first = 0, i = 0; i < count; i++) {
        bool is_full = prepare(batch, first, i);
        if (!is_full && i + 1 == count)
            count += top_up(batch, count);
        if (is_full || i + 1 == count || goes_alone(batch, i + 1)) {
            commit(batch, first, i + 1);
            if (has_audience(batch->daemon))
                announce(batch, first, i + 1);
            give_back(batch, first, i + 1);
            first = i + 1;
        }
    }
}

/* Lowers our priority. The spider is the bottleneck, and when it runs without interruption our batches get
 * larger, and so cheaper. */
static void yield_to_the_spider(void)
{
    if (sched_getscheduler(0) == SCHED_OTHER)
        sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + NICENESS);
}

static void blame_slot(void *context, uint64_t slot)
{
    const struct daemon *daemon = context;
    ring_blame(daemon->ring, daemon->type, (uint32_t)slot);
}

void consumer_run(struct daemon *daemon, const struct consumer *consumer)
{
    static struct batch batch;
    batch.daemon = daemon;
    batch.consumer = consumer;
    yield_to_the_spider();
    sandbox_start(blame_slot, daemon);
    if (!daemon->crawl.conf->global->module.count)
        sandbox_lock_down();
    if (has_audience(daemon))
        stored_hook_catch_up(daemon);
    /* Half the ring, so that the writers and the parsers can both be at work. */
    batch.most = MIN(CONSUMER_BATCH, ring_slot_count(daemon->ring) / 2);
    for (;;) {
        uint32_t turn = ring_turn(daemon->ring, daemon->type);
        if (!daemon_goes_on(daemon))
            return;
        size_t count = request_buffer(daemon->ring, daemon->type, batch.slots, batch.most);
        if (count) {
            consume(&batch, count);
        } else {
            workers_step(daemon->ring, STEP_WAIT);
            ring_wait(daemon->ring, daemon->type, turn); /* holding no slot: rule 7 of shm/README */
        }
    }
}
