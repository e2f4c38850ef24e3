#include "conf/cmdline/help.h"

enum { WIDTH = 79, TEXT_COLUMN = 26 };

/* Indented, with `text` wrapped in a column beside `term`. */
static void print_entry(FILE *out, const char *term, const char *text)
{
    int column = fprintf(out, "  %s", term);
    bool line_is_full = column > TEXT_COLUMN - 2, first = true;
    for (struct str rest = str_of(text); rest.len; first = line_is_full = false) {
        struct str word = str_cut(&rest, ' ');
        if (line_is_full || (!first && column + 1 + (int)word.len > WIDTH)) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", MAX(TEXT_COLUMN - column, 1), "", STR_ARG(word));
    }
    fputc('\n', out);
}

static void print_flag(FILE *out, const char *name, const char *placeholder, const char *text)
{
    struct buf term = {0};
    buf_printf(&term, "--%s", name);
    if (placeholder && *placeholder)
        buf_printf(&term, " %s", placeholder);
    print_entry(out, buf_cstr(&term), text);
    buf_free(&term);
}

static void print_flags(FILE *out, const struct flag *flag)
{
    for (; flag && flag->name; flag++) {
        struct buf text = {0};
        buf_add(&text, str_of(flag->help));
        const char *joint = ": ";
        for (struct str choices = str_of(flag->choices); choices.len; joint = ", ") {
            struct str choice = str_cut(&choices, '|');
            buf_printf(&text, "%s%.*s", joint, STR_ARG(choice));
        }
        print_flag(out, flag->name, flag->placeholder, buf_cstr(&text));
        buf_free(&text);
    }
}

static void print_option(FILE *out, const struct option_row *option)
{
    struct buf text = {0};
    buf_add(&text, str_of(option->help));
    if (option->flags & OPTION_REPEATABLE)
        buf_add(&text, STR(" (repeatable)"));
    else if (*option->initial && option->type != VALUE_SWITCH)
        buf_printf(&text, " (default: %s)", option->initial);
    print_flag(out, option->name, option->placeholder, buf_cstr(&text));
    buf_free(&text);
}

void help_print_options(FILE *out, const struct syntax *syntax)
{
    fputs("\nOptions:\n", out);
    print_flags(out, syntax->flags);
    print_flags(out, syntax->crawl_options ? args_config_flags : NULL);
    print_flags(out, args_common_flags);
    if (!syntax->crawl_options)
        return;
    for (enum option_group group = 0; group < GROUP_COUNT; group++) {
        fprintf(out, "\n%s:\n", option_group_titles[group]);
        for (size_t id = 0; id < OPTION_COUNT; id++)
            if (option_table[id].group == group)
                print_option(out, &option_table[id]);
    }
    fputs("\nA SIZE takes k, M or G. A TIME is seconds, or takes ms, s, m, h or d. A limit\n"
          "takes none. --no-NAME turns an on/off option off, and an empty value clears a\n"
          "repeatable one.\n",
          out);
}
