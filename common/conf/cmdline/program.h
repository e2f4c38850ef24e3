/* program - what the four small programs do first: read the command line, and answer --help and --version. */
#pragma once

#include "conf/cmdline/args.h"

struct program {
    const char *name;
    const char *about;        /* one or more lines, each with its newline */
    const char *examples;     /* likewise */
    const struct flag *flags; /* or NULL */
    const char *summary;      /* part of one line */
};

/* Exits after help, the version or wrong usage. These programs take no operands. */
void program_start(const struct program *program, int argc, char **argv, struct args *args);

_Noreturn void program_print_version(const char *name);
