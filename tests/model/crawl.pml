/* crawl - a spin model of a whole crawl: the spider, the consumers, and whoever kills them.
 *
 * A d_step or an atomic block is one hold of the ring's mutex, or one LMDB transaction. A kill can come between
 * any two. Pages and kills run out, so with no deadlock and no entry stuck, the crawl finishes.
 * Each #ifdef takes one rule away; `run` shows what then goes wrong. */

#ifndef PAGES
#define PAGES 3 /* up to 4 */
#endif
#ifndef WRITERS
#define WRITERS 1
#endif
#ifndef PARSERS
#define PARSERS 1
#endif
#ifndef BOUND
#define BOUND 2
#endif
#ifndef BATCH
#define BATCH 2
#endif
#ifndef KILLS
#define KILLS 2
#endif

#define SLOTS 3
#define CONSUMERS (WRITERS + PARSERS)

/* A fetch's id. The store only compares ids of one page, and a run fetches a page once, so this one rises across
 * restarts as a counter would, and makes far fewer states. 0 is no fetch. */
#define ID_OF(p) (1 + restarts * PAGES + p)
#define PAGE_OF(id) ((id - 1) % PAGES)
#define IDS (1 + PAGES * (KILLS + 1))
#define REPARSE_OF(p) (IDS + p) /* in place of an id; PAGE_OF() reads it too */

/* A slot's state, the half that a consumer does, and a mark all use these. */
#define IDLE 0
#define WRITTEN 1
#define PARSED 2
#define BOTH 3
#define FILLED 4

/* The faults. Each has a name, so that spin's report says which it found. */
hidden byte page_lost, page_overwritten, counted_twice, halves_mixed, mark_left, entry_stuck;
hidden byte bound_broken, fetched_again;
#define NEVER(fault, condition) fault = (condition); assert(!fault)

hidden byte i, j, page; /* for use within one d_step */

#include "ring.pml"
#include "store.pml"

mtype = { DEAD, DRAINING, RECOVERING, CHOOSING, FILLING, FINISHING, CLAIMING, COMMITTING, RETURNING };

bool finished;
byte restarts; /* of the spider */

/* The spider's memory, which a kill wipes. */
mtype spider_step = DEAD;
bool taken[PAGES];
byte chosen_slot;

/* A consumer's. */
typedef Consumer {
    mtype step = DEAD;
    byte batch[SLOTS]; /* the id that it read in each slot that it claimed, until its commit */
    byte held
};
Consumer consumers[CONSUMERS];

#define IS_NEW(p) (p < PAGES && queue[p % PAGES] != NO_ENTRY && !taken[p % PAGES])
#define HAS_WORK (IS_NEW(0) || IS_NEW(1) || IS_NEW(2) || IS_NEW(3))

inline publish(p)
{
    NEVER(fetched_again, queue[p] == FETCH && body_from[p] != 0);
    i = (queue[p] == FETCH -> ID_OF(p) : REPARSE_OF(p));
    ring_fill(chosen_slot, i);
    taken[p] = true;
    chosen_slot = 0;
    spider_step = CHOOSING
}

/* Hosts take turns and answer when they like, so pages may come in any order. */
#define PUBLISH(p) d_step { spider_step == FILLING && IS_NEW(p) -> publish(p % PAGES) }

#ifdef START_WITHOUT_DRAINING
#define DRAINED true
#else
#define DRAINED RING_IS_IDLE
#endif

#ifdef FINISH_WITHOUT_LOOKING
#define MAY_FINISH true
#else
#define MAY_FINISH (queued == 0)
#endif

