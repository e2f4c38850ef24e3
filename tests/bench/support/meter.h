/* meter - run a program, and measure it with all its children. Any failure is fatal. */
#pragma once

#include <sys/types.h>

#include "base/clock.h"
#include "shm/counters.h"

struct meter {
    pid_t pid; /* 0 once it has exited */
    int code;
    int64_t began, wall, cpu;
    double megabytes; /* the peak of their anonymous and shared memory, which leaves out the file cache */

    /* Of a crawl in meter_directory(), as last seen. */
    uint64_t counters[COUNTER_COUNT];
    int64_t ring_age, spider_cpu, spider_main_cpu;

    int64_t next_look; /* private */
};

/* A directory under the build tree, which is on a real disk. It goes at the exit. */
const char *meter_directory(void);
void meter_empty_directory(void);

/* `program` is looked for among ours, and then on PATH. */
#define METER_START(program, ...) meter_start((const char *[]){program, __VA_ARGS__, NULL})
#define RINGCRAWL(command, ...) METER_START("ringcrawl", command, "--dir", meter_directory(), __VA_ARGS__)
struct meter meter_start(const char *const *argv);

/* Measures for so long, or until it exits. Returns whether it still runs. */
bool meter_watch(struct meter *meter, int64_t duration);

/* Waits for its exit, after sending `signal` unless that is 0. */
struct meter meter_end(struct meter meter, int signal);

/* The CPU time so far, while it runs. */
int64_t meter_cpu(const struct meter *meter);

/* Whether a part of the benchmark is named on the command line, or nothing is. */
bool meter_is_chosen(int argc, char **argv, const char *name);
