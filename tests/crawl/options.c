/* `ringcrawl options` shows what a crawl has stored, in a form that --config reads, and no secret. */
#include "tests/support/crawl.h"

static struct test_crawl *init_with(const char *config, const char *seed)
{
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--config", scratch_write("conf", str_of(config)), seed);
    return crawl;
}

TEST(prints_a_config_file_that_gives_the_same_options)
{
    struct test_crawl *crawl = init_with("delay = 2\nexclude = old\n[host b.test]\nexclude =\nretries = 1\n"
                                         "[host a.test]\ninsecure\n[host b.test]\nexclude = 'a #b'\n",
                                         "http://127.0.0.1/");
    COMMAND(crawl, EXIT_DONE, "set", "exclude=", "exclude=\"q\" ;", "exclude=\\.iso$", "scope=host");
    const char *expected = "scope = host\nexclude = '\"q\" ;'\nexclude = \\.iso$\ndelay = 2\n\n"
                           "[host b.test]\nexclude =\nexclude = \"a #b\"\nretries = 1\n\n"
                           "[host a.test]\ninsecure = on\n";
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "options")->out, expected);
    ASSERT_STR(COMMAND(init_with(expected, "http://127.0.0.1/"), EXIT_DONE, "options")->out, expected);
    ASSERT_STR(
        COMMAND(crawl, EXIT_DONE, "options", "--json")->out,
        "{\"scope\":\"host\",\"exclude\":[\"\\\"q\\\" ;\",\"\\\\.iso$\"],\"delay\":\"2\",\"hosts\":{"
        "\"b.test\":{\"exclude\":[\"\",\"a #b\"],\"retries\":\"1\"},\"a.test\":{\"insecure\":\"on\"}}}\n");
}

TEST(shows_that_a_default_list_was_cleared)
{
    const char *config = "drop-param =\ndrop-param = sid\n";
    ASSERT_STR(COMMAND(init_with(config, "http://127.0.0.1/"), EXIT_DONE, "options")->out, config);
}

TEST(masks_every_secret)
{
    struct test_crawl *crawl = init_with(
        "header = X-Key: s3cret\nproxy = ann:s3cret@127.0.0.1:1\n"
        "login = http://127.0.0.1/in\nmodule-option = key=s3cret\n[host a.test]\nuser = s3cret:s3cret\n",
        "http://bob:s3cret@127.0.0.1/");
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "options")->out,
               "# proxy = (hidden)@127.0.0.1:1\n# module-option = key=(hidden)\n\n"
               "[host a.test]\n# user = (hidden)\n# password = (hidden)\n\n"
               "# Sent only to http://127.0.0.1:\n"
               "# header = X-Key: (hidden)\n# user = (hidden)\n# password = (hidden)\n"
               "# login = http://127.0.0.1/in\n");
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "options", "--json")->out, "s3cret");
    const json_t *secrets = json_object_get(json_array_get(ROWS(crawl, "options", "--json"), 0), "secrets");
    ASSERT_STR(field_text(rows_find(secrets, "origin", "http://127.0.0.1"), "password"), "(hidden)");
}

TEST(a_line_break_in_a_value_does_not_become_a_setting)
{
    struct test_crawl *crawl = init_with("", "http://127.0.0.1/");
    COMMAND(crawl, EXIT_DONE, "set", "exclude=a\nrobots = ignore");
    struct str printed = COMMAND(crawl, EXIT_DONE, "options")->out;
    ck_assert(str_starts(printed, STR("# exclude = a")));
    ck_assert_uint_eq(str_find_char(printed, '\n'), printed.len - 1);
}

TEST(a_cookie_file_with_no_cookie_is_named)
{
    const char *file = scratch_write("cookies.txt", STR("# Netscape HTTP Cookie File\n"));
    ASSERT_CONTAINS(COMMAND(crawl_new(), EXIT_DONE, "init", "--cookies", file, "http://127.0.0.1/")->err,
                    "cookies.txt has no cookie");
}
