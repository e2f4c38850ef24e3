#include "conf/cmdline/args.h"

#include <stdlib.h>

#include "base/log.h"
#include "conf/cmdline/released.h"
#include "conf/cmdline/wget.h"
#include "conf/cmdline/wget_notes.h"
#include "conf/input/config_file.h"
#include "conf/nearest.h"

enum { FLAG_DIR, FLAG_HELP, FLAG_VERSION };

const struct flag args_common_flags[] = {
    [FLAG_DIR] = {"dir", "DIR", "the crawl's directory (default: ./crawl)", NULL},
    [FLAG_HELP] = {"help", NULL, "show this help", NULL},
    [FLAG_VERSION] = {"version", NULL, "show the version", NULL},
    {0},
};

const struct flag args_config_flags[] = {
    {"config", "FILE", "read options from a file; flags outrank it", NULL},
    {0},
};

struct given_flag {
    const char *name, *value;
};

/* A name that the command takes after two dashes. It is a flag or an option. */
struct name {
    const char *text;
    const struct flag *flag;
    const struct option_row *option;
    const char *fixed; /* the value that an on/off option gets from this name */
};

struct parser {
    struct args *args;
    const struct syntax *syntax;
    char *const *next, *const *end;
    struct settings flagged; /* kept apart until the config files have been read */
    struct buf wget_names;   /* of the wget flags so far */
    struct name *names;
    size_t name_count, name_capacity;
    struct arena arena;
};

static void list_name(struct parser *parser, struct name name)
{
    parser->names = mem_grow(parser->names, parser->name_count, &parser->name_capacity, sizeof name);
    parser->names[parser->name_count++] = name;
}

static void list_flags(struct parser *parser, const struct flag *flag)
{
    for (; flag && flag->name; flag++)
        list_name(parser, (struct name){flag->name, .flag = flag});
}

static void list_names(struct parser *parser)
{
    list_flags(parser, parser->syntax->flags);
    list_flags(parser, args_common_flags);
    if (!parser->syntax->crawl_options)
        return;
    list_flags(parser, args_config_flags);
    for (const struct option_row *option = option_table; option < option_table + OPTION_COUNT; option++) {
        bool is_switch = option->type == VALUE_SWITCH;
        list_name(parser, (struct name){option->name, NULL, option, is_switch ? "on" : NULL});
        if (is_switch) {
            char *negated = arena_alloc(&parser->arena, sizeof "no-" + strlen(option->name));
            stpcpy(stpcpy(negated, "no-"), option->name);
            list_name(parser, (struct name){negated, NULL, option, "off"});
        }
    }
}

static const struct name *find_exact(const struct parser *parser, struct str typed)
{
    for (size_t i = 0; i < parser->name_count; i++)
        if (str_equal(typed, str_of(parser->names[i].text)))
            return &parser->names[i];
    return NULL;
}

static bool refuse_unknown(const struct parser *parser, const char *dashes, struct str typed,
                           struct error *error)
{
    struct nearest nearest = {.typed = typed};
    for (size_t i = 0; i < parser->name_count; i++) {
        nearest_offer(&nearest, parser->names[i].text);
        if (!nearest.word && typed.len == 1 && parser->names[i].flag && *parser->names[i].text == *typed.ptr)
            nearest.word = parser->names[i].text;
    }
    for (const struct wget_flag *wget = wget_flags; wget->letters || wget->name; wget++)
        if (parser->syntax->crawl_options && wget->name && wget->ours)
            nearest_offer(&nearest, wget->name);
    typed = str_head(typed, NEAREST_MAX_LENGTH);
    if (nearest.word)
        return error_set(error, "unknown option %s%.*s; did you mean --%s?", dashes, STR_ARG(typed),
                         nearest.word);
    return error_set(error, "unknown option %s%.*s; see `%s --help`", dashes, STR_ARG(typed),
                     parser->syntax->command);
}

