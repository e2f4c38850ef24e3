/* A user's mistake gets a line that names it, and the right exit code. */
#include "tests/support/crawl.h"

static void assert_one_line(const struct run *run, const char *naming)
{
    ASSERT_STR(run->out, "");
    ASSERT_CONTAINS(run->err, naming);
    ck_assert_msg(str_find_char(run->err, '\n') == run->err.len - 1, "not one line:\n%s", run->err.ptr);
}

static const struct {
    const char *argument, *mistake, *remedy;
} wrong_usage[] = {
    {"--max-detph=2", "max-detph", "max-depth"},
    {"--delay=soon", "soon", "delay"},
    {"--scope=galaxy", "galaxy", "folder"},
    {"--connections=-1", "-1", "connections"},
    {"--include=(", "(", "include"},
    {"ftp://localhost/", "ftp://localhost/", "http"},
};

TEST_ROWS(wrong_usage_is_named_before_any_request, COUNT_OF(wrong_usage))
{
    struct site *site = site_start((struct site_plan){.pages = 1});
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_USAGE, wrong_usage[_i].argument, site_url(site, "/"));
    assert_one_line(crawl->run, wrong_usage[_i].mistake);
    ASSERT_CONTAINS(crawl->run->err, wrong_usage[_i].remedy);
    ck_assert_int_eq(site_hits(site, "*"), 0);
}

TEST(mistyped_command_gets_the_nearest)
{
    assert_one_line(COMMAND(crawl_new(), EXIT_USAGE, "stauts"), "status");
}

TEST(dead_seed_is_named_and_tried_again_by_the_next_run)
{
    struct site *site = site_start((struct site_plan){.pages = 5});
    site_stop(site);
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--retries=0", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, site_expand(site, "127.0.0.1:{port}"));
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/")), "failed connect");
    ck_assert(!crawl_has_segment(crawl));
    site_restart(site);
    crawl_assert_whole(CRAWL_TO_END(crawl, EXIT_DONE), site, 0);
}

TEST(directory_that_cannot_be_made_is_named)
{
    struct test_crawl *crawl = crawl_new();
    crawl->dir = scratch_printf("%s/crawl", scratch_write("file", STR("")));
    CRAWL_TO_END(crawl, EXIT_TROUBLE, site_url(SITE({"/", .body = ""}), "/"));
    assert_one_line(crawl->run, "file/crawl");
}

TEST_ROWS(sticky_directory_is_made_private_only_if_nobody_uses_it, 2)
{
    struct test_crawl *crawl = crawl_new();
    RUN(0, "mkdir", "-m", "1777", crawl->dir);
    if (_i)
        RUN(0, "touch", scratch_printf("%s/somebody's", crawl->dir));
    COMMAND(crawl, _i ? EXIT_TROUBLE : EXIT_DONE, "init");
    ASSERT_STR(RUN(0, "stat", "-c", "%a", crawl->dir)->out, _i ? "1777\n" : "700\n");
}

TEST(unknown_url_is_named)
{
    struct site *site = SITE({"/", .body = ""});
    assert_one_line(COMMAND(CRAWL(site_url(site, "/")), EXIT_TROUBLE, "cat", site_url(site, "/never")),
                    "/never");
}

static const char *const reading_commands[] = {"ls", "status"};

TEST_ROWS(reading_where_there_is_no_crawl_makes_none, COUNT_OF(reading_commands))
{
    struct test_crawl *crawl = crawl_new();
    assert_one_line(COMMAND(crawl, EXIT_TROUBLE, reading_commands[_i]), crawl->dir);
    RUN(1, "test", "-e", crawl->dir);
}

static const char *const programs[] = {"ringcrawl", "spiderd", "writerd", "parserd", "shmdump"};

TEST_ROWS(every_program_explains_itself, COUNT_OF(programs))
{
    const char *program = run_program(programs[_i]);
    ASSERT_CONTAINS(RUN(EXIT_DONE, program, "--help")->out, "--dir");
    ASSERT_CONTAINS(RUN(EXIT_DONE, program, "--version")->out, RINGCRAWL_VERSION);
    ASSERT_CONTAINS(RUN(EXIT_USAGE, program, "--no-such-option")->err, "no-such-option");
}

static const char *const command_names[] = {
#pragma push_macro("COMMAND")
#undef COMMAND
#define COMMAND(name) #name,
#include "cli/commands.def"
#pragma pop_macro("COMMAND")
};

TEST_ROWS(help_opens_with_examples_and_fits_a_terminal, COUNT_OF(command_names))
{
    struct str help = RUN(EXIT_DONE, run_program("ringcrawl"), command_names[_i], "--help")->out;
    ck_assert(str_starts(help, STR("Examples:\n")));
    ASSERT_CONTAINS(help, "\n\nOptions:\n");
    while (help.len)
        ck_assert_uint_le(str_cut(&help, '\n').len, 80);
}
