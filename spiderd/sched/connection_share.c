#include "spiderd/sched/connection_share.h"

/* With no more transfers than this, none is dropped: they are too few to say that something is wrong. */
enum { NEVER_DROPPED = 8 };

#define MOST_PATIENCE (8 * SECOND)

void connection_share_init(struct connection_share *share)
{
    *share = (struct connection_share){.connections = SIZE_MAX / 2, .patience = SHARE_SLOW};
    for (int speed = 0; speed < ORIGIN_SPEED_COUNT; speed++) {
        list_init(&share->by_speed[speed].uses);
        line_init(&share->by_speed[speed].waiters);
    }
}

static size_t count_of(const struct connection_share *share, enum origin_speed speed)
{
    return share->by_speed[speed].count;
}

static size_t doubtful_count(const struct connection_share *share)
{
    return count_of(share, ORIGIN_UNTRIED) + count_of(share, ORIGIN_SLOW);
}

static bool is_full(const struct connection_share *share)
{
    return doubtful_count(share) + count_of(share, ORIGIN_PROMPT) >= share->connections;
}

static struct origin *first_waiter(const struct connection_share *share, enum origin_speed speed)
{
    return origin_at_front(&share->by_speed[speed].waiters);
}

static bool has_work(const struct connection_share *share, enum origin_speed speed, int64_t now)
{
    return now < share->by_speed[speed].busy_until || first_waiter(share, speed);
}

/* So many eighths of the connections, and at least one. */
static size_t eighths(const struct connection_share *share, size_t count)
{
    return MAX(share->connections / 8 * count + share->connections % 8 * count / 8, 1);
}

bool connection_share_is_used_up(const struct connection_share *share)
{
    return doubtful_count(share) >= eighths(share, 6);
}

static bool has_room(const struct connection_share *share, enum origin_speed speed, int64_t now)
{
    if (speed == ORIGIN_PROMPT)
        return true;
    size_t slow = count_of(share, ORIGIN_SLOW);
    bool prompt_have_work = has_work(share, ORIGIN_PROMPT, now);
    /* Whatever the slow ones hold, an eighth is for finding out about new origins. */
    if (speed == ORIGIN_UNTRIED && count_of(share, ORIGIN_UNTRIED) < eighths(share, 1))
        return true;
    if (prompt_have_work && connection_share_is_used_up(share))
        return false;
    if (speed == ORIGIN_UNTRIED)
        return true;
    if (first_waiter(share, ORIGIN_UNTRIED))
        return slow < eighths(share, 1);
    return slow < eighths(share, 4) || !(prompt_have_work || has_work(share, ORIGIN_UNTRIED, now));
}

bool connection_share_admits(struct connection_share *share, struct origin *origin, int64_t now)
{
    if (has_room(share, origin->speed, now))
        return true;
    struct line *line = &share->by_speed[origin->speed].waiters;
    origin_wait(origin, ORIGIN_QUEUED, line_list(line, origin_is_new_seed(origin)), 0);
    if (origin->speed == ORIGIN_UNTRIED && origin->health.has_answered) /* for robots.txt */
        list_prepend(&line->first, &origin->node);
    return false;
}

struct origin *connection_share_next_waiter(struct connection_share *share, int64_t now)
{
    /* The slow ones first, or they would never get their eighth. */
    if (first_waiter(share, ORIGIN_SLOW) && has_room(share, ORIGIN_SLOW, now))
        return first_waiter(share, ORIGIN_SLOW);
    return has_room(share, ORIGIN_UNTRIED, now) ? first_waiter(share, ORIGIN_UNTRIED) : NULL;
}

static void add_use(struct connection_share *share, struct share_use *use, enum origin_speed speed)
{
    use->speed = speed;
    share->by_speed[speed].count++;
    list_append(&share->by_speed[speed].uses, &use->node);
}

void connection_share_begin(struct connection_share *share, struct share_use *use, struct origin *origin,
                            int64_t now)
{
    *use = (struct share_use){.origin = origin, .began = now};
    list_init(&use->node);
    add_use(share, use, origin->speed);
    share->by_speed[use->speed].busy_until = now + SHARE_SLOW;
    if (use->speed != ORIGIN_PROMPT)
        share->moved_at = now;
}

void connection_share_end(struct connection_share *share, struct share_use *use, bool was_cancelled,
                          int64_t now)
{
    struct origin *origin = use->origin;
    list_remove(&use->node);
    share->by_speed[use->speed].count--;
    if (use->speed != ORIGIN_PROMPT)
        share->moved_at = now;
    int64_t took = now - use->began;
    /* Where slow transfers do end after a few seconds, as on a poor link, waiting is better than dropping. */
    if (took >= SHARE_SLOW && !was_cancelled)
        share->patience = took < MOST_PATIENCE ? took + SECOND : SHARE_SLOW;
    if (took >= SHARE_SLOW)
        origin->speed = ORIGIN_SLOW;
    else if (!was_cancelled && list_is_empty(&origin->preconditions)) /* some answer only for robots.txt */
        origin->speed = ORIGIN_PROMPT;
}

bool connection_share_is_stuck(struct connection_share *share, int64_t now)
{
    /* A prompt origin may turn slow at any time. */
    LIST_EACH(node, &share->by_speed[ORIGIN_PROMPT].uses) {
        struct share_use *use = CONTAINER_OF(node, struct share_use, node);
        if (now - use->began < SHARE_SLOW)
            break;
        share->by_speed[ORIGIN_PROMPT].count--;
        add_use(share, use, ORIGIN_SLOW);
    }
    return doubtful_count(share) > NEVER_DROPPED && now - share->moved_at >= share->patience &&
           (first_waiter(share, ORIGIN_UNTRIED) || is_full(share));
}

static void drop_youngest(struct connection_share *share, enum origin_speed speed, size_t kept,
                          void (*drop)(struct share_use *use))
{
    struct list *node = share->by_speed[speed].uses.previous;
    for (size_t count = count_of(share, speed); count > MAX(kept, NEVER_DROPPED);
         count--, node = node->previous)
        drop(CONTAINER_OF(node, struct share_use, node));
}

void connection_share_relieve(struct connection_share *share, int64_t now,
                              void (*drop)(struct share_use *use))
{
    share->by_speed[ORIGIN_UNTRIED].busy_until = now + SHARE_SLOW; /* or the slow would take it all back */
    drop_youngest(share, ORIGIN_UNTRIED, eighths(share, 2), drop);
    drop_youngest(share, ORIGIN_SLOW, eighths(share, 4), drop);
}

int64_t connection_share_deadline(const struct connection_share *share, int64_t now)
{
    bool may_change =
        first_waiter(share, ORIGIN_UNTRIED) || first_waiter(share, ORIGIN_SLOW) || is_full(share);
    return may_change ? now + SHARE_SLOW / 8 : UNLIMITED;
}
