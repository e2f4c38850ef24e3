/* How fast empty slots go round the ring between real processes, with no store behind them. */
#include <poll.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "shm/run_state.h"
#include "shm/workers.h"
#include "tests/bench/support/meter.h"

enum { SLOTS = 512, BATCHES = 100000 };

static struct ring *join(enum ring_type type)
{
    struct error error;
    struct ring *ring =
        segment_join(meter_directory(), (struct ring_shape){SLOTS, 4 * KIB, SLOTS * 3 / 4}, false, &error);
    if (!ring || !workers_join(ring, type, &error))
        log_fatal("%s", error.text);
    return ring;
}

static _Noreturn void consume(enum ring_type type, size_t batch)
{
    struct ring *ring = join(type);
    for (uint32_t turn, ids[SLOTS]; turn = ring_turn(ring, type), !run_state_has_ended(ring);) {
        size_t count = request_buffer(ring, type, ids, batch);
        if (count)
            return_buffer(ring, type, ids, count);
        else
            ring_wait(ring, type, turn);
    }
    workers_leave(ring);
    segment_leave(ring);
    _exit(EXIT_DONE);
}

static void measure(size_t batch)
{
    struct ring *ring = join(RING_SPIDER);
    fflush(stdout);
    for (int type = RING_WRITER; type <= RING_PARSER; type++)
        if (fork() == 0)
            consume(type, batch);
    int64_t began = clock_now();
    size_t slots = 0;
    while (slots < batch * BATCHES) {
        uint32_t ids[SLOTS];
        size_t count = request_buffer(ring, RING_SPIDER, ids, batch);
        slots += count;
        if (count)
            return_buffer(ring, RING_SPIDER, ids, count);
        else if (poll(&(struct pollfd){ring_wake_descriptor(ring), POLLIN, 0}, 1, -1) > 0)
            ring_clear_wakes(ring);
    }
    printf("batches of %2zu: %.2f us a slot, through spider, writer and parser\n", batch,
           (double)(clock_now() - began) / (double)slots);
    run_state_end(ring, PHASE_FINISHED);
    while (wait(NULL) > 0)
        continue;
    workers_leave(ring);
    segment_leave(ring);
}

int main(void)
{
    mkdir(meter_directory(), 0700);
    measure(1);
    measure(32);
    return 0;
}
