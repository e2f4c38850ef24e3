#include "shm/waiting.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

static const struct {
    const char *name, *start_one, *grow;
} pools[] = {
    [RING_SPIDER] = {"spider", "start `spiderd`, or run `ringcrawl crawl`", NULL},
    [RING_WRITER] = {"writers", "start a `writerd`", "add writers: `ringcrawl set writers=N`"},
    [RING_PARSER] = {"parsers", "start a `parserd`", "add parsers: `ringcrawl set parsers=N`"},
    [RING_RENDERER] = {"renderers", "start a `renderd`", "add renderers: `ringcrawl set renderers=N`"},
};

/* Always true, so that a test can `return found && say(...)`. */
PRINTF_LIKE(4, 5)
static bool say(struct waiting *waiting, const char *cause, const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(waiting->on, sizeof waiting->on, format, arguments);
    va_end(arguments);
    waiting->cause = cause;
    waiting->advice = advice;
    return true;
}

static uint32_t slots_in_use(const struct snapshot *snapshot)
{
    return snapshot->slot_count - snapshot->in_state[SLOT_IDLE];
}

static uint32_t slots_awaiting(const struct snapshot *snapshot, enum ring_type type)
{
    return snapshot->in_state[SLOT_FILLED] +
           snapshot->in_state[type == RING_WRITER ? SLOT_PARSED : SLOT_WRITTEN];
}

static bool is_at_the_disk(const struct worker_view *worker)
{
    return worker->step == STEP_LOCK || worker->step == STEP_COMMIT;
}

static bool blame_disk(struct waiting *waiting)
{
    return say(waiting, "disk", "keep the crawl directory on a faster disk; more workers would not help",
               "the disk");
}

static bool out_of_sight(const struct snapshot *snapshot, struct waiting *waiting)
{
    return snapshot->obstacle && say(waiting, "unknown",
                                     snapshot->obstacle == SEGMENT_OTHER_BUILD
                                         ? "that build's `ringcrawl status` tells more"
                                         : "`ringcrawl status` tells more where the crawl runs",
                                     "something that cannot be seen from here");
}

static bool start(const struct snapshot *snapshot, struct waiting *waiting)
{
    return snapshot->phase == PHASE_STARTING && snapshot->supervised && snapshot->age < SNAPSHOT_STUCK &&
           say(waiting, "start", NULL, "the daemons to start");
}

static bool pause_by_operator(const struct snapshot *snapshot, struct waiting *waiting)
{
    return snapshot->phase == PHASE_PAUSED && !snapshot->stop_asked &&
           say(waiting, "pause", "`ringcrawl resume` goes on", "the pause to end");
}

static bool missing_pool(const struct snapshot *snapshot, struct waiting *waiting)
{
    for (int type = 0; type < RING_TYPE_COUNT; type++)
        if (!snapshot->pool_size[type] && (type != RING_RENDERER || snapshot->counters[COUNTER_to_render]))
            return say(waiting, pools[type].name,
                       snapshot->supervised ? "one is being started; if this lasts, see crawl.log"
                                            : pools[type].start_one,
                       "%s%s (none is alive)", type == RING_SPIDER ? "the " : "", pools[type].name);
    return false;
}

static bool stuck_worker(const struct snapshot *snapshot, struct waiting *waiting)
{
    const struct worker_view *stuck = NULL;
    /* A worker that waits for the write lock is stuck because another holds it, so prefer that one. */
    for (uint32_t i = 0; i < snapshot->worker_count; i++)
        if (snapshot->workers[i].stuck && (!stuck || stuck->step == STEP_LOCK))
            stuck = &snapshot->workers[i];
    if (stuck && is_at_the_disk(stuck))
        return blame_disk(waiting);
    return stuck && say(waiting, pools[stuck->type].name, "`ringcrawl kill SERIAL --replace` loses nothing",
                        "%s%s (serial %u is stuck)", stuck->type == RING_SPIDER ? "the " : "",
                        pools[stuck->type].name, stuck->serial);
}

static bool slower_pool(const struct snapshot *snapshot, struct waiting *waiting)
{
    if (!slots_in_use(snapshot))
        return false;
    enum ring_type type = slots_awaiting(snapshot, RING_WRITER) > slots_awaiting(snapshot, RING_PARSER)
                              ? RING_WRITER
                              : RING_PARSER;
    uint32_t at_the_disk = 0;
    for (uint32_t i = 0; i < snapshot->worker_count; i++)
        at_the_disk += snapshot->workers[i].type == type && is_at_the_disk(&snapshot->workers[i]);
    if (2 * at_the_disk > snapshot->pool_size[type])
        return blame_disk(waiting);
    return say(waiting, pools[type].name, pools[type].grow, "%s (%u of %u slots wait for them)",
               pools[type].name, slots_awaiting(snapshot, type), snapshot->slot_count);
}

static bool crowded_ring(const struct snapshot *snapshot, struct waiting *waiting)
{
    bool crowded =
        snapshot->counters[COUNTER_awaiting_slot] || 2 * slots_in_use(snapshot) > snapshot->slot_count;
    return crowded && slower_pool(snapshot, waiting);
}

