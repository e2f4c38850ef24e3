#include "conf/cmdline/args.h"
#include "conf/cmdline/help.h"
#include "conf/nearest.h"

#include <stdlib.h>

#include "tests/support/scratch.h"
#include "tests/support/test.h"

static const struct flag export_flags[] = {
    {"format", "F", "what to write", "warc|jsonl"},
    {"json", NULL, "as JSON", NULL},
    {"follow", NULL, "newer than the first release", NULL},
    {0},
};
static const struct syntax crawl = {"ringcrawl crawl", NULL, true};
static const struct syntax export = {"ringcrawl export", export_flags, false};

enum { MAX_WORDS = 32 };

static int split(const char *line, char *argv[MAX_WORDS])
{
    int argc = 0;
    for (struct str rest = str_of(scratch_printf("program %s", line)); rest.len;)
        argv[argc++] = (char *)scratch_copy(str_cut(&rest, ' ')).ptr;
    return argc;
}

/* All that the line means, or else its error. */
static struct str meaning(const struct syntax *syntax, const char *line)
{
    char *argv[MAX_WORDS];
    struct args args;
    struct error error;
    struct buf out = {0};
    if (args_parse(&args, syntax, split(line, argv), argv, &error)) {
        buf_printf(&out, "%s%s%s: ", args.dir, args.help ? " help" : "", args.version ? " version" : "");
        settings_describe(&args.settings, &out);
        for (const struct flag *flag = syntax->flags; flag && flag->name; flag++)
            if (args_has(&args, flag->name))
                buf_printf(&out, "%s(%s)", flag->name, args_value(&args, flag->name));
        for (size_t i = 0; i < args.operand_count; i++)
            buf_printf(&out, "<%s>", args.operands[i]);
    } else {
        buf_add(&out, str_of(error.text));
    }
    args_free(&args);
    return scratch_take(&out);
}

static const struct {
    const struct syntax *syntax;
    const char *line, *meaning;
} lines[] = {
    {&crawl, "a --delay 1 b --dir=d --delay=2 - -- --c", "d: delay=2<a><b><-><--c>"},
    {&crawl, "--keep-running a --insecure --no-insec", "crawl: keep-running=on insecure=off<a>"},
    {&crawl, "--max-dep 1 --user=u --exclude a --exclude -b",
     "crawl: max-depth=1 user=(hidden) exclude=a exclude=-b"},
    {&crawl, "--max-d 1", "--max-d is ambiguous: it begins --max-depth, --max-duration"},
    {&crawl, "--max-detph=2", "unknown option --max-detph; did you mean --max-depth?"},
    {&crawl, "--depth=2", "unknown option --depth; did you mean --max-depth?"},
    {&crawl, "--pasword=s3cret", "unknown option --pasword; did you mean --password?"},
    {&crawl, "-scope=any", "unknown option -scope; did you mean --scope?"},
    {&crawl, "--zzzzzz --yyyyyy", "unknown option --zzzzzz; see `ringcrawl crawl --help`"},
    {&crawl, "--delay", "--delay needs a value"},
    {&crawl, "--dir=", "--dir needs a value: --dir DIR"},
    {&crawl, "--slots=1", "--slots: \"1\" is out of range; give at least 2"},
    {&crawl, "--insecure=no", "--insecure takes no value; write --insecure or --no-insecure"},
    {&crawl, "--nonsense -h", "crawl help: "},
    {&crawl, "--version", "crawl version: "},

    {&crawl, "-rl2 -np -w 1 -UBot -P d -i - a",
     "d: max-depth=2 scope=folder delay=1 user-agent=Bot seeds=-<a>"},
    {&crawl, "-l 0 -Q0 -t 1 -T 5", "crawl: max-depth=none max-bytes=none retries=0 timeout=5"},
    {&crawl, "--level=inf --quota 5m --tries=inf -T0",
     "crawl: max-depth=none max-bytes=5m retries=100 timeout=0"},
    {&crawl, "-mpe robots=off --no-check-certificate", "crawl: robots=ignore insecure=on"},
    {&crawl, "--accept-regex a --reject-regex=b --load-cookies -", "crawl: include=a exclude=b cookies=-"},
    {&crawl, "-t many", "-t stands for --retries: give a count, or use --retries N"},
    {&crawl, "-N", "-N is not an option here: `ringcrawl recrawl` fetches only what has changed"},

    {&export, "--j a --form warc", "crawl: format(warc)json()<a>"},
    {&export, "--fo warc --fol", "crawl: format(warc)follow()"},
    {&crawl, "--pr=none --excl=x", "crawl: proxy=(hidden) exclude=x"},
    {&export, "--format zip", "--format: \"zip\" is not one of warc|jsonl"},
    {&export, "--json=1", "--json takes no value"},
    {&export, "-f warc", "unknown option -f; did you mean --format?"},
    {&export, "--delay 1", "--delay is an option of `ringcrawl crawl`, not of `ringcrawl export`"},
};

