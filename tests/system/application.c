/* A real application: Django's admin, which has a login form with a token, and a link to log out on every
 * page. */
#include <unistd.h>

#include "tests/support/crawl.h"
#include "tests/support/namespace.h"

#define SITE_URL "http://127.0.0.1:8000"

enum { USERS = 8 };

static const char users[] =
    "from django.contrib.auth.models import User\n"
    "User.objects.create_superuser('admin', password='open sesame')\n"
    "for n in range(2, 10): User.objects.create(username=f'u{n}', email=f'u{n}@example.org')";

static void start_django(void)
{
    namespace_enter_network();
    RUN(0, "/usr/bin/python3", "-m", "django", "startproject", "app", ".");
    RUN(0, "/usr/bin/python3", "manage.py", "migrate", "-v0");
    RUN(0, "/usr/bin/python3", "manage.py", "shell", "-c", users);
    run_start((struct run_plan){.argv = ARGS("/usr/bin/python3", "manage.py", "runserver", "--noreload")});
    WAIT_UNTIL(
        run_wait(run_start((struct run_plan){.argv = ARGS("bash", "-c", ": </dev/tcp/127.0.0.1/8000")}))
            ->code == 0);
}

TEST(django_is_crawled_whole_though_its_session_ends)
{
    start_django();
    struct test_crawl *crawl =
        CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--login=" SITE_URL "/admin/login/", "--user=admin",
                     "--password=wrong", "--nofollow=ignore", SITE_URL "/admin/");
    CRAWL_START(crawl, "--password=open sesame", "--exclude=\\?|history|password|/add/", "--keep-running",
                "--max-depth=1");
    WAIT_UNTIL(str_equal(crawl_outcome(crawl, SITE_URL "/admin/auth/user/2/change/"), STR("skipped depth")));
    RUN(0, "/usr/bin/python3", "-c",
        "import sqlite3; sqlite3.connect('db.sqlite3').executescript('delete from django_session')");
    COMMAND(crawl, EXIT_DONE, "set", "max-depth=none", "keep-running=off");
    crawl_wait(crawl, EXIT_DONE);

    for (int n = 2; n < 2 + USERS; n++)
        ASSERT_CONTAINS(crawl_cat(crawl, scratch_printf(SITE_URL "/admin/auth/user/%d/change/", n)),
                        scratch_printf("u%d@example.org", n));
    ASSERT_STR(crawl_outcome(crawl, SITE_URL "/admin/auth/user/2/delete/"), "skipped action");
    ASSERT_CONTAINS(scratch_read(scratch_printf("%s/crawl.log", crawl->dir)), "has ended");
}
