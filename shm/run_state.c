#include "shm/run_state.h"

#include <unistd.h>

#include "base/log.h"
#include "shm/layout.h"

int64_t run_state_began(const struct ring *ring)
{
    return ring->segment->started;
}

enum phase run_state_phase(const struct ring *ring)
{
    return ring->segment->phase;
}

bool run_state_has_ended(const struct ring *ring)
{
    return run_state_phase(ring) >= PHASE_STOPPED;
}

static void show_phase(struct ring *ring, enum phase phase)
{
    enum presence presence = phase >= PHASE_STOPPING ? PRESENCE_STOPPING
                             : phase == PHASE_PAUSED ? PRESENCE_PAUSED
                                                     : PRESENCE_RUNNING;
    if (ring->is_member && presence != ring->shown)
        presence_show(ring->folder, presence);
    ring->shown = presence;
}

bool run_state_enter(struct ring *ring, enum phase phase)
{
    /* Even if it is no change: a new spider takes over the phase, but not the locks of the one that died. */
    show_phase(ring, phase);
    unsigned old = ring->segment->phase;
    do {
        if (old == phase || old >= PHASE_STOPPED)
            return false;
    } while (!atomic_compare_exchange_weak(&ring->segment->phase, &old, phase));
    log_event("%s", run_state_phase_name(phase));
    return true;
}

bool run_state_end(struct ring *ring, enum phase phase)
{
    bool changed = run_state_enter(ring, phase);
    ring_wake_all(ring);
    return changed;
}

bool run_state_claim_end(struct ring *ring)
{
    return run_state_has_ended(ring) && !atomic_exchange(&ring->segment->end_claimed, true);
}

void run_state_fail(struct ring *ring, const char *message)
{
    struct error *failure = &ring->segment->failure;
    if (!failure->text[0])
        str_copy_to(failure->text, sizeof failure->text, str_of(message));
    run_state_end(ring, PHASE_FAILED);
}

const char *run_state_failure(const struct ring *ring)
{
    return ring->segment->failure.text;
}

void run_state_ask_pause(struct ring *ring, bool pause)
{
    ring->segment->pause_asked = pause;
    ring_wake(ring, RING_SPIDER);
}

bool run_state_pause_asked(const struct ring *ring)
{
    return ring->segment->pause_asked;
}

void run_state_ask_stop(struct ring *ring, enum stop_source source)
{
    ring->segment->stops[source]++;
    ring_wake(ring, RING_SPIDER);
}

unsigned run_state_stops_asked(const struct ring *ring)
{
    const atomic_uint *stops = ring->segment->stops;
    return stops[STOP_BY_COMMAND] + MAX(stops[STOP_BY_SUPERVISOR], stops[STOP_BY_SPIDER]);
}

void run_state_obey(struct ring *ring, enum presence_order order)
{
    pid_t supervisor = ring->segment->supervisor;
    if (order == PRESENCE_STOP)
        run_state_ask_stop(ring, STOP_BY_COMMAND);
    else if (order == PRESENCE_PAUSE || order == PRESENCE_RESUME)
        run_state_ask_pause(ring, order == PRESENCE_PAUSE);
    else if (order == PRESENCE_RELOAD && supervisor && supervisor == getppid())
        kill(supervisor, PRESENCE_RELOAD_SIGNAL);
}

bool run_state_is_supervised(const struct ring *ring)
{
    return ring->segment->supervisor != 0;
}

void run_state_set_waiting_for(struct ring *ring, struct str host)
{
    str_copy_to(ring->segment->waiting_for, RING_URL_SIZE, host);
}

void run_state_set_cluster_wait(struct ring *ring, struct str text)
{
    str_copy_to(ring->segment->cluster_wait, RING_URL_SIZE, text);
}

const char *run_state_phase_name(enum phase phase)
{
    static const char *const names[] = {"starting", "running",  "paused", "stopping",
                                        "stopped",  "finished", "failed"};
    return names[phase];
}
