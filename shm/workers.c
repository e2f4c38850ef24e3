#include "shm/workers.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "shm/layout.h"

/* Under the mutex. It counts from scratch, which corrects a count left wrong by a process that died here. */
static void count_members(struct segment *segment)
{
    uint32_t members[RING_TYPE_COUNT] = {0};
    for (int i = 0; i < WORKERS_MAX; i++)
        members[segment->workers[i].type] += segment->workers[i].serial != 0;
    memcpy(segment->members, members, sizeof members);
}

/* Returns how many slots it held, or -1 if someone else has removed it. */
static int remove_entry(struct ring *ring, struct worker_entry *entry, uint32_t serial)
{
    int released = -1;
    segment_lock_mutex(ring);
    if (entry->serial == serial) {
        released = (int)ring_release_all(ring, serial);
        entry->serial = 0;
        count_members(ring->segment);
    }
    segment_unlock_mutex(ring);
    ring_wake_all(ring);
    return released;
}

static void reap(struct ring *ring, struct worker_entry *entry, uint32_t serial)
{
    enum ring_type type = entry->type;
    int released = remove_entry(ring, entry, serial);
    if (released < 0)
        return;
    counters_add(ring, COUNTER_deaths, 1);
    counters_add(ring, COUNTER_reclaimed, (uint64_t)released);
    log_event("%s %" PRIu32 " died, holding %d slots", ring_type_name(type), serial, released);
}

void workers_reap(struct ring *ring)
{
    for (int i = 0; i < WORKERS_MAX; i++) {
        struct worker_entry *entry = &ring->segment->workers[i];
        /* A new worker takes its lock before it sets its serial, so read them in the opposite order. */
        uint32_t serial = entry->serial;
        if (serial && entry != ring->worker && !segment_is_locked(ring, LOCK_FIRST_WORKER + i))
            reap(ring, entry, serial);
    }
}

uint64_t workers_pid_namespace(void)
{
    struct stat link;
    return stat("/proc/self/ns/pid", &link) == 0 ? link.st_ino : 0;
}

bool workers_join(struct ring *ring, enum ring_type type, struct error *error)
{
    struct segment *segment = ring->segment;
    workers_reap(ring);
    int place = 0;
    while (place < WORKERS_MAX && !segment_try_lock(ring, LOCK_FIRST_WORKER + place))
        place++;
    if (place == WORKERS_MAX)
        return error_set(error, "this crawl has %d workers already, which is the most", WORKERS_MAX);
    struct worker_entry *entry = &segment->workers[place];
    if (entry->serial) /* its worker has just died, and with our lock it would look alive */
        reap(ring, entry, entry->serial);

    ring->worker = entry;
    entry->pid = getpid();
    entry->pid_namespace = workers_pid_namespace();
    entry->pages = 0;
    entry->url[0] = '\0';
    workers_step(ring, STEP_START);
    segment_lock_mutex(ring);
    entry->type = type;
    segment->last_serial = segment->last_serial % WORD_MOST_SERIAL + 1;
    entry->serial = segment->last_serial;
    count_members(segment);
    segment_unlock_mutex(ring);
    ring_wake(ring, RING_SPIDER);
    return true;
}

void workers_leave(struct ring *ring)
{
    if (ring->worker)
        remove_entry(ring, ring->worker, ring->worker->serial);
    ring->worker = NULL;
}

unsigned workers_count(const struct ring *ring, enum ring_type type)
{
    return ring->segment->members[type];
}

bool workers_is_alive(const struct ring *ring, uint32_t serial)
{
    for (int i = 0; i < WORKERS_MAX; i++)
        if (ring->segment->workers[i].serial == serial)
            return segment_is_locked(ring, LOCK_FIRST_WORKER + i);
    return false;
}

void workers_step(struct ring *ring, enum step step)
{
    struct worker_entry *entry = ring->worker;
    if (step == STEP_WAIT)
        entry->url[0] = '\0';
    atomic_store_explicit(&entry->since, clock_coarse(), memory_order_relaxed);
    atomic_store_explicit(&entry->step, step, memory_order_relaxed);
}

void workers_url(struct ring *ring, struct str url)
{
    str_copy_to(ring->worker->url, sizeof ring->worker->url, url);
}

void workers_add_pages(struct ring *ring, uint64_t pages)
{
    ring->worker->pages += pages;
}

uint64_t workers_pages_of(const struct ring *ring, int pid)
{
    for (int i = 0; i < WORKERS_MAX; i++)
        if (ring->segment->workers[i].pid == pid)
            return ring->segment->workers[i].pages;
    return 0;
}

const char *workers_step_name(enum step step)
{
    static const char *const names[STEP_COUNT] = {
#define STEP(id, name) name,
#include "shm/steps.def"
#undef STEP
    };
    return names[step];
}
