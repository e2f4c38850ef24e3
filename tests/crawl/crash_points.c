/* Each program dies at each named point in turn, and the result is that of an undisturbed crawl. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/map.h"
#include "tests/support/running.h"

/* So small a ring makes many batches, so every point is sure to be passed LATER times. */
enum { SLOTS = 4, CONNECTIONS = 2, LATER = 5 };
#define SMALL_RING "--slots=4", "--slot-size=4k", "--connections=2", "--writers=1", "--parsers=1"

static const char *const daemons[] = {"spiderd", "writerd", "parserd"};
static const char *const points[] = {"before-claim",  "during-claim",  "after-claim",
                                     "before-commit", "before-sync",   "after-commit",
                                     "before-return", "during-return", "after-return"};

/* One way leads to each URL, so that its depth and its referrer do not depend on the order of events. */
static struct site *site_with_a_bit_of_everything(void)
{
    const char *spooled = scratch_printf("%*s<a href=after-spool>", 10000, "");
    return site_start((struct site_plan){
        ROUTES(
            {"/robots.txt", .body = "Sitemap: {1}/map.xml\nUser-agent: *\nDisallow: /private\n"},
            {"/map.xml", .body = "<urlset><url><loc>{1}/mapped</loc></url></urlset>"},
            {"/mapped", .gzip = true,
             .body =
                 "<a href=old></a><a href=private></a><a href=//127.0.0.2:{port}/></a><a href=spooled></a>"},
            {"/old", .location = "/new"}, {"/new", .body = "<link rel=stylesheet href=a.css>"},
            {"/a.css", .body = "p { background: url(missing.png) }"}, {"/spooled", .body = spooled}),
        .pages = 14});
}

/* Every row of `ls` without its time, in order, and the totals. */
static const char *result_of(struct test_crawl *crawl)
{
    const json_t *listed = ROWS(crawl, "ls", "--all", "--json");
    size_t count = json_array_size(listed);
    struct str *rows = scratch_alloc(count * sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        json_object_del(json_array_get(listed, i), "fetched_at");
        char *text = json_dumps(json_array_get(listed, i), JSON_COMPACT);
        rows[i] = scratch_copy(str_of(text));
        free(text);
    }
    qsort(rows, count, sizeof *rows, str_order);
    struct buf result = {0};
    for (size_t i = 0; i < count; i++)
        buf_printf(&result, "%.*s\n", STR_ARG(rows[i]));
    const json_t *status = crawl_status(crawl);
    for (const char *const *name = ARGS("queued", "fetched", "failed", "skipped", "pages", "bytes"); *name;
         name++)
        buf_printf(&result, "%s %" PRId64 "\n", *name, field_int(status, *name));
    return scratch_take(&result).ptr;
}

struct trial {
    struct site *site;
    const char *program, *point;
    const char *expected; /* the undisturbed result */
    int requests;         /* and what it took */
};

static struct trial begin_trial(struct site *site, const char *program, const char *point)
{
    const char *expected = result_of(CRAWL(SMALL_RING, site_url(site, "/")));
    return (struct trial){site, program, point, expected, site_hits(site, "*")};
}

static const char *proof_of_death(const struct test_crawl *crawl)
{
    return scratch_printf("%s.died", crawl->dir);
}

static const char *doom(const struct trial *trial, const struct test_crawl *crawl, int time)
{
    return scratch_printf("RINGCRAWL_CRASH=%s:%s:%d:%s", trial->program, trial->point, time,
                          proof_of_death(crawl));
}

static void compare(const struct trial *trial, struct test_crawl *crawl, int requests_before, int repeats)
{
    ck_assert_msg(access(proof_of_death(crawl), F_OK) == 0, "%s never came to %s", trial->program,
                  trial->point);
    for (struct str got = str_of(result_of(crawl)), wanted = str_of(trial->expected); got.len || wanted.len;)
        ASSERT_STR(str_cut(&got, '\n'), scratch_copy(str_cut(&wanted, '\n')).ptr);
    ck_assert_int_le(site_hits(trial->site, "*") - requests_before, trial->requests + repeats);
    COMMAND(crawl, EXIT_DONE, "check");
    ck_assert(!crawl_has_segment(crawl));
}

