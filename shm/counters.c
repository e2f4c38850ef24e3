#include "shm/counters.h"

#include "shm/layout.h"

const struct counter_row counter_table[COUNTER_COUNT] = {
#define COUNTER(name, kind, help) {#name, COUNTER_##kind, help},
#include "shm/counters.def"
#undef COUNTER
};

void counters_add(struct ring *ring, enum counter counter, uint64_t amount)
{
    atomic_fetch_add_explicit(&ring->segment->counters[counter], amount, memory_order_relaxed);
}

void counters_set(struct ring *ring, enum counter counter, uint64_t value)
{
    atomic_store_explicit(&ring->segment->counters[counter], value, memory_order_relaxed);
}

uint64_t counters_get(const struct ring *ring, enum counter counter)
{
    return atomic_load_explicit(&ring->segment->counters[counter], memory_order_relaxed);
}
