/* command - one of ringcrawl's commands. Help, man pages and completion all come from these. */
#pragma once

#include "base/log.h"
#include "conf/cmdline/args.h"

enum { ANY_NUMBER = 1 << 30 };

struct command {
    const char *name;
    const char *operands; /* as in a usage line: "[URL...]" */
    size_t least_operands, most_operands;
    const char *summary;      /* part of one line */
    const char *about;        /* more, in lines of up to 80 columns that each have their newline; or NULL */
    const char *examples;     /* likewise, each indented by two spaces */
    const struct flag *flags; /* or NULL */
    bool crawl_options;

    /* The operands are as many as the row says. Trouble may end it through log_fatal() or log_usage(). */
    enum exit_code (*run)(struct args *args);
};

#define COMMAND(name) extern const struct command command_##name;
#include "cli/commands.def"
#undef COMMAND

/* All of them, then NULL. */
extern const struct command *const commands[];