static bool winding_down(const struct snapshot *snapshot, struct waiting *waiting)
{
    uint64_t transfers = snapshot->counters[COUNTER_transfers];
    if (!snapshot->stop_asked && !snapshot->pause_asked)
        return false;
    if (!transfers)
        return slower_pool(snapshot, waiting);
    return say(waiting, "network", snapshot->stop_asked ? "a second stop drops them" : NULL,
               "the network (%" PRIu64 " in flight may finish)", transfers);
}

static bool limits(const struct snapshot *snapshot, struct waiting *waiting)
{
    uint64_t transfers = snapshot->counters[COUNTER_transfers];
    if (snapshot->counters[COUNTER_throttled])
        return say(waiting, "rate", "raise it: `ringcrawl set limit-rate=SIZE`",
                   "the network (held to limit-rate)");
    uint64_t slow = snapshot->counters[COUNTER_slow_transfers];
    if (slow && 2 * slow >= snapshot->counters[COUNTER_connections])
        return say(waiting, "network",
                   "give up on them sooner: `ringcrawl set timeout=TIME`; or allow more `connections`",
                   "the network (%" PRIu64 " connections are held by silent or slow hosts)", slow);
    return transfers && transfers >= snapshot->counters[COUNTER_connections] &&
           say(waiting, "network", "allow more: `ringcrawl set connections=N`",
               "the network (all %" PRIu64 " connections are in use)", transfers);
}

static bool blame_hosts(const struct snapshot *snapshot, struct waiting *waiting, const char *cause,
                        const char *advice, const char *words, uint64_t count)
{
    if (!*snapshot->waiting_for)
        return say(waiting, cause, advice, "%s %" PRIu64 " host%s", words, count, count == 1 ? "" : "s");
    if (count == 1)
        return say(waiting, cause, advice, "%s %s", words, snapshot->waiting_for);
    return say(waiting, cause, advice, "%s %s and %" PRIu64 " more", words, snapshot->waiting_for, count - 1);
}

/* Whatever most of the hosts with work are waiting on. */
static bool hosts(const struct snapshot *snapshot, struct waiting *waiting)
{
    uint64_t transfers = snapshot->counters[COUNTER_transfers];
    uint64_t resolving = snapshot->counters[COUNTER_hosts_resolving];
    uint64_t resting = snapshot->counters[COUNTER_hosts_resting];
    uint64_t at_address = snapshot->counters[COUNTER_hosts_at_address];
    if (at_address > MAX(MAX(transfers, resolving), resting))
        return say(waiting, "politeness", "if the server is yours, `ringcrawl set per-ip=N`",
                   "politeness for an address (%" PRIu64 " hosts wait for per-ip)", at_address);
    if (resting && resting >= MAX(transfers, resolving))
        return blame_hosts(snapshot, waiting, "politeness",
                           "if the site is yours, `ringcrawl set delay=0`; a Crawl-delay in its robots.txt "
                           "still holds",
                           "politeness for", resting);
    if (resolving > transfers)
        return say(waiting, "dns", "a caching resolver nearby answers sooner", "DNS (%" PRIu64 " name%s)",
                   resolving, resolving == 1 ? "" : "s");
    return transfers && say(waiting, "network", "if the sites can take it, `ringcrawl set per-host=N`",
                            "the network (%" PRIu64 " in flight)", transfers);
}

static bool renderers(const struct snapshot *snapshot, struct waiting *waiting)
{
    uint64_t pages = snapshot->counters[COUNTER_to_render];
    uint32_t in_browser = 0;
    for (uint32_t i = 0; i < snapshot->worker_count; i++)
        in_browser += snapshot->workers[i].type == RING_RENDERER && snapshot->workers[i].step != STEP_SUPPLY;
    bool are_the_limit = pages > snapshot->pool_size[RING_RENDERER];
    return pages && in_browser && !snapshot->counters[COUNTER_transfers] &&
           say(waiting, pools[RING_RENDERER].name, are_the_limit ? pools[RING_RENDERER].grow : NULL,
               "renderers (%" PRIu64 " page%s to render)", pages, pages == 1 ? "" : "s");
}

static bool retries(const struct snapshot *snapshot, struct waiting *waiting)
{
    uint64_t retrying = snapshot->counters[COUNTER_hosts_retrying];
    return retrying && blame_hosts(snapshot, waiting, "retry",
                                   "lower `retries` or `retry-delay`; a server's Retry-After still holds",
                                   "the time to retry", retrying);
}

static bool cluster(const struct snapshot *snapshot, struct waiting *waiting)
{
    return *snapshot->cluster_wait && say(waiting, "cluster", "see that NATS and every node are running",
                                          "the cluster (%s)", snapshot->cluster_wait);
}

/* The first that holds is the answer. */
static bool (*const tests[])(const struct snapshot *, struct waiting *) = {
    pause_by_operator, out_of_sight, start,   missing_pool, stuck_worker,
    crowded_ring,      winding_down, limits,  hosts,        renderers,
    slower_pool,       retries,      cluster,
};

struct waiting waiting_explain(const struct snapshot *snapshot, bool awaits_seeds)
{
    struct waiting waiting = {0};
    if (snapshot->phase >= PHASE_STOPPED)
        return waiting;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (tests[i](snapshot, &waiting))
            return waiting;
    if (awaits_seeds && !snapshot->stop_asked)
        say(&waiting, "add", "`ringcrawl add URL` gives it work, and `ringcrawl stop` ends it",
            "`add` (nothing is queued, and keep-running is on)");
    else
        say(&waiting, "spider", NULL, "the spider");
    return waiting;
}
