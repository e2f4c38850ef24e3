/* ringcrawl - find the command, read its command line, and run it. */
#include <errno.h>
#include <signal.h>

#include "cli/command.h"
#include "conf/cmdline/describe.h"
#include "conf/cmdline/help.h"
#include "conf/cmdline/program.h"
#include "conf/nearest.h"
#include "store/damage.h"

const struct command *const commands[] = {
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
#undef COMMAND
    NULL};

static void print_overview(FILE *out)
{
    fputs("Examples:\n"
          "  ringcrawl crawl https://example.com/docs/\n"
          "  ringcrawl ls\n"
          "  ringcrawl export --format warc --out site.warc.gz\n\n"
          "Usage: ringcrawl COMMAND [OPTION...]\n"
          "A web crawler that can be killed at any moment without losing a page.\n\n"
          "Commands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\nEach takes --dir DIR (./crawl by default), and --help.\n", out);
}

static void print_help(const struct command *command, const struct syntax *syntax)
{
    printf("Examples:\n%s\nUsage: %s [OPTION...]%s%s\n%c%s.\n", command->examples, syntax->command,
           *command->operands ? " " : "", command->operands, command->summary[0] & ~0x20,
           command->summary + 1);
    if (command->about)
        printf("\n%s", command->about);
    help_print_options(stdout, syntax);
}

static const struct command *find_command(const char *name)
{
    struct nearest nearest = {.typed = str_of(name)};
    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0)
            return *command;
        nearest_offer(&nearest, (*command)->name);
    }
    if (strpbrk(name, ".:/"))
        log_usage("%s is not a command; did you mean `ringcrawl crawl %s`?", name, name);
    if (nearest.word)
        log_usage("%s is not a command; did you mean %s?", name, nearest.word);
    log_usage("%s is not a command; see `ringcrawl --help`", name);
}

/* They last as long as the process. */
static char **copy_words(int argc, char **argv)
{
    static char **volatile copy; /* where a leak checker finds them */
    copy = mem_zalloc((argc + 1) * sizeof *copy);
    for (int i = 0; i < argc; i++)
        copy[i] = str_dup(str_of(argv[i]));
    return copy;
}

static bool has_secret(const struct args *args)
{
    bool found = false;
    for (size_t i = 0; i < args->settings.count; i++) {
        const struct setting *setting = &args->settings.items[i];
        found |= (setting->option->flags & OPTION_SECRET) || strchr(setting->value, '@');
    }
    for (size_t i = 0; i < args->operand_count; i++)
        found |= strchr(args->operands[i], '@') != NULL;
    return found;
}

static enum exit_code run(const struct command *command, int argc, char **argv, bool help)
{
    char title[64];
    snprintf(title, sizeof title, "ringcrawl %s", command ? command->name : "COMMAND");
    struct syntax syntax = {title, command ? command->flags : NULL, !command || command->crawl_options};
    static struct args args;
    struct error error;
    if (!args_parse(&args, &syntax, argc, copy_words(argc, argv), &error))
        log_usage("%s", error.text);
    /* Anyone on the machine can read a command line. */
    for (int i = has_secret(&args) ? 1 : argc; i < argc; i++)
        memset(argv[i], 0, strlen(argv[i]));
    if (args.version)
        program_print_version("ringcrawl");
    help |= args.help;
    if (!command) {
        print_overview(help ? stdout : stderr);
        return help ? EXIT_DONE : EXIT_USAGE;
    }
    if (help) {
        print_help(command, &syntax);
        return EXIT_DONE;
    }
    if (args.operand_count < command->least_operands)
        log_usage("%s needs %s; see `%s --help`", command->name, command->operands, title);
    if (args.operand_count > command->most_operands)
        log_usage("unexpected argument %s; see `%s --help`", args.operands[command->most_operands], title);
    return command->run(&args);
}

static void describe_commands(int argc, char **argv)
{
    struct usage usages[COUNT_OF(commands) - 1];
    char titles[COUNT_OF(usages)][64];
    for (size_t i = 0; i < COUNT_OF(usages); i++) {
        const struct command *command = commands[i];
        snprintf(titles[i], sizeof titles[i], "ringcrawl %s", command->name);
        usages[i] = (struct usage){{titles[i], command->flags, command->crawl_options},
                                   command->operands,
                                   command->summary,
                                   command->about,
                                   command->examples};
    }
    describe_if_asked(argc, argv, usages, COUNT_OF(usages));
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a failed write says more */
    describe_commands(argc, argv);
    const char *name = args_take_command(&argc, argv);
    bool help = name && strcmp(name, "help") == 0;
    if (help)
        name = args_take_command(&argc, argv);
    enum exit_code code = run(name ? find_command(name) : NULL, argc, argv, help);
    if (fflush(stdout) != 0 && errno != EPIPE)
        log_fatal("cannot write to standard output: %s", strerror(errno));
    return code == EXIT_DONE && damage_count() ? EXIT_FAULTS : code;
}