proctype spider()
{
    do
    :: d_step { spider_step == DEAD ->
#ifndef DEAD_SPIDER_KEEPS_SLOT
        ring_release(SPIDER);
#endif
        spider_step = DRAINING }
    :: d_step { spider_step == DRAINING && DRAINED -> spider_step = RECOVERING }
    :: d_step { spider_step == RECOVERING -> store_recover(); spider_step = CHOOSING }
    :: d_step { spider_step == CHOOSING && HAS_WORK && ANY_SLOT(SPIDER_MAY_TAKE) ->
        ring_request_idle(chosen_slot);
        spider_step = FILLING }
    :: PUBLISH(0)
    :: PUBLISH(1)
    :: PUBLISH(2)
    :: PUBLISH(3)

    /* Its view of the queue may be stale, so it may try to finish although there is work. */
    :: d_step { spider_step == CHOOSING && RING_IS_IDLE -> spider_step = FINISHING }
    :: d_step { spider_step == FINISHING && MAY_FINISH -> store_verify(); finished = true }; break
    :: d_step { spider_step == FINISHING && !MAY_FINISH -> NEVER(entry_stuck, !HAS_WORK); spider_step = CHOOSING }
    od
}

#define self consumers[me]

/* Rule 5. */
#ifdef RETURN_BEFORE_COMMIT
#define MAY_COMMIT (self.step == COMMITTING)
#define MAY_RETURN (self.step == CLAIMING || self.step == RETURNING)
#define AFTER_COMMITTING CLAIMING
#define AFTER_RETURNING COMMITTING
#else
#define MAY_COMMIT (self.step == CLAIMING && BATCH_IS_READY)
#define MAY_RETURN (self.step == RETURNING)
#define AFTER_COMMITTING RETURNING
#define AFTER_RETURNING CLAIMING
#endif

/* Rule 7: a batch is whatever was ready. */
#ifdef WAIT_FOR_FULL_BATCH
#define BATCH_IS_READY (self.held == BATCH)
#else
#define BATCH_IS_READY (self.held > 0)
#endif

inline commit_batch()
{
    for (j : 0 .. SLOTS - 1) {
        store_commit(self.batch[j], my_half);
        self.batch[j] = 0
    }
}

inline return_slot(s)
{
    ring_return(s, my_half);
    self.held--;
    self.step = (self.held > 0 -> RETURNING : AFTER_RETURNING)
}

#define CLAIM(s) \
    d_step { self.step == CLAIMING && self.held < BATCH && CONSUMER_MAY_TAKE(s, my_half) -> \
        ring[s].holder = me; self.batch[s] = ring[s].id; self.held++ }

#define RETURN(s) d_step { MAY_RETURN && ring[s].holder == me -> return_slot(s) }

proctype consumer(byte me; byte my_half)
{
    do
    :: d_step { self.step == DEAD -> ring_release(me); self.step = CLAIMING }
    :: CLAIM(0)
    :: CLAIM(1)
    :: CLAIM(2)
    :: d_step { MAY_COMMIT -> commit_batch(); self.step = AFTER_COMMITTING }
    :: RETURN(0)
    :: RETURN(1)
    :: RETURN(2)
    :: finished -> break
    od
}

inline kill_consumer(c)
{
    consumers[c].step = DEAD;
    consumers[c].held = 0;
    for (i : 0 .. SLOTS - 1) {
        consumers[c].batch[i] = 0
    }
}

inline kill_spider()
{
    spider_step = DEAD;
    restarts++;
    chosen_slot = 0;
    for (i : 0 .. PAGES - 1) {
        taken[i] = false
    }
}

inline kill_everything()
{
    kill_spider();
    for (j : 0 .. CONSUMERS - 1) {
        kill_consumer(j)
    };
    for (i : 0 .. SLOTS - 1) {
        ring_clear(i)
    }
}

#define MAY_KILL (kills < KILLS && !finished)
#define KILL_CONSUMER(c) d_step { c < CONSUMERS && MAY_KILL -> kill_consumer(c % CONSUMERS); kills++ }

init
{
    byte c, kills;
    atomic {
        store_enqueue(0);
        run spider();
        for (c : 0 .. CONSUMERS - 1) {
            run consumer(c, (c < WRITERS -> WRITTEN : PARSED))
        }
    };
end:
    do
    :: KILL_CONSUMER(0)
    :: KILL_CONSUMER(1)
    :: KILL_CONSUMER(2)
    :: KILL_CONSUMER(3)
    :: d_step { MAY_KILL -> kill_spider(); kills++ }
    :: d_step { MAY_KILL -> kill_everything(); kills++ }
    :: d_step { MAY_KILL -> kills = KILLS } /* or a kill still to come would hide a deadlock */
    od
}
