/* describe_man - commands, flags and options as roff. */
#include <stdio.h>

#include "conf/cmdline/describe.h"

/* Within a line. What a reader may copy into a shell must stay ASCII. */
static void print_text(struct str text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
        ['^'] = "\\(ha", ['~'] = "\\(ti", ['|'] = "|\\:",   [','] = ",\\:"};
    bool in_code = false;
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c == '`') {
            in_code = !in_code;
            fputs(in_code ? "\\fB" : "\\fR", stdout);
        } else if (c < COUNT_OF(escapes) && escapes[c]) {
            fputs(escapes[c], stdout);
        } else {
            fputs(c == '.' && (i == 0 || text.ptr[i - 1] == '\n') ? "\\&." : (char[]){(char)c, 0}, stdout);
        }
    }
}

static void print_between(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    print_text(str_of(text));
    fputs(after, stdout);
}

static void print_sentence(const char *text)
{
    printf("%c", ascii_is_alpha(*text) ? *text & ~0x20 : *text);
    print_between("", text + 1, ".\n");
}

/* Lines that are indented keep their layout, and the others are filled. */
static void print_paragraphs(const char *lines)
{
    for (const char *start = lines, *end; start && *start; start = end) {
        bool is_indented = *start == ' ';
        for (end = start; *end && *end != '\n' && (*end == ' ') == is_indented; end += *end == '\n')
            end = strchrnul(end, '\n');
        fputs(is_indented ? ".PP\n.EX\n" : ".PP\n", stdout);
        print_text(str_between(start, end));
        fputs(is_indented ? ".EE\n" : "", stdout);
        end += strspn(end, "\n");
    }
}

static void print_term(const char *prefix, const char *name, const char *joint, const char *placeholder)
{
    printf(".TP\n\\fB%s", prefix);
    print_between("", name, "\\fR");
    if (placeholder && *placeholder)
        print_between(joint, placeholder, "\\fR");
    putchar('\n');
}

static void print_flags(const struct flag *flag)
{
    for (; flag && flag->name; flag++) {
        print_term("\\-\\-", flag->name, " \\fI", flag->placeholder);
        print_between("", flag->help, flag->choices ? ": " : "");
        print_between("", flag->choices, "\n");
    }
}

static void print_option(const struct option_row *option, bool in_file)
{
    const char *placeholder = in_file && option->type == VALUE_SWITCH ? "on|off" : option->placeholder;
    print_term(in_file ? "" : "\\-\\-", option->name, in_file ? " = \\fI" : " \\fI", placeholder);
    print_between("", option->help, "");
    if (*option->initial)
        print_between(" (default: ", option->initial, ")");
    printf("%s%s%s\n", option->flags & OPTION_REPEATABLE ? " (repeatable)" : "",
           in_file && (option->flags & OPTION_BY_HOST) ? " (by host)" : "",
           option->flags & OPTION_LIVE ? "" : " (not live)");
}

static void print_options(bool in_file)
{
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        print_between(".SS ", option_group_titles[group], "\n");
        for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT; option++)
            if (option->group == group)
                print_option(option, in_file);
    }
}

static void print_program(const struct usage *usage)
{
    print_between(".SH NAME\n", usage->syntax.command, " \\- ");
    print_between("", usage->summary, "\n");
    print_between(".SH SYNOPSIS\n.B ", usage->syntax.command, "\n.RI [ OPTION ...]\n");
    print_between(".SH DESCRIPTION\n", usage->about, ".SH OPTIONS\n");
    print_flags(usage->syntax.flags);
    print_flags(args_common_flags);
    print_between(".SH EXAMPLES\n.EX\n", usage->examples, ".EE\n");
}

static void print_command(const struct usage *usage)
{
    print_between(".SS ", usage->syntax.command, usage->syntax.crawl_options ? " [CRAWL\\-OPTION...]" : "");
    print_between(*usage->operands ? " " : "", usage->operands, "\n");
    print_sentence(usage->summary);
    print_paragraphs(usage->about);
    print_flags(usage->syntax.flags);
    print_paragraphs(usage->examples);
}

void describe_man(const struct usage *usages, size_t count)
{
    if (!describe_command_word(usages)) {
        print_program(usages);
        return;
    }
    puts(".SH COMMANDS");
    for (size_t i = 0; i < count; i++)
        print_command(&usages[i]);
    puts(".SH OPTIONS OF EVERY COMMAND");
    print_flags(args_common_flags);
    puts(".SH CRAWL OPTIONS");
    print_flags(args_config_flags);
    print_options(false);
}

void describe_config(const struct usage *usages, size_t count)
{
    (void)usages, (void)count;
    print_options(true);
}
