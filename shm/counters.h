/* counters - the numbers of counters.def, which any worker may change at any time. */
#pragma once

#include "shm/segment.h"

enum counter {
#define COUNTER(name, kind, help) COUNTER_##name,
#include "shm/counters.def"
#undef COUNTER
    COUNTER_COUNT
};

struct counter_row {
    const char *name;
    enum { COUNTER_TOTAL, COUNTER_GAUGE } kind;
    const char *help;
};

extern const struct counter_row counter_table[COUNTER_COUNT];

void counters_add(struct ring *ring, enum counter counter, uint64_t amount);
void counters_set(struct ring *ring, enum counter counter, uint64_t value);
uint64_t counters_get(const struct ring *ring, enum counter counter);
