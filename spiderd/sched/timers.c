#include "spiderd/sched/timers.h"

#include <stdlib.h>

static void put(struct timers *timers, size_t position, struct timer *timer)
{
    timers->heap[position] = timer;
    timer->position = position;
}

/* Fills the hole at `position` with `timer`, moving the hole up or down until the heap is in order. */
static void fill(struct timers *timers, size_t position, struct timer *timer)
{
    struct timer **heap = timers->heap;
    for (; position > 1 && heap[position / 2]->when > timer->when; position /= 2)
        put(timers, position, heap[position / 2]);
    for (size_t child; (child = 2 * position) <= timers->count; position = child) {
        child += child < timers->count && heap[child + 1]->when < heap[child]->when;
        if (heap[child]->when >= timer->when)
            break;
        put(timers, position, heap[child]);
    }
    put(timers, position, timer);
}

void timers_set(struct timers *timers, struct timer *timer, int64_t when)
{
    timers_cancel(timers, timer);
    if (++timers->count >= timers->capacity) {
        timers->capacity = MAX(2 * timers->capacity, 64);
        timers->heap = mem_resize(timers->heap, timers->capacity, sizeof *timers->heap);
    }
    timer->when = when;
    fill(timers, timers->count, timer);
}

void timers_cancel(struct timers *timers, struct timer *timer)
{
    if (!timer->position)
        return;
    struct timer *last = timers->heap[timers->count--];
    if (last != timer)
        fill(timers, timer->position, last);
    timer->position = 0;
}

struct timer *timers_first(const struct timers *timers)
{
    return timers->count ? timers->heap[1] : NULL;
}

void timers_free(struct timers *timers)
{
    free(timers->heap);
}
