/* bands - a spin model of one origin's queue: URLs arrive in any band, move between bands, and are handed out by
 * the spider's cursor. crawl.pml has what happens between that and their settling.
 *
 * Each d_step is one transaction. Each #ifdef takes one rule away; `run` shows what then goes wrong. */

#ifndef URLS
#define URLS 3 /* up to 3 */
#endif
#ifndef MOVES
#define MOVES 2
#endif
#ifndef KILLS
#define KILLS 1
#endif
#define BANDS 3 /* 0 is the most urgent */

hidden byte entry_stuck, fetched_again, out_of_turn;
#define NEVER(fault, condition) fault = (condition); assert(!fault)
hidden byte i, next;

/* The store. A URL with a sequence number has a queue entry. */
byte band[URLS], seq[URLS], last_seq;
byte added, settled;

/* The spider's memory, and the fetches that are under way. */
byte passed[BANDS];
bool in_flight[URLS];

#ifdef ONE_CURSOR
#define CURSOR(b) passed[0]
#else
#define CURSOR(b) passed[b]
#endif

#define IS_UNREAD(u) (u < URLS && seq[u % URLS] > CURSOR(band[u % URLS]))
#define ANY_UNREAD (IS_UNREAD(0) || IS_UNREAD(1) || IS_UNREAD(2))
#define GOES_BEFORE(u, v) (band[u] < band[v] || (band[u] == band[v] && seq[u] < seq[v]))

#ifdef CURSOR_FORGETS_TAKEN
#define IS_OUT(u) false
#else
#define IS_OUT(u) in_flight[u]
#endif

inline enqueue(u, b)
{
    band[u] = b;
    last_seq++;
    seq[u] = last_seq
}

inline move(u, b)
{
    moves++;
#ifdef MOVE_KEEPS_SEQ
    band[u] = b
#else
    enqueue(u, b)
#endif
}

inline hand_out(u)
{
    NEVER(fetched_again, in_flight[u]);
    for (i : 0 .. URLS - 1) {
        NEVER(out_of_turn, seq[i] != 0 && !in_flight[i] && GOES_BEFORE(i, u))
    };
    in_flight[u] = true
}

/* As queue_cursor_take() does. */
inline read_next()
{
    next = URLS;
    for (i : 0 .. URLS - 1) {
        next = (IS_UNREAD(i) && (next == URLS || GOES_BEFORE(i, next % URLS)) -> i : next)
    };
    CURSOR(band[next]) = seq[next];
    if
    :: IS_OUT(next)
    :: else -> hand_out(next)
    fi
}

inline check_nothing_waits()
{
    for (i : 0 .. URLS - 1) {
        NEVER(entry_stuck, seq[i] != 0 && !in_flight[i])
    }
}

/* The next spider lets the ring drain, so nothing is under way when its cursor starts. */
inline kill_spider()
{
    kills++;
    for (i : 0 .. BANDS - 1) {
        passed[i] = 0
    };
    for (i : 0 .. URLS - 1) {
        in_flight[i] = false
    }
}

#define ADD(b) d_step { added < URLS -> enqueue(added, b); added++ }
#define MOVE(u, by) \
    d_step { u < URLS && seq[u % URLS] != 0 && moves < MOVES -> next = (band[u % URLS] + by) % BANDS; move(u % URLS, next) }
#define SETTLE(u) \
    d_step { u < URLS && in_flight[u % URLS] -> in_flight[u % URLS] = false; seq[u % URLS] = 0; band[u % URLS] = 0; settled++ }

init
{
    byte moves, kills;
    do
    :: ADD(0)
    :: ADD(1)
    :: ADD(2)
    :: MOVE(0, 1)
    :: MOVE(0, 2)
    :: MOVE(1, 1)
    :: MOVE(1, 2)
    :: MOVE(2, 1)
    :: MOVE(2, 2)
    :: d_step { ANY_UNREAD -> read_next(); skip }
    :: d_step { !ANY_UNREAD -> check_nothing_waits(); skip }
    :: SETTLE(0)
    :: SETTLE(1)
    :: SETTLE(2)
    :: d_step { kills < KILLS -> kill_spider(); skip }
    :: settled == URLS -> break
    od
}
