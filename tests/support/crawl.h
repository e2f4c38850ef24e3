/* crawl - a crawl directory, and the real programs at work on it. A test reads as a story:
 *
 *     struct site *site = SITE({"/", .body = "<a href=old>"},
 *                              {"/old", .location = "/new"},
 *                              {"/new", .body = "hi"});
 *     struct test_crawl *crawl = CRAWL("--max-depth=1", site_url(site, "/"));
 *     ASSERT_STR(crawl_cat(crawl, site_url(site, "/new")), "hi");
 *     ASSERT_STR(site_paths(site), "/ /new /old");
 *
 * All that these return lasts until the test ends. What goes wrong fails the test. */
#pragma once

#include <jansson.h>
#include <signal.h>

#include "base/log.h"
#include "tests/support/family.h"
#include "tests/support/run.h"
#include "tests/support/site.h"

struct test_crawl {
    const char *dir;                /* does not exist until a program makes it */
    const char *const *environment; /* for the programs started from now on: ARGS("NAME=VALUE"), or NULL */
    struct run *run;                /* the latest `ringcrawl crawl` */
};

struct test_crawl *crawl_new(void);

/* `ringcrawl crawl ARGUMENT...`: started; run to the end with this exit code; and that in a new directory. */
#define CRAWL_START(crawl, ...) crawl_start(crawl, ARGS(__VA_ARGS__))
#define CRAWL_TO_END(crawl, code, ...) crawl_wait(CRAWL_START(crawl, __VA_ARGS__), code)
#define CRAWL(...) CRAWL_TO_END(crawl_new(), EXIT_DONE, __VA_ARGS__)
struct test_crawl *crawl_start(struct test_crawl *crawl, const char *const *arguments);
struct test_crawl *crawl_wait(struct test_crawl *crawl, int code);

/* To `ringcrawl crawl` alone, and to its process group as a terminal's Ctrl-C is. See also run_kill(). */
void crawl_signal(struct test_crawl *crawl, int number);
void crawl_press_ctrl_c(struct test_crawl *crawl);

/* Starts one of the five programs on the directory: CRAWL_SPAWN(crawl, "writerd"). */
#define CRAWL_SPAWN(crawl, program, ...) crawl_spawn(crawl, program, ARGS(__VA_ARGS__))
struct run *crawl_spawn(struct test_crawl *crawl, const char *program, const char *const *arguments);

/* Runs `ringcrawl COMMAND ARGUMENT...`, which must exit with `code`. Gives its struct run. */
#define COMMAND(crawl, code, ...) run_expect(CRAWL_SPAWN(crawl, "ringcrawl", __VA_ARGS__), code)

/* The array of the JSON lines that a command prints: ROWS(crawl, "ls", "--json"). */
#define ROWS(crawl, ...) crawl_parse_rows(COMMAND(crawl, EXIT_DONE, __VA_ARGS__)->out)
json_t *crawl_parse_rows(struct str lines);

/* A member of an object. Text is empty, and a number is -1, if the member is null or absent. */
struct str field_text(const json_t *object, const char *name);
int64_t field_int(const json_t *object, const char *name);

/* The first of `rows` whose member has this text, or NULL; and how many have it. */
json_t *rows_find(const json_t *rows, const char *name, const char *text);
size_t rows_count(const json_t *rows, const char *name, const char *text);

struct str crawl_cat(struct test_crawl *crawl, const char *url);

/* The URL's row in `ls --all --json`, or NULL. */
json_t *crawl_row(struct test_crawl *crawl, const char *url);

/* That row in short: "fetched 200", "failed timeout", "skipped robots", "queued", or "unknown". */
struct str crawl_outcome(struct test_crawl *crawl, const char *url);

/* `status --json` and `shmdump --json`. NULL if the command fails, as it may while a crawl starts. */
json_t *crawl_status(struct test_crawl *crawl);
json_t *crawl_ring(struct test_crawl *crawl);

bool crawl_is(struct test_crawl *crawl, const char *state);

/* The pid of a live "spider", "writer" or "parser". Waits for there to be one. */
pid_t crawl_worker(struct test_crawl *crawl, const char *role);

/* Whether its segment is in /dev/shm. */
bool crawl_has_segment(const struct test_crawl *crawl);

/* For a crawl that has ended: each generated page of `site` was fetched and is listed once, a sample of them
 * reads back byte for byte, at most `repeats` requests were made again, and the segment is gone. */
void crawl_assert_whole(struct test_crawl *crawl, struct site *site, int repeats);
