#include "conf/cmdline/program.h"

#include <stdlib.h>

#include "base/log.h"
#include "conf/cmdline/describe.h"
#include "conf/cmdline/help.h"

void program_print_version(const char *name)
{
    printf("%s %s\n", name, RINGCRAWL_VERSION);
    exit(EXIT_DONE);
}

void program_start(const struct program *program, int argc, char **argv, struct args *args)
{
    struct syntax syntax = {program->name, program->flags, false};
    struct error error;
    describe_if_asked(argc, argv,
                      &(struct usage){syntax, "", program->summary, program->about, program->examples}, 1);
    if (!args_parse(args, &syntax, argc, argv, &error))
        log_usage("%s", error.text);
    if (args->version)
        program_print_version(program->name);
    if (args->help) {
        printf("Examples:\n%s\nUsage: %s [OPTION...]\n%s", program->examples, program->name, program->about);
        help_print_options(stdout, &syntax);
        exit(EXIT_DONE);
    }
    if (args->operand_count)
        log_usage("unexpected argument %s; see `%s --help`", args->operands[0], program->name);
}