TEST_ROWS(reads_a_command_line, COUNT_OF(lines))
{
    ASSERT_STR(meaning(lines[_i].syntax, lines[_i].line), lines[_i].meaning);
}

static const char *const wget_lines[][2] = {
    {"-r", "--max-depth 5 --scope host gives"},
    {"-r -np", "; --max-depth 5 gives"},
    {"--recursive -l2", "; --scope host gives"},
    {"-rp -l2 --scope=host", NULL},
    {"-p", "--max-depth 0 gives"},
    {"-p --max-depth=1", NULL},
    {"-rmp", "-m: wget takes the whole host"},
    {"-m -np", NULL},
    {"-np --span-hosts", "wget applies both"},
    {"--span-hosts", NULL},
    {"--waitretry=10", "--retry-delay 1"},
    {"--retry-delay=10 -c", NULL},
};

TEST_ROWS(says_in_one_line_how_a_flag_of_wget_differs, COUNT_OF(wget_lines))
{
    char *argv[MAX_WORDS];
    struct args args;
    struct error error;
    ck_assert(args_parse(&args, &crawl, split(wget_lines[_i][0], argv), argv, &error));
    struct str notes = buf_str(&args.notes);
    if (wget_lines[_i][1]) {
        ASSERT_CONTAINS(notes, wget_lines[_i][1]);
        ck_assert_uint_eq(str_find_char(notes, '\n'), notes.len - 1);
    } else {
        ASSERT_STR(notes, "");
    }
    args_free(&args);
}

TEST(flags_outrank_the_config_file_wherever_they_stand)
{
    const char *path = scratch_write("conf", STR("delay = 5\nretries = 5\ntimeout = 5\nexclude = a\n"));
    ASSERT_STR(meaning(&crawl, scratch_printf("--delay=1 --exclude= --config %s --retries=1", path)),
               "crawl: delay=1 retries=1 timeout=5 exclude=");
}

TEST(keeps_every_value_of_a_repeated_flag)
{
    char *argv[MAX_WORDS];
    struct args args;
    struct error error;
    ck_assert(args_parse(&args, &export, split("--format warc --json --format=jsonl", argv), argv, &error));
    size_t position = 0;
    ck_assert_pstr_eq(args_next(&args, "format", &position), "warc");
    ck_assert_pstr_eq(args_next(&args, "format", &position), "jsonl");
    ck_assert_ptr_null(args_next(&args, "format", &position));
    ck_assert_pstr_eq(args_value(&args, "format"), "jsonl");
    args_free(&args);
}

TEST(finds_the_command_after_the_directory)
{
    char *argv[MAX_WORDS];
    int argc = split("--dir crawl ls --json", argv);
    ck_assert_pstr_eq(args_take_command(&argc, argv), "ls");
    ck_assert_int_eq(argc, 4);
    ck_assert_str_eq(argv[3], "--json");
    ck_assert_ptr_null(args_take_command(&argc, argv));
}

TEST(suggests_only_a_word_that_is_near)
{
    static const char *const commands[] = {"crawl", "recrawl", "ls", "status", "stop", "set"};
    static const char *const cases[][2] = {
        {"carwl", "crawl"}, {"STAUTS", "status"}, {"sl", "ls"},
        {"stat", "status"}, {"download", NULL},   {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct nearest nearest = {.typed = str_of(cases[i][0])};
        for (size_t j = 0; j < COUNT_OF(commands); j++)
            nearest_offer(&nearest, commands[j]);
        ck_assert_pstr_eq(nearest.word, cases[i][1]);
    }
}

TEST(help_has_every_option_within_80_columns)
{
    char *text;
    size_t len;
    FILE *out = open_memstream(&text, &len);
    help_print_options(out, &crawl);
    help_print_options(out, &export);
    fclose(out);
    for (size_t id = 0; id < OPTION_COUNT; id++)
        ck_assert_ptr_nonnull(strstr(text, scratch_printf("\n  --%s ", option_table[id].name)));
    ck_assert_ptr_nonnull(strstr(text, "what to write: warc, jsonl\n"));
    for (struct str rest = {text, len}; rest.len;)
        ck_assert_uint_le(str_cut(&rest, '\n').len, 80);
    free(text);
}
