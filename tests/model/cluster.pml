/* cluster - no node sees a cluster's crawl done while there is work anywhere. docs/cluster.md has the argument.
 *
 * Each step is one transaction or one request to JetStream. A node that is down or cut off is one that takes no
 * steps for a while, and its last report stays on the board. */

#ifndef NODES
#define NODES 2
#endif
#ifndef LINKS
#define LINKS 3 /* that cross between nodes */
#endif
#ifndef KILLS
#define KILLS 1 /* between a publication and the commit that empties the outbox */
#endif
#define NOBODY NODES
#define EACH(i) for (i : 0 .. NODES - 1)

bool queued[NODES], reported_idle[NODES];
byte outbox[NODES] = NOBODY, received[NODES], reported_received[NODES];
byte log_end, last_for[NODES];
byte links = LINKS, kills = KILLS;

#ifdef IDLE_IGNORES_OUTBOX
#define IS_IDLE(i) (!queued[i])
#else
#define IS_IDLE(i) (!queued[i] && outbox[i] == NOBODY)
#endif

proctype node(byte me)
{
    bool is_published;
end:
    do
    :: atomic { queued[me] -> queued[me] = false }
    :: atomic { queued[me] && links && outbox[me] == NOBODY ->
            links--
            if
            :: outbox[me] = (me + 1) % NODES
            :: outbox[me] = (me + NODES - 1) % NODES
            fi }
    :: atomic { outbox[me] != NOBODY && !is_published ->
            log_end++; last_for[outbox[me]] = log_end; is_published = true }
    :: atomic { is_published -> outbox[me] = NOBODY; is_published = false }
    :: atomic { is_published && kills -> kills--; is_published = false }
    :: atomic { received[me] < last_for[me] -> received[me] = last_for[me]; queued[me] = true }
    :: atomic { reported_idle[me] = IS_IDLE(me); reported_received[me] = received[me] }
    od
}

#ifdef IDLE_IS_ENOUGH
#define LOOKS_DONE(i) reported_idle[i]
#else
#define LOOKS_DONE(i) (reported_idle[i] && reported_received[i] >= seen_last[i])
#endif

#ifdef LOG_MAY_GROW
#define LOG_STANDS_STILL true
#else
#define LOG_STANDS_STILL (log_end == end_before)
#endif

/* One check for the end, by any node, at any time. It goes on only while all looks done. */
proctype termination()
{
    byte i, end_before, seen_last[NODES];
    bool seen_too_early;
    end_before = log_end
    do
    :: atomic { i < NODES -> seen_last[i] = last_for[i]; i++ }
    :: atomic { i == NODES -> i = 0; break }
    od
end_reports:
    do
    :: atomic { i < NODES && LOOKS_DONE(i) -> seen_last[i] = 0; i++ }
    :: atomic { i == NODES && LOG_STANDS_STILL ->
            EACH(i) {
                seen_too_early = queued[i] || outbox[i] != NOBODY || received[i] < last_for[i]
                assert(!seen_too_early)
            }
            break }
    od
}

init
{
    byte i;
    atomic {
        queued[0] = true
        EACH(i) { run node(i) }
        run termination()
    }
}
