#include "tests/support/crawl.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/map.h"

enum { SAMPLED_PAGES = 8 };

struct test_crawl *crawl_new(void)
{
    static int crawls;
    struct test_crawl *crawl = scratch_alloc(sizeof *crawl);
    crawl->dir = scratch_path(scratch_printf("crawl%d", ++crawls));
    return crawl;
}

struct run *crawl_spawn(struct test_crawl *crawl, const char *program, const char *const *arguments)
{
    const char *const *head = ARGS(run_program(program));
    if (strcmp(program, "ringcrawl") == 0 && *arguments)
        head = run_join(head, ARGS(*arguments++));
    const char *const *argv = run_join(run_join(head, ARGS("--dir", crawl->dir)), arguments);
    return run_start((struct run_plan){.argv = argv, .environment = crawl->environment});
}

struct test_crawl *crawl_start(struct test_crawl *crawl, const char *const *arguments)
{
    crawl->run = crawl_spawn(crawl, "ringcrawl", run_join(ARGS("crawl"), arguments));
    return crawl;
}

struct test_crawl *crawl_wait(struct test_crawl *crawl, int code)
{
    run_expect(crawl->run, code);
    return crawl;
}

void crawl_signal(struct test_crawl *crawl, int number)
{
    ck_assert_msg(!crawl->run->ended && kill(crawl->run->pid, number) == 0, "the crawl has ended");
}

void crawl_press_ctrl_c(struct test_crawl *crawl)
{
    ck_assert_msg(!crawl->run->ended && killpg(crawl->run->pid, SIGINT) == 0, "the crawl has ended");
}

json_t *crawl_parse_rows(struct str lines)
{
    /* Held from scratch memory, so that it is no leak. */
    json_t **rows = scratch_alloc(sizeof *rows);
    *rows = json_array();
    while (lines.len) {
        struct str line = str_cut(&lines, '\n');
        json_error_t error;
        json_t *row = json_loadb(line.ptr, line.len, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);
        if (!row)
            ck_abort_msg("not JSON (%s): %.*s", error.text, STR_ARG(str_head(line, 1000)));
        json_array_append_new(*rows, row);
    }
    return *rows;
}

struct str field_text(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return (struct str){json_string_value(value), json_string_length(value)};
}

int64_t field_int(const json_t *object, const char *name)
{
    const json_t *value = json_object_get(object, name);
    return json_is_integer(value) ? json_integer_value(value) : -1;
}

json_t *rows_find(const json_t *rows, const char *name, const char *text)
{
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (str_equal(field_text(json_array_get(rows, i), name), str_of(text)))
            return json_array_get(rows, i);
    return NULL;
}

size_t rows_count(const json_t *rows, const char *name, const char *text)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += str_equal(field_text(json_array_get(rows, i), name), str_of(text));
    return count;
}

struct str crawl_cat(struct test_crawl *crawl, const char *url)
{
    return COMMAND(crawl, EXIT_DONE, "cat", url)->out;
}

json_t *crawl_row(struct test_crawl *crawl, const char *url)
{
    return rows_find(ROWS(crawl, "ls", "--all", "--json"), "url", url);
}

struct str crawl_outcome(struct test_crawl *crawl, const char *url)
{
    const json_t *row = crawl_row(crawl, url);
    if (!row)
        return STR("unknown");
    struct str state = field_text(row, "state"), reason = field_text(row, "reason");
    if (str_equal(state, STR("fetched")))
        return str_of(scratch_printf("fetched %" PRId64, field_int(row, "status")));
    return reason.len ? str_of(scratch_printf("%.*s %.*s", STR_ARG(state), STR_ARG(reason))) : state;
}

static json_t *object_from(struct run *run)
{
    return run_wait(run)->code == EXIT_DONE ? json_array_get(crawl_parse_rows(run->out), 0) : NULL;
}

json_t *crawl_status(struct test_crawl *crawl)
{
    return object_from(CRAWL_SPAWN(crawl, "ringcrawl", "status", "--json"));
}

json_t *crawl_ring(struct test_crawl *crawl)
{
    return object_from(CRAWL_SPAWN(crawl, "shmdump", "--json"));
}

bool crawl_is(struct test_crawl *crawl, const char *state)
{
    return str_equal(field_text(crawl_status(crawl), "state"), str_of(state));
}

pid_t crawl_worker(struct test_crawl *crawl, const char *role)
{
    const json_t *worker;
    WAIT_UNTIL((worker = rows_find(json_object_get(crawl_status(crawl), "workers"), "role", role)));
    /* Tests pass it to kill(), where 0 and -1 mean many processes. */
    ck_assert_int_gt(field_int(worker, "pid"), 1);
    return (pid_t)field_int(worker, "pid");
}

bool crawl_has_segment(const struct test_crawl *crawl)
{
    const char *segment = scratch_segment_of(crawl->dir);
    return segment && access(segment, F_OK) == 0;
}

static void assert_listed_once(struct test_crawl *crawl, struct site *site)
{
    struct map listed = {0};
    for (struct str lines = COMMAND(crawl, EXIT_DONE, "ls")->out; lines.len;) {
        struct str url = str_cut(&lines, '\n');
        ck_assert_msg(!map_get(&listed, url), "listed twice: %.*s", STR_ARG(url));
        map_put(&listed, url, site);
    }
    for (int page = 0; page < site_plan(site)->pages; page++) {
        const char *url = site_page_url(site, page);
        ck_assert_msg(map_get(&listed, str_of(url)) != NULL, "lost: %s", url);
    }
    map_free(&listed);
}

void crawl_assert_whole(struct test_crawl *crawl, struct site *site, int repeats)
{
    int pages = site_plan(site)->pages;
    ck_assert_int_gt(pages, 0);
    assert_listed_once(crawl, site);
    for (int page = pages - 1; page >= 0; page -= 1 + pages / SAMPLED_PAGES) {
        const char *url = site_page_url(site, page);
        ck_assert_msg(str_equal(crawl_cat(crawl, url), site_page_body(site, page)), "differs: %s", url);
    }
    ck_assert_int_le(site_repeats(site), repeats);
    ck_assert_msg(!crawl_has_segment(crawl), "the segment is still in /dev/shm");
}
