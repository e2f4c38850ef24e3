/* describe_shell - commands, flags and options as the tables of bash's and zsh's completion. */
#include <stdio.h>

#include "conf/cmdline/describe.h"

typedef void flag_printer(const struct usage *usage, const struct flag *flag);

static void each_of(const struct usage *usage, const struct flag *flag, flag_printer *print)
{
    for (; flag && flag->name; flag++)
        print(usage, flag);
}

static void each_flag(const struct usage *usage, flag_printer *print)
{
    each_of(usage, usage->syntax.flags, print);
    each_of(usage, args_common_flags, print);
    if (!usage->syntax.crawl_options)
        return;
    each_of(usage, args_config_flags, print);
    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT; option++)
        print(usage, &(struct flag){option->name, option->type == VALUE_SWITCH ? NULL : option->placeholder,
                                    option->help, option->type == VALUE_CHOICE ? option->placeholder : NULL});
}

static bool is_file(const char *placeholder)
{
    return strstr(placeholder, "FILE") || strstr(placeholder, "PATH");
}

static bool is_directory(const char *placeholder)
{
    return strcmp(placeholder, "DIR") == 0;
}

static bool takes_settings(const struct usage *usage)
{
    return str_starts(str_of(usage->operands), STR("NAME=VALUE"));
}

static void print_choices(const char *choices)
{
    for (; *choices; choices++)
        putchar(*choices == '|' ? ' ' : *choices);
}

static void print_live_options(const char *suffix)
{
    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT; option++)
        if (option->flags & OPTION_LIVE)
            printf(" %s%s", option->name, suffix);
}

static void print_bash_name(const struct usage *usage, const struct flag *flag)
{
    (void)usage;
    printf(" --%s", flag->name);
}

static void print_bash_value(const struct usage *usage, const struct flag *flag)
{
    if (!flag->placeholder)
        return;
    printf("    ['%s --%s']='", usage->syntax.command, flag->name);
    print_choices(flag->choices                     ? flag->choices
                  : is_file(flag->placeholder)      ? "FILE"
                  : is_directory(flag->placeholder) ? "DIR"
                                                    : "");
    puts("'");
}

void describe_bash(const struct usage *usages, size_t count)
{
    for (const struct usage *usage = usages; usage < usages + count; usage++) {
        printf("    ['%s -']='", usage->syntax.command);
        each_flag(usage, print_bash_name);
        printf("'\n    ['%s']='%s", usage->syntax.command, is_file(usage->operands) ? "FILE" : "");
        if (takes_settings(usage))
            print_live_options("=");
        puts("'");
        each_flag(usage, print_bash_value);
    }
    if (!describe_command_word(usages))
        return;
    printf("    ['ringcrawl']='");
    for (const struct usage *usage = usages; usage < usages + count; usage++)
        printf(" %s", describe_command_word(usage));
    puts("'");
}

/* Between single quotes, in a specification for _arguments. */
static void print_zsh_text(const char *text)
{
    for (; *text; text++)
        printf("%s%c", *text == '\'' ? "'\\'" : strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void print_zsh_flag(const struct usage *usage, const struct flag *flag)
{
    (void)usage;
    printf("        '*--%s%s[", flag->name, flag->placeholder ? "=" : "");
    print_zsh_text(flag->help);
    putchar(']');
    if (flag->choices) {
        printf(":%s:(", flag->name);
        print_choices(flag->choices);
        putchar(')');
    } else if (flag->placeholder) {
        putchar(':');
        print_zsh_text(flag->placeholder);
        printf(":%s", is_file(flag->placeholder)        ? "_files"
                      : is_directory(flag->placeholder) ? "_files -/"
                                                        : " ");
    }
    puts("'");
}

void describe_zsh(const struct usage *usages, size_t count)
{
    for (const struct usage *usage = usages; usage < usages + count; usage++) {
        printf("    '%s') specs=(\n", usage->syntax.command);
        each_flag(usage, print_zsh_flag);
        if (takes_settings(usage)) {
            printf("        '*:setting:compadd -S =");
            print_live_options("");
            puts("'");
        } else if (*usage->operands) {
            printf("        '*:%s:%s'\n", usage->operands, is_file(usage->operands) ? "_files" : "()");
        }
        puts("    ) ;;");
    }
    if (!describe_command_word(usages))
        return;
    puts("    ringcrawl) names=(");
    for (const struct usage *usage = usages; usage < usages + count; usage++) {
        printf("        '%s:", describe_command_word(usage));
        print_zsh_text(usage->summary);
        puts("'");
    }
    puts("    ) ;;");
}
