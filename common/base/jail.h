/* jail - run another program on bytes from the web, so that a flaw in it can do no harm.
 *
 * The program has no environment and no network. It cannot start or signal a process, or write to any file.
 * Where the kernel has Landlock, it can read only installed software: its own, and the system's. */
#pragma once

#include "base/buf.h"
#include "base/error.h"

struct jail_limits {
    unsigned cpu_seconds, wall_seconds;
    size_t memory;
    size_t output; /* once it has printed this much it is ended, which counts as success */
};

/* Looks `argv[0]` up on PATH, gives it `input`, and appends what it prints to `out`. False unless it exits
 * with 0. The error begins with the program's name. */
bool jail_run(const char *const *argv, struct str input, const struct jail_limits *limits, struct buf *out,
              struct error *error);
