#include "conf/cmdline/describe.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"

static const struct {
    const char *name;
    void (*print)(const struct usage *usages, size_t count);
} forms[] = {
    {"man", describe_man}, {"config", describe_config}, {"bash", describe_bash}, {"zsh", describe_zsh}};

void describe_if_asked(int argc, char **argv, const struct usage *usages, size_t count)
{
    if (argc != 3 || strcmp(argv[1], "--describe") != 0)
        return;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (strcmp(argv[2], forms[i].name) == 0) {
            forms[i].print(usages, count);
            if (fflush(stdout) != 0)
                log_fatal("cannot write to standard output: %m");
            exit(EXIT_DONE);
        }
    }
    log_usage("--describe takes man, config, bash or zsh");
}

const char *describe_command_word(const struct usage *usage)
{
    const char *space = strchr(usage->syntax.command, ' ');
    return space ? space + 1 : NULL;
}