static const struct name *find_by_prefix(const struct parser *parser, struct str typed, struct error *error)
{
    const struct name *found = find_exact(parser, released_expand(parser->syntax->command, typed));
    if (found)
        return found;
    size_t count = 0;
    struct buf all = {0};
    for (size_t i = 0; i < parser->name_count && typed.len; i++)
        if (str_starts(str_of(parser->names[i].text), typed)) {
            found = &parser->names[i];
            buf_printf(&all, "%s--%s", count++ ? ", " : "", found->text);
        }
    if (count > 1)
        error_set(error, "--%.*s is ambiguous: it begins %s", STR_ARG(typed), buf_cstr(&all));
    else if (!count && !parser->syntax->crawl_options &&
             (options_find(typed) || str_equal(typed, STR("config"))))
        error_set(error, "--%.*s is an option of `ringcrawl crawl`, not of `%s`", STR_ARG(typed),
                  parser->syntax->command);
    else if (!count)
        refuse_unknown(parser, "--", typed, error);
    buf_free(&all);
    return count == 1 ? found : NULL;
}

static void keep_value(struct args *args, const struct flag *flag, const char *value)
{
    args->given = mem_resize(args->given, args->given_count + 1, sizeof *args->given);
    args->given[args->given_count++] = (struct given_flag){flag->name, value};
}

static bool apply_flag(struct parser *parser, const struct flag *flag, const char *value, struct error *error)
{
    struct args *args = parser->args;
    struct str spelled;
    if (flag->placeholder && !*value)
        return error_set(error, "--%s needs a value: --%s %s", flag->name, flag->name, flag->placeholder);
    if (flag->choices &&
        (value_choose(flag->choices, str_of(value), &spelled) < 0 || !str_equal(spelled, str_of(value))))
        return error_set(error, "--%s: \"%.100s\" is not one of %s", flag->name, value, flag->choices);

    if (flag == args_config_flags)
        return config_file_read(value, &args->settings, error);
    if (flag == &args_common_flags[FLAG_DIR])
        args->dir = value;
    else if (flag == &args_common_flags[FLAG_HELP])
        args->help = true;
    else if (flag == &args_common_flags[FLAG_VERSION])
        args->version = true;
    else
        keep_value(args, flag, value);
    return true;
}

static bool apply(struct parser *parser, const struct name *name, const char *value, struct error *error)
{
    if (name->flag)
        return apply_flag(parser, name->flag, value ? value : "", error);
    struct error cause;
    return settings_set(&parser->flagged, options_id(name->option), value ? value : name->fixed, &cause) ||
           error_set(error, "--%s", cause.text);
}

/* Leaves in `*value` what was attached to the flag, or else the next argument, or NULL if it takes none. */
static bool take_value(struct parser *parser, const char *dashes, const char *name, bool takes_value,
                       const char **value, struct error *error)
{
    if (!takes_value)
        return !*value || error_set(error, "%s%s takes no value", dashes, name);
    if (!*value && parser->next == parser->end)
        return error_set(error, "%s%s needs a value", dashes, name);
    if (!*value)
        *value = *parser->next++;
    return true;
}

static bool read_wget(struct parser *parser, const struct wget_flag *wget, bool by_letters, const char *value,
                      struct error *error)
{
    const char *dashes = by_letters ? "-" : "--", *typed = by_letters ? wget->letters : wget->name;
    const struct name *namesake = wget->name ? find_exact(parser, str_of(wget->name)) : NULL;
    if (namesake && namesake->flag && !namesake->flag->placeholder)
        return apply(parser, namesake, NULL, error);
    if (!wget->ours && wget->advice)
        return error_set(error, "%s%s is not an option here: %s", dashes, typed, wget->advice);
    if (!take_value(parser, dashes, typed, wget->takes_value, &value, error))
        return false;
    if (wget->name)
        buf_printf(&parser->wget_names, "%s ", wget->name);
    if (!wget->ours)
        return true;

    const struct name *ours = find_exact(parser, str_of(wget->ours));
    struct buf converted = {0};
    struct error cause;
    bool good;
    if (!wget->convert)
        good = apply(parser, ours, value ? value : wget->fixed, &cause);
    else if (wget->convert(str_of(value), &converted))
        good = apply(parser, ours, buf_cstr(&converted), &cause);
    else
        good = error_set(&cause, "--%s: %s", wget->ours, wget->advice);
    buf_free(&converted);
    return good || error_set(error, "%s%s stands for %s", dashes, typed, cause.text);
}

