#include "tests/support/running.h"

#include <unistd.h>

struct site *running_site(void)
{
    struct site *site = site_start((struct site_plan){.pages = RUNNING_PAGES});
    site_hold_after(site, RUNNING_HELD_AFTER);
    return site;
}

struct test_crawl *running_start(struct test_crawl *crawl, struct site *site, const char *const *options)
{
    int before = running_logged(crawl, ": running");
    crawl_start(crawl, run_join(options, ARGS(site_url(site, "/"))));
    WAIT_UNTIL(run_has_ended(crawl->run) ||
               (site_held(site) > 0 && running_logged(crawl, ": running") > before));
    ck_assert_msg(!crawl->run->ended, "the crawl has ended:\n%s", crawl->run->err.ptr);
    return crawl;
}

void running_finish(struct test_crawl *crawl, struct site *site, int repeats)
{
    site_release(site);
    crawl_assert_whole(crawl_wait(crawl, EXIT_DONE), site, repeats);
    COMMAND(crawl, EXIT_DONE, "check");
}

void running_resume(struct test_crawl *crawl, struct site *site, int repeats)
{
    running_finish(CRAWL_START(crawl), site, repeats);
}

struct run *running_daemon(struct test_crawl *crawl, const char *program, const char *variable)
{
    struct test_crawl by_hand = {crawl->dir, .environment = ARGS(variable)};
    return CRAWL_SPAWN(&by_hand, program);
}

json_t *running_pool(struct test_crawl *crawl, const char *role)
{
    const json_t *workers = json_object_get(crawl_status(crawl), "workers");
    json_t *pool = crawl_parse_rows(STR(""));
    for (size_t i = 0; i < json_array_size(workers); i++)
        if (str_equal(field_text(json_array_get(workers, i), "role"), str_of(role)))
            json_array_append(pool, json_array_get(workers, i));
    return pool;
}

json_t *running_await_pool(struct test_crawl *crawl, const char *role, size_t size)
{
    json_t *pool;
    WAIT_UNTIL(json_array_size(pool = running_pool(crawl, role)) == size);
    return pool;
}

json_t *running_await_cause(struct test_crawl *crawl, const char *cause)
{
    json_t *status;
    for (struct patience patience = {0};
         !str_equal(field_text(status = crawl_status(crawl), "waiting_cause"), str_of(cause));)
        ck_assert_msg(test_keep_waiting(&patience), "it waits on %.*s, not on %s",
                      STR_ARG(field_text(status, "waiting_on")), cause);
    return status;
}

static bool is_calm(const json_t *ring, int transfers)
{
    const json_t *slots = json_object_get(ring, "slots"), *counters = json_object_get(ring, "counters");
    return field_int(counters, "transfers") == transfers && field_int(counters, "awaiting_slot") == 0 &&
           rows_count(slots, "state", "idle") == json_array_size(slots);
}

void running_await_calm(struct test_crawl *crawl, int transfers)
{
    WAIT_UNTIL(is_calm(crawl_ring(crawl), transfers));
}

int64_t running_counter(struct test_crawl *crawl, const char *name)
{
    return field_int(json_object_get(crawl_ring(crawl), "counters"), name);
}

struct str running_log(const struct test_crawl *crawl)
{
    const char *path = scratch_printf("%s/crawl.log", crawl->dir);
    return access(path, F_OK) == 0 ? scratch_read(path) : STR("");
}

int running_logged(const struct test_crawl *crawl, const char *text)
{
    int count = 0;
    for (struct str lines = running_log(crawl); lines.len;)
        count += str_find(str_cut(&lines, '\n'), str_of(text)) != STR_NONE;
    return count;
}
