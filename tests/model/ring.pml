/* ring - the slots, by the seven rules of shm/README.
 * Where a rule says "the oldest", any slot may be taken here, which covers that order too. */

#define NOBODY 255
#define SPIDER 254

/* Rule 1: a state and its holder change together. */
typedef Slot {
    byte state;
    byte holder = NOBODY;
    byte id
};
Slot ring[SLOTS];

#define ANY_SLOT(test) (test(0) || test(1) || test(2))
#define COUNT_SLOTS(test) (test(0) + test(1) + test(2))

#define IS_FREE(s) (ring[s].holder == NOBODY)
#define IS_IN_USE(s) (ring[s].state != IDLE || !IS_FREE(s))
#define IS_HALF_DONE(s) (ring[s].state == WRITTEN || ring[s].state == PARSED)
#define RING_IS_IDLE (!ANY_SLOT(IS_IN_USE))

/* Rule 2. */
#ifdef SPIDER_TAKES_FILLED
#define SPIDER_MAY_TAKE(s) (IS_FREE(s) && !IS_HALF_DONE(s))
#else
#define SPIDER_MAY_TAKE(s) (!IS_IN_USE(s))
#endif

/* Rule 4. */
#ifdef OPEN_FORGETS_HELD
#define IS_OPEN(s) IS_HALF_DONE(s)
#else
#define IS_OPEN(s) (IS_HALF_DONE(s) || ring[s].state == FILLED && !IS_FREE(s))
#endif
#define MAY_OPEN (COUNT_SLOTS(IS_OPEN) < BOUND)

/* Rule 3. */
#ifdef BOUND_REFUSES_SECOND
#define MAY_CLOSE MAY_OPEN
#else
#define MAY_CLOSE true
#endif

#define CONSUMER_MAY_TAKE(s, half) \
    (IS_FREE(s) && (ring[s].state == BOTH - half && MAY_CLOSE || ring[s].state == FILLED && MAY_OPEN))

inline ring_request_idle(s)
{
    s = (SPIDER_MAY_TAKE(0) -> 0 : (SPIDER_MAY_TAKE(1) -> 1 : 2));
    ring[s].holder = SPIDER
}

inline ring_fill(s, fetch)
{
    NEVER(page_overwritten, ring[s].id != 0);
    ring[s].id = fetch;
    ring[s].state = FILLED;
    ring[s].holder = NOBODY
}

inline ring_clear(s)
{
    ring[s].state = IDLE;
    ring[s].holder = NOBODY;
    ring[s].id = 0
}

/* Rule 5: the second return clears it. */
inline ring_return(s, half)
{
    if
    :: ring[s].state == FILLED -> ring[s].state = half; ring[s].holder = NOBODY
    :: else -> ring_clear(s)
    fi;
    NEVER(bound_broken, COUNT_SLOTS(IS_HALF_DONE) > BOUND)
}

/* Rule 6. */
inline ring_release(dead)
{
    for (i : 0 .. SLOTS - 1) {
        if
#if defined(DEATH_CLEARS_SLOTS)
        :: ring[i].holder == dead -> ring_clear(i)
#elif defined(DEAD_CONSUMER_KEEPS_SLOTS)
        :: ring[i].holder == dead && dead == SPIDER -> ring[i].holder = NOBODY
#else
        :: ring[i].holder == dead -> ring[i].holder = NOBODY
#endif
        :: else
        fi
    }
}
