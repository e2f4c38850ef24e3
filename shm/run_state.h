/* run_state - the phase of a run, and the requests to pause or stop it. A request wakes the spider, which
 * carries it out. */
#pragma once

#include "base/str.h"
#include "shm/segment.h"

/* From PHASE_STOPPED on the run has ended, and its phase changes no more. */
enum phase {
    PHASE_STARTING,
    PHASE_RUNNING,
    PHASE_PAUSED,
    PHASE_STOPPING,
    PHASE_STOPPED,
    PHASE_FINISHED,
    PHASE_FAILED,
};

enum stop_source { STOP_BY_COMMAND, STOP_BY_SUPERVISOR, STOP_BY_SPIDER, STOP_SOURCE_COUNT };

/* When the ring was made, by clock_now(). It tells one ring from another. */
int64_t run_state_began(const struct ring *ring);

enum phase run_state_phase(const struct ring *ring);
bool run_state_has_ended(const struct ring *ring);

/* These change the phase and log it. They return false if it was that already, or if the run has ended. */
bool run_state_enter(struct ring *ring, enum phase phase);
bool run_state_end(struct ring *ring, enum phase phase);

/* True for exactly one caller after the run has ended, so that the end is announced only once. */
bool run_state_claim_end(struct ring *ring);

/* Ends the run in PHASE_FAILED. If several processes fail, the first message is kept. */
void run_state_fail(struct ring *ring, const char *message);
const char *run_state_failure(const struct ring *ring);

void run_state_ask_pause(struct ring *ring, bool pause);
bool run_state_pause_asked(const struct ring *ring);

/* One stop lets transfers finish, and a second drops them. A signal that reaches both the supervisor and the
 * spider is one stop. Safe in a signal handler. */
void run_state_ask_stop(struct ring *ring, enum stop_source source);
unsigned run_state_stops_asked(const struct ring *ring);

/* Whether `ringcrawl crawl` supervises the daemons. */
bool run_state_is_supervised(const struct ring *ring);

/* For `status`: a host that the spider waits for, and what a node waits for in its cluster. */
void run_state_set_waiting_for(struct ring *ring, struct str host);
void run_state_set_cluster_wait(struct ring *ring, struct str text);

const char *run_state_phase_name(enum phase phase);