static struct test_crawl *die_alone(const struct trial *trial, int time)
{
    int before = site_hits(trial->site, "*");
    struct test_crawl *crawl = crawl_new();
    crawl->environment = run_join(ARGS(doom(trial, crawl, time)), NULL);
    CRAWL_TO_END(crawl, EXIT_DONE, SMALL_RING, site_url(trial->site, "/"));
    compare(trial, crawl, before, strcmp(trial->program, "spiderd") == 0 ? SLOTS + CONNECTIONS : 0);
    return crawl;
}

/* The others follow it, and the ring is lost, as in a reboot. */
static struct test_crawl *die_with_all(const struct trial *trial, int time)
{
    int before = site_hits(trial->site, "*");
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", SMALL_RING, site_url(trial->site, "/"));
    struct run *runs[COUNT_OF(daemons)];
    for (size_t i = 0; i < COUNT_OF(daemons); i++)
        runs[i] = running_daemon(crawl, daemons[i], doom(trial, crawl, time));
    WAIT_UNTIL(access(proof_of_death(crawl), F_OK) == 0);
    for (size_t i = 0; i < COUNT_OF(daemons); i++)
        kill(runs[i]->pid, SIGKILL);
    for (size_t i = 0; i < COUNT_OF(daemons); i++)
        run_wait(runs[i]);
    compare(trial, CRAWL_TO_END(crawl, EXIT_DONE), before, SLOTS + CONNECTIONS);
    return crawl;
}

TEST_ROWS(death_of_a_daemon_changes_nothing, COUNT_OF(daemons) * COUNT_OF(points))
{
    struct trial trial = begin_trial(site_with_a_bit_of_everything(), daemons[_i / COUNT_OF(points)],
                                     points[_i % COUNT_OF(points)]);
    ASSERT_CONTAINS(str_of(trial.expected), "/after-spool");
    ASSERT_CONTAINS(str_of(trial.expected), "/missing.png");
    /* The spider commits when it starts, and when it finishes. */
    int later = strcmp(trial.program, "spiderd") == 0 && !strstr(trial.point, "claim") &&
                        !strstr(trial.point, "return")
                    ? 2
                    : LATER;
    die_alone(&trial, 1);
    die_alone(&trial, later);
    die_with_all(&trial, later);
}

static const char *const commit_points[] = {"before-commit", "after-commit"};

TEST_ROWS(death_of_the_command_as_it_stores_the_seeds_changes_nothing, COUNT_OF(commit_points))
{
    struct trial trial = begin_trial(site_with_a_bit_of_everything(), "ringcrawl", commit_points[_i]);
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(doom(&trial, crawl, 1));
    CRAWL_TO_END(crawl, 128 + SIGKILL, SMALL_RING, site_url(trial.site, "/"));
    compare(&trial, CRAWL_TO_END(crawl, EXIT_DONE, SMALL_RING, site_url(trial.site, "/")), trial.requests, 0);
}

static struct str noise(size_t size)
{
    uint64_t *words = scratch_alloc(size);
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = hash_64(MAP_KEY(i), 0);
    return (struct str){(const char *)words, size};
}

/* Two commits of pieces come before the row, so the writer's second is one of them, wherever robots.txt goes.
 */
TEST_ROWS(death_inside_a_large_body_changes_nothing, 2 * COUNT_OF(commit_points))
{
    struct str body = noise(9 * (size_t)MIB);
    struct site *site = SITE({"/", .type = "application/octet-stream", .bytes = body});
    struct trial trial = begin_trial(site, "writerd", commit_points[_i / 2]);
    struct test_crawl *crawl = _i % 2 ? die_with_all(&trial, 2) : die_alone(&trial, 2);
    ck_assert(str_equal(crawl_cat(crawl, site_url(site, "/")), body));
    ASSERT_LACKS(RUN(0, "ls", crawl->dir)->out, "spool");
}

TEST(no_point_is_left_out_here)
{
    struct test_crawl *crawl = crawl_new();
    crawl->environment = ARGS(scratch_printf("RINGCRAWL_TRACE=%s", scratch_path("trace")));
    CRAWL_TO_END(crawl, EXIT_DONE, SMALL_RING, site_url(site_with_a_bit_of_everything(), "/"));
    for (struct str lines = scratch_read(scratch_path("trace")); lines.len;) {
        struct str line = str_cut(&lines, '\n');
        bool is_listed = false;
        for (size_t i = 0; i < COUNT_OF(points); i++)
            is_listed |= str_ends(line, str_of(points[i]));
        ck_assert_msg(is_listed, "no test dies at %.*s", STR_ARG(line));
    }
}
