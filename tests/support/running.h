/* running - hold a crawl of generated pages in its middle, look at its workers, and see it to its end. */
#pragma once

#include "tests/support/crawl.h"

enum { RUNNING_PAGES = 60, RUNNING_HELD_AFTER = 20 };

/* RUNNING_PAGES pages, with all replies after the first RUNNING_HELD_AFTER held. */
struct site *running_site(void);

/* Crawls from the site's root. Returns once it is announced as running, and has a request held. */
#define RUNNING_START(crawl, site, ...) running_start(crawl, site, ARGS(__VA_ARGS__))
struct test_crawl *running_start(struct test_crawl *crawl, struct site *site, const char *const *options);

/* Releases the replies. The crawl must then finish, pass crawl_assert_whole(), and pass `check`. */
void running_finish(struct test_crawl *crawl, struct site *site, int repeats);

/* The same, for a crawl that has ended and is run again. */
void running_resume(struct test_crawl *crawl, struct site *site, int repeats);

/* Starts a daemon by hand, with one more variable in its environment unless that is NULL. */
struct run *running_daemon(struct test_crawl *crawl, const char *program, const char *variable);

/* The live workers of a role, by serial, as `status` has them. */
json_t *running_pool(struct test_crawl *crawl, const char *role);

/* Waits for the pool to have this size, and returns it. */
json_t *running_await_pool(struct test_crawl *crawl, const char *role, size_t size);

/* Waits for this `waiting_cause`, and returns that status. */
json_t *running_await_cause(struct test_crawl *crawl, const char *cause);

/* Waits for the ring to be empty, with so many transfers in flight. */
void running_await_calm(struct test_crawl *crawl, int transfers);

/* -1 if there is no ring. */
int64_t running_counter(struct test_crawl *crawl, const char *name);

/* crawl.log so far, and how many of its lines have this text. */
struct str running_log(const struct test_crawl *crawl);
int running_logged(const struct test_crawl *crawl, const char *text);
