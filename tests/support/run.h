/* run - start a program, and see what it printed and how it ended.
 *
 *     struct run *sorted = RUN(0, "sort", scratch_write("words", STR("b\na\n")));
 *     ASSERT_STR(sorted->out, "a\nb\n");
 *
 * It runs in the scratch directory and in a session of its own. A sanitizer's report from it, or from any
 * process that it starts, fails the test. */
#pragma once

#include <sys/types.h>

#include "tests/support/test.h"

/* A list of C strings that ends in NULL. */
#define ARGS(...) ((const char *const[]){__VA_ARGS__ __VA_OPT__(, ) NULL})

/* Runs a program from PATH, or by its path, to its end, which must be with this exit code. */
#define RUN(code, ...) run_expect(run_start((struct run_plan){.argv = ARGS(__VA_ARGS__)}), code)

struct run_plan {
    const char *const *argv;
    const char *const *environment; /* NAME=VALUE, over ours */
    struct str input;
};

struct run {
    pid_t pid;
    bool ended;
    int code;            /* the exit code, or 128 and the signal */
    struct str out, err; /* as of the last call on this run; each has a NUL after it */
    const char *command, *out_path, *err_path;
};

struct run *run_start(struct run_plan plan);

/* Does not wait. Brings `out` and `err` up to date. */
bool run_has_ended(struct run *run);

/* These wait for the end, and return `run`. */
struct run *run_wait(struct run *run);
struct run *run_expect(struct run *run, int code);

/* SIGKILL for it and for all that it started. Returns when they are gone. */
void run_kill(struct run *run);

/* The absolute path of a program of ours, from the same build as the test. */
const char *run_program(const char *name);

/* The absolute path of a file in the source tree, which is where the tests are run. */
const char *run_source(const char *name);

/* One list after the other. Either may be NULL. */
const char *const *run_join(const char *const *first, const char *const *second);
