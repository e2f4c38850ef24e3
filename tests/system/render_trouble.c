/* The browser's confinement, pages that misbehave, and kills. */
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/namespace.h"
#include "tests/support/running.h"
#include "tests/support/scripted.h"

#define SHELL(...) shell(scratch_printf(__VA_ARGS__))

static struct str shell(const char *script)
{
    return RUN(0, "sh", "-ec", script)->out;
}

/* A crawl whose one page is in the browser, until site_release(). */
static struct site *held_site(void)
{
    return SITE({"/", .body = APP("get('/held').then(add)")},
                {"/held", .held = true, .type = "text/plain", .body = "Done."});
}

static pid_t browser_of(pid_t renderer)
{
    uint64_t pid;
    ck_assert(str_to_u64(
        str_trim(scratch_read(scratch_printf("/proc/%d/task/%d/children", renderer, renderer))), &pid));
    return (pid_t)pid;
}

static bool has_ended(pid_t pid)
{
    return !SHELL("grep -s '^State:.[^Z]' /proc/%d/status || true", pid).len;
}

TEST(the_browser_has_no_network_no_files_and_no_root)
{
    bool is_root = geteuid() == 0;
    namespace_enter_network();
    struct site *site = held_site();
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS("TOKEN=s3cret");
    CRAWL_START(crawl, "--render=always", "--renderers=1", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    pid_t browser = browser_of(crawl_worker(crawl, "renderer"));
    ck_assert(!str_equal(SHELL("readlink /proc/%d/ns/net", browser), SHELL("readlink /proc/self/ns/net")));
    ASSERT_STR(SHELL("ls /proc/%d/root%s 2>/dev/null || true", browser, crawl->dir), "");
    ASSERT_LACKS(SHELL("ls -l /proc/%d/fd; cat /proc/%d/environ", browser, browser), "s3cret");
    ASSERT_LACKS(SHELL("ls -l /proc/%d/fd", browser), "ringcrawl");
    ASSERT_LACKS(scratch_read(scratch_printf("/proc/%d/cmdline", browser)), "no-sandbox");
    if (is_root)
        ASSERT_CONTAINS(scratch_read(scratch_printf("/proc/%d/status", browser)),
                        "Uid:\t65534\t65534\t65534");
    WAIT_UNTIL(rows_find(json_object_get(crawl_status(crawl), "workers"), "step", "request"));
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert(has_ended(browser));
}

static int64_t cpu_of_children(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND + usage.ru_utime.tv_usec +
           usage.ru_stime.tv_usec;
}

/* Of a process and all below it that are alive. */
static int64_t cpu_of_family(pid_t pid)
{
    uint64_t ticks;
    ck_assert(
        str_to_u64(str_trim(SHELL("walk() { cat /proc/$1/stat; for child in $(cat /proc/$1/task/*/children);"
                                  "do walk $child; done; }; set +e;"
                                  "walk %d | sed 's/.*) //' | awk '{ sum += $12 + $13 } END { print sum }'",
                                  pid)),
                   &ticks));
    return (int64_t)ticks * SECOND / sysconf(_SC_CLK_TCK);
}

TEST(the_browsers_cpu_time_counts_as_the_crawls)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = APP("for (let i = 0, x = 1; i < 2e8; i++) x = x * 3 % 1009; get('/he' + 'ld')")},
             {"/held", .held = true});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--render=always", "--renderers=1",
                                           "--render-timeout=1h", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    int64_t used = cpu_of_family(browser_of(crawl_worker(crawl, "renderer"))), before = cpu_of_children();
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert_int_ge(cpu_of_children() - before, used);
}

/* Run by any other user, every test here is of this kind. */
TEST(a_user_who_is_not_root_can_render)
{
    if (geteuid() != 0)
        test_skip("it needs root, to become another user");
    namespace_enter_network();
    struct site *site = SITE({"/", .body = APP("add('Built.')")});
    SHELL("chmod 777 . && for name in ringcrawl spiderd writerd parserd renderd; do cp $(dirname %s)/$name "
          ".; done",
          run_program("ringcrawl"));
    RUN(0, "setpriv", "--reuid=4321", "--regid=4321", "--clear-groups", "./ringcrawl", "crawl",
        "--render=auto", "--renderers=1", site_url(site, "/"));
    ASSERT_STR(RUN(0, "./ringcrawl", "cat", "--text", site_url(site, "/"))->out, "Built.\n");
}

TEST(where_namespaces_are_forbidden_the_sandbox_must_be_turned_off)
{
    if (geteuid() != 0)
        test_skip("it needs root, to become another user");
    namespace_enter_network();
    struct site *site = SITE({"/", .body = APP("add('Built.')")});
    /* A process whose root folder is not that of its mount namespace may make no user namespace. */
    SHELL("mkdir root");
    const char *confined = "mount --rbind / root && exec chroot root \"$@\"";
    struct test_crawl *crawl = crawl_new();
    struct run *refused =
        RUN(EXIT_TROUBLE, "unshare", "--mount", "sh", "-c", confined, "-", run_program("ringcrawl"), "crawl",
            "--dir", crawl->dir, "--render=auto", "--renderers=1", site_url(site, "/"));
    ASSERT_CONTAINS(refused->err, "--no-browser-sandbox");
    RUN(EXIT_DONE, "unshare", "--mount", "sh", "-c", confined, "-", run_program("ringcrawl"), "crawl",
        "--dir", crawl->dir, "--no-browser-sandbox");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "Built.\n");
    ASSERT_STR(SHELL("ls /tmp | grep ringcrawl-browser- || true"), "");
}

