/* args - the command line of every program and command.
 *
 * It takes --name VALUE, --name=VALUE, --no-NAME for an on/off option, any unambiguous prefix of a name, and
 * operands among them or after --. Everything has --dir, --help and --version. A command that takes crawl
 * options also has --config FILE, which its flags outrank wherever they stand, and wget's common flags.
 * A prefix that a release accepted stays unambiguous: see released.h. */
#pragma once

#include "conf/settings.h"

/* One of a command's own flags. A table of them ends with a row of zeros. */
struct flag {
    const char *name;        /* without the dashes */
    const char *placeholder; /* for its value, or NULL if it takes none */
    const char *help;
    const char *choices; /* "warc|wacz|jsonl", or NULL for any value */
};

struct syntax {
    const char *command;      /* as typed, for messages: "ringcrawl ls", "spiderd" */
    const struct flag *flags; /* or NULL */
    bool crawl_options;
};

/* The texts point into argv. */
struct args {
    const char *dir; /* "crawl" unless it is given */
    bool help, version;
    struct settings settings;
    const char **operands;
    size_t operand_count;
    struct buf notes; /* lines for the user, about flags of wget that mean something else here */

    /* Private. */
    struct given_flag *given;
    size_t given_count;
};

/* --dir, --help and --version; and --config. For help, man pages and completion. */
extern const struct flag args_common_flags[], args_config_flags[];

/* Reads argv[1] onwards. On failure, pass the error to log_usage(). Either way, args_free() releases `args`.
 * With --help or --version it succeeds whatever else is wrong, and the caller prints them. */
bool args_parse(struct args *args, const struct syntax *syntax, int argc, char *const *argv,
                struct error *error);

/* Removes the command's word from argv and returns it, so that `ringcrawl --dir D ls` works as well as
 * `ringcrawl ls --dir D`. NULL if there is none. */
const char *args_take_command(int *argc, char **argv);

/* The last value of one of the command's own flags, "" if it takes none, or NULL if it was not given. */
const char *args_value(const struct args *args, const char *name);

/* Each value of a flag that may be repeated, in order, then NULL. Start `*position` at 0. */
const char *args_next(const struct args *args, const char *name, size_t *position);

static inline bool args_has(const struct args *args, const char *name)
{
    return args_value(args, name) != NULL;
}

void args_free(struct args *args);
