/* A flag that a release accepted, in full or shortened, means the same today. */
#include "conf/cmdline/released.h"
#include "conf/cmdline/wget.h"
#include "tests/support/crawl.h"

static struct run *help_of(const char *command)
{
    struct str word = str_of(command), program = str_cut(&word, ' ');
    if (str_equal(word, STR("COMMAND")))
        word = STR("crawl");
    const char *path = run_program(scratch_copy(program).ptr);
    return word.len ? RUN(0, path, word.ptr, "--help") : RUN(0, path, "--help");
}

static bool lists(const char *names, struct str name)
{
    return strstr(scratch_printf(" %s ", names), scratch_printf(" %.*s ", STR_ARG(name))) != NULL;
}

/* The flags that the command takes today, with spaces between them. */
static const char *flags_of(const char *command)
{
    struct buf names = {0};
    for (struct str rest = help_of(command)->out; rest.len;) {
        struct str line = str_cut(&rest, '\n');
        if (!str_starts(line, STR("  --")))
            continue;
        line = str_skip(line, 4);
        struct str name = str_cut(&line, ' ');
        buf_printf(&names, "%s%.*s", names.len ? " " : "", STR_ARG(name));
    }
    return scratch_take(&names).ptr;
}

static void assert_hides_no_prefix(const struct released_flags *released, struct str name)
{
    struct str meant = released_expand(released->command, name);
    ck_assert_msg(!meant.len || lists(released->names, name) || str_equal(meant, name),
                  "`%s --%.*s` was short for --%.*s; choose another name", released->command, STR_ARG(name),
                  STR_ARG(meant));
}

TEST(no_new_name_takes_the_place_of_a_released_one)
{
    for (const struct released_flags *released = released_flags; released->command; released++) {
        const char *today = flags_of(released->command);
        for (struct str rest = str_of(released->names); rest.len;) {
            struct str name = str_cut(&rest, ' ');
            ck_assert_msg(lists(today, str_starts(name, STR("no-")) ? str_skip(name, 3) : name),
                          "`%s` has lost --%.*s", released->command, STR_ARG(name));
        }
        bool takes_wget_flags = lists(today, STR("config"));
        for (struct str rest = str_of(today); rest.len;) {
            struct str name = str_cut(&rest, ' ');
            assert_hides_no_prefix(released, name);
            const struct wget_flag *wget = takes_wget_flags ? wget_find_name(name) : NULL;
            ck_assert_msg(!wget || !wget->ours, "--%.*s is taken, as a flag of wget", STR_ARG(name));
        }
        for (const struct wget_flag *wget = wget_flags; takes_wget_flags && (wget->letters || wget->name);
             wget++)
            assert_hides_no_prefix(released, str_of(wget->name));
    }
}

TEST(a_flag_of_wget_keeps_its_effect_and_says_how_that_differs)
{
    struct site *site = SITE({"/", .body = "<a href=next>"}, {"/next", .body = "hi"});
    struct test_crawl *crawl = CRAWL("-p", "--timeout=0", "--limit-rate=0", site_url(site, "/"));
    ASSERT_CONTAINS(crawl->run->err, "--max-depth 0 gives wget's meaning\n");
    ck_assert_int_eq(site_hits(site, "/next"), 1);
}