static bool read_long(struct parser *parser, const char *word, struct error *error)
{
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    struct str typed = equals ? str_between(word, equals) : str_of(word);
    const struct name *name = find_exact(parser, typed);
    const struct wget_flag *wget = parser->syntax->crawl_options ? wget_find_name(typed) : NULL;
    if (!name && wget)
        return read_wget(parser, wget, false, value, error);
    if (!name)
        name = find_by_prefix(parser, typed, error);
    if (!name)
        return false;
    if (name->fixed && value)
        return error_set(error, "--%s takes no value; write --%s or --no-%s", name->text, name->option->name,
                         name->option->name);
    bool takes_value = name->flag ? name->flag->placeholder != NULL : !name->fixed;
    return take_value(parser, "--", name->text, takes_value, &value, error) &&
           apply(parser, name, value, error);
}

static bool read_letters(struct parser *parser, const char *letters, struct error *error)
{
    struct str whole = {letters, strcspn(letters, "=")};
    if (find_exact(parser, whole) && strcmp(letters, "help") != 0)
        return refuse_unknown(parser, "-", whole, error);
    while (*letters) {
        if (*letters == 'h' || *letters == 'V') {
            *(*letters == 'h' ? &parser->args->help : &parser->args->version) = true;
            return true;
        }
        const struct wget_flag *wget =
            parser->syntax->crawl_options ? wget_find_letters(str_of(letters)) : NULL;
        if (!wget)
            return refuse_unknown(parser, "-", (struct str){letters, 1}, error);
        letters += strlen(wget->letters);
        if (wget->takes_value)
            return read_wget(parser, wget, true, *letters ? letters : NULL, error);
        if (!read_wget(parser, wget, true, NULL, error))
            return false;
    }
    return true;
}

static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1];
}

/* Goes on after an error, in case --help follows. Only the first is told. */
static bool read_words(struct parser *parser, struct error *error)
{
    struct args *args = parser->args;
    bool good = true, flags_ended = false;
    while (parser->next < parser->end) {
        const char *word = *parser->next++;
        struct error later;
        if (flags_ended || !is_flag(word))
            args->operands[args->operand_count++] = word;
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else if (word[1] == '-')
            good &= read_long(parser, word + 2, good ? error : &later);
        else
            good &= read_letters(parser, word + 1, good ? error : &later);
    }
    return good;
}

bool args_parse(struct args *args, const struct syntax *syntax, int argc, char *const *argv,
                struct error *error)
{
    *args = (struct args){.dir = "crawl"};
    args->operands = mem_zalloc((argc + 1) * sizeof *args->operands);
    struct parser parser = {args, syntax, .next = argv + (argc > 0), .end = argv + argc};
    list_names(&parser);
    bool good = read_words(&parser, error);
    settings_merge(&args->settings, &parser.flagged);
    wget_notes_add(&args->notes, buf_str(&parser.wget_names), &args->settings);
    buf_free(&parser.wget_names);
    settings_free(&parser.flagged);
    free(parser.names);
    arena_free(&parser.arena);
    return good || args->help || args->version;
}

const char *args_take_command(int *argc, char **argv)
{
    for (int i = 1; i < *argc; i++) {
        const char *word = argv[i];
        if (!is_flag(word)) {
            memmove(&argv[i], &argv[i + 1], (*argc - i - 1) * sizeof *argv);
            argv[--*argc] = NULL;
            return word;
        }
        if (strlen(word) > 2 && str_starts(STR("--dir"), str_of(word)))
            i++;
    }
    return NULL;
}

const char *args_next(const struct args *args, const char *name, size_t *position)
{
    while (*position < args->given_count) {
        const struct given_flag *given = &args->given[(*position)++];
        if (strcmp(given->name, name) == 0)
            return given->value;
    }
    return NULL;
}

const char *args_value(const struct args *args, const char *name)
{
    const char *last = NULL, *value;
    for (size_t position = 0; (value = args_next(args, name, &position));)
        last = value;
    return last;
}

void args_free(struct args *args)
{
    settings_free(&args->settings);
    free(args->operands);
    free(args->given);
    buf_free(&args->notes);
    *args = (struct args){0};
}
