/* host - an origin that the spider is working on: its place in its queue, its jobs, and what it waits for.
 * A host is on one list at most: the ready ones, the idle ones, or the waiters of whatever will wake it. */
#pragma once

#include "spiderd/jobs/job.h"
#include "spiderd/sched/hostname.h"
#include "store/origins.h"

enum host_wait {
    HOST_READY,
    HOST_IDLE,      /* it has nothing to do */
    HOST_BUSY,      /* for a transfer to end */
    HOST_RESOLVING, /* for DNS */
    HOST_RESTING,   /* out of politeness */
    HOST_RETRYING,
    HOST_WAIT_COUNT
};

struct host {
    struct list node;
    struct spider *spider;
    struct server *server;
    struct event *timer; /* made when it is first needed */
    uint32_t id;         /* in the store; 0 for one that only a redirect of robots.txt leads to */
    enum host_wait wait;
    uint32_t in_flight;
    uint32_t generation; /* of `flags` and `secrets` */
    uint8_t flags;       /* enum host_flag */
    struct conf *secrets;
    int64_t turn_ends; /* until then it keeps its connections when others wait for one */

    uint64_t ticket;    /* the last one taken from its queue */
    struct job *urgent; /* its robots.txt or a probe: nothing else goes until that is done */
    struct list later;  /* jobs that have been taken, by when they are due */
    uint32_t later_count;

    /* rulebook.c */
    struct rules *rules;
    uint64_t robots_ticket; /* that a fetch has been begun for */
    bool awaits_rules;

    /* outage.c */
    bool has_answered, is_probing;
    uint64_t last_answered; /* the id of a URL, or 0 */
    uint8_t strikes, gateway_strikes;
    struct obituary *obituary;

    char origin[];
};

struct host_table *host_table_new(void);

/* NULL if it is not in memory. */
struct host *host_find(struct spider *spider, uint32_t id);

/* Both make a host that is ready. A stand-in goes by itself once it has no job. */
struct host *host_add(struct spider *spider, const struct host_entry *entry);
struct host *host_add_stand_in(struct spider *spider, struct str origin);

size_t host_count(const struct spider *spider);

/* Frees some of the idle hosts whose work is all settled, while there are more than `keep` idle ones. */
void host_evict(struct spider *spider, size_t keep);

const struct options *host_options(const struct host *host);

/* Reads again what `add` and `set` may have changed, if anything. */
void host_refresh(struct host *host);
void host_follow_settings(struct spider *spider);

/* Makes it ready. One whose turn has not ended goes first, while its connections are warm. */
void host_wake(struct host *host);
void host_wake_all(struct list *waiters);
bool host_any_ready(const struct spider *spider);
struct host *host_first_ready(struct spider *spider);

/* Takes it off the ready list until it is woken: by the owner of `waiters`, if any, or at a time, if not 0.
 */
void host_wait(struct host *host, enum host_wait wait, struct list *waiters, int64_t until);

/* Keeps a job until it is due. */
void host_keep(struct job *job);
void host_release(struct job *job);

/* Whether so many jobs wait that it should take no more from its queue. */
bool host_is_behind(const struct host *host);

void host_show_gauges(struct spider *spider);

/* The hostname in an origin. */
struct str host_name_of(struct str origin);
