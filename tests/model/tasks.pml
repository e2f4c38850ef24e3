/* tasks - a spin model of the queue of tasks: pages are stored, workers claim their tasks and store what they
 * derive, and any of them may be killed. Page 0 kills every worker that works on it.
 *
 * Each d_step is one transaction. Each #ifdef takes one rule away; `run` shows what then goes wrong. */

#ifndef TASKS
#define TASKS 3 /* up to 3 */
#endif
#ifndef WORKERS
#define WORKERS 2
#endif
#ifndef KILLS
#define KILLS 2
#endif
#define MOST_TRIES 2
#define UNCLAIMED 0

hidden byte task_lost, done_twice, endless_tries;
#define NEVER(fault, condition) fault = (condition); assert(!fault)
hidden byte i;

/* The store. */
byte stored, owed_count;
bool owed[TASKS], has_result[TASKS], finished;
byte owner[TASKS], tries[TASKS];

/* A worker's serial names it as an owner, and is new after each death. */
byte serial[WORKERS], last_serial;
byte kills, crashes;

#ifdef CLAIM_OUTLIVES_OWNER
#define IS_ALIVE(who) true
#elif defined CLAIM_IGNORES_OWNER
#define IS_ALIVE(who) false
#else
#define IS_ALIVE(who) (serial[0] == who || serial[1 % WORKERS] == who || serial[2 % WORKERS] == who)
#endif
#define IS_FREE(t) (t < TASKS && owed[t % TASKS] && (owner[t % TASKS] == UNCLAIMED || !IS_ALIVE(owner[t % TASKS])))

inline add_task(t)
{
    owed[t] = true;
    owed_count++
}

inline remove_task(t)
{
    owed_count = owed_count - owed[t];
    owed[t] = false;
    owner[t] = UNCLAIMED
}

inline claim()
{
    task = (IS_FREE(0) -> 0 : (IS_FREE(1) -> 1 : 2));
    owner[task] = serial[me];
#ifndef TRIES_NOT_COUNTED
    tries[task]++;
#endif
#ifdef CLAIM_REMOVES_TASK
    remove_task(task);
#endif
    is_busy = true
}

/* Giving up on a page is a result too. */
inline commit_result()
{
    NEVER(done_twice, has_result[task]);
    has_result[task] = true;
    remove_task(task);
    is_busy = false;
    task = 0
}

inline restart()
{
    last_serial++;
    serial[me] = last_serial;
    is_busy = false;
    task = 0
}

#define IS_FATAL (task == 0 && tries[0] <= MOST_TRIES)

proctype worker(byte me)
{
    bool is_busy;
    byte task;
    d_step { restart() };
    do
    :: d_step { !is_busy && (IS_FREE(0) || IS_FREE(1) || IS_FREE(2)) -> claim() }
    :: d_step { is_busy && !IS_FATAL -> commit_result() }
    :: d_step { is_busy && IS_FATAL -> crashes++; NEVER(endless_tries, crashes > MOST_TRIES); restart() }
    :: d_step { is_busy && kills < KILLS -> kills++; restart() }
    :: finished -> break
    od
}

#ifdef FINISH_IGNORES_TASKS
#define MAY_FINISH true
#else
#define MAY_FINISH (owed_count == 0)
#endif

inline verify()
{
    for (i : 0 .. TASKS - 1) {
        NEVER(task_lost, !has_result[i])
    }
}

init
{
    byte w;
    atomic {
        for (w : 0 .. WORKERS - 1) {
            run worker(w)
        }
    };
    do
#ifdef TASK_AFTER_PAGE
    :: stored < TASKS ->
        stored++;
        if
        :: d_step { add_task(stored - 1) }
        :: d_step { kills < KILLS -> kills++ }
        fi
#else
    :: d_step { stored < TASKS -> add_task(stored); stored++ }
#endif
    :: d_step { stored == TASKS && MAY_FINISH -> verify(); finished = true }; break
    od
}
