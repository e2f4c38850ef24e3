/* describe - the parts of the man pages and of shell completion that come from the tables.
 * The build asks each program for them with `--describe FORM`, and puts them in the templates of share/. */
#pragma once

#include "conf/cmdline/args.h"

/* A small program, or one of ringcrawl's commands. */
struct usage {
    struct syntax syntax;
    const char *operands, *summary, *about, *examples; /* `about` may be NULL */
};

/* Prints and exits if that is the command line, and otherwise returns. */
void describe_if_asked(int argc, char **argv, const struct usage *usages, size_t count);

/* The word of a command, as "ls" in "ringcrawl ls". NULL for a program that has no commands. */
const char *describe_command_word(const struct usage *usage);

/* The forms. */
void describe_man(const struct usage *usages, size_t count);
void describe_config(const struct usage *usages, size_t count);
void describe_bash(const struct usage *usages, size_t count);
void describe_zsh(const struct usage *usages, size_t count);