TEST(kills_repeat_no_request_and_lose_no_rendering)
{
    namespace_enter_network();
    struct site *site = held_site();
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--render=always", "--renderers=1", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    pid_t first = crawl_worker(crawl, "renderer"), browser = browser_of(first);
    kill(first, SIGKILL);
    WAIT_UNTIL(has_ended(browser) && crawl_worker(crawl, "renderer") != first);
    WAIT_UNTIL(rows_find(json_object_get(crawl_status(crawl), "workers"), "step", "request"));
    kill(browser_of(crawl_worker(crawl, "renderer")), SIGKILL);
    COMMAND(crawl, EXIT_DONE, "set", "renderers=2");
    WAIT_UNTIL(rows_count(json_object_get(crawl_status(crawl), "workers"), "role", "renderer") == 2);
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /held");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "Done.\n");
}

TEST(a_renderer_started_by_hand_takes_over_from_one_that_kill_removes)
{
    namespace_enter_network();
    struct site *site = held_site();
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--render=always", "--renderers=2", site_url(site, "/"));
    WAIT_UNTIL(site_held(site) && json_array_size(running_pool(crawl, "renderer")) == 2);
    json_t *busy;
    WAIT_UNTIL((busy = rows_find(running_pool(crawl, "renderer"), "step", "request")));
    pid_t browser = browser_of((pid_t)field_int(busy, "pid"));
    COMMAND(crawl, EXIT_DONE, "kill", scratch_printf("%d", (int)field_int(busy, "serial")));
    WAIT_UNTIL(has_ended(browser) && rows_find(running_pool(crawl, "renderer"), "step", "request"));
    ck_assert_uint_eq(json_array_size(running_pool(crawl, "renderer")), 1);

    /* The supervisor is held up, so that only the one started by hand is left to render the page. */
    pid_t last = crawl_worker(crawl, "renderer");
    struct run *by_hand = CRAWL_SPAWN(crawl, "renderd");
    WAIT_UNTIL(json_array_size(running_pool(crawl, "renderer")) == 2);
    crawl_signal(crawl, SIGSTOP);
    kill(last, SIGKILL);
    site_release(site);
    run_expect(by_hand, EXIT_DONE);
    crawl_signal(crawl, SIGCONT);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /held");
    ASSERT_STR(scripted_text(crawl, site_url(site, "/")), "Done.\n");
}

TEST(a_route_that_improves_while_its_page_is_in_the_browser_reaches_its_links)
{
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = "<a href=app></a>"},
             {"/app", .body = "<a href=plain></a>" APP("get('/he' + 'ld').then(() => add(link('made')))")},
             {"/held", .held = true});
    struct test_crawl *crawl =
        CRAWL_START(crawl_new(), "--render=auto", "--renderers=1", "--max-depth=1", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    COMMAND(crawl, EXIT_DONE, "add", site_url(site, "/app"));
    WAIT_UNTIL(site_hits(site, "/plain"));
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ASSERT_STR(site_paths(site), "/ /app /held /made /plain");
}

static int64_t peak_memory(pid_t pid)
{
    uint64_t kib;
    ck_assert(str_to_u64(str_trim(SHELL("awk '/^VmHWM/ { print $2 }' /proc/%d/status", pid)), &kib));
    return (int64_t)kib * KIB;
}

TEST(many_large_answers_are_not_held_at_once)
{
    if (SANITIZED)
        test_skip("a sanitizer keeps freed memory");
    static char large[4 * MIB];
    namespace_enter_network();
    struct site *site =
        SITE({"/", .body = APP("const all = Array.from({length: 100}, () => fetch('/lar' + 'ge'));"
                               "Promise.any(all).then(() => get('/held'))")},
             {"/large", .type = "text/plain", .bytes = {large, sizeof large}}, {"/held", .held = true});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--render=always", "--renderers=1",
                                           "--render-timeout=1h", site_url(site, "/"));
    WAIT_UNTIL(site_held(site));
    ck_assert_int_lt(peak_memory(crawl_worker(crawl, "renderer")), 200 * MIB);
    COMMAND(crawl, EXIT_DONE, "set", "render=never");
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
}

static const struct {
    const char *script, *why, *text;
} misbehaviour[] = {
    {"for (;;);", "no: render is always, but it was still busy", "The server's."},
    {"for (const kept = []; ; ) kept.push(new Array(1e6).fill(0.5))", "ran out of memory", "The server's."},
    {"add('x'.repeat(4e7).replace(/^/, '<template>'))", "larger than 32 MiB", "The server's."},
    {"(onscroll = () => add('<hr style=height:3000px>More.'))()", "still growing after 30 scrolls", "More."},
    {"add('Polls.'); (async () => { for (;;) await get('/next') })()", "more than 500 requests", "Polls."},
};

TEST_ROWS(a_page_that_misbehaves_costs_only_itself, COUNT_OF(misbehaviour))
{
    namespace_enter_network();
    struct site *site = SITE({"/", .body = scratch_printf("<p>The server's. <a href=next></a>" APP("%s"),
                                                          misbehaviour[_i].script)},
                             {"/next", .body = APP("add('Fine.')")});
    /* Only the page that loops for ever is meant to run out of time. */
    struct test_crawl *crawl = RENDER(_i ? "--render-timeout=1h" : "--render-timeout=3", site_url(site, "/"));
    ASSERT_CONTAINS(scripted_why(crawl, site_url(site, "/")), misbehaviour[_i].why);
    ASSERT_CONTAINS(scripted_text(crawl, site_url(site, "/")), misbehaviour[_i].text);
    ck_assert_int_ge(field_int(crawl_status(crawl), _i < 3 ? "render_failed" : "rendered_in_part"), 1);
    if (_i)
        ASSERT_STR(scripted_text(crawl, site_url(site, "/next")), "Fine.\n");
}
