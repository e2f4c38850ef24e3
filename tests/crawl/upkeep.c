/* Keeping a crawl for years: backup, prune, forget, and passes over a part of it. */
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "export/parallel.h"
#include "store/store.h"
#include "tests/support/crawl.h"
#include "tests/support/namespace.h"

#define SECRET "take-me-down"

static struct str noise(uint64_t seed, size_t size)
{
    uint64_t *words = scratch_alloc(size);
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = hash_64(STR(""), seed << 32 | i);
    return (struct str){(const char *)words, size};
}

/* /news changes with each pass. /same sends the same body again, and /kept a 304. */
static void publish(struct site *site, int pass)
{
    site_set_routes(
        site,
        ROUTES({"/robots.txt", .location = "/rules.txt"}, {"/rules.txt", .body = "# none"},
               {"/", .body = "<a href=news><a href=same><a href=kept><a href=big.bin><a href=a.b?c>"},
               {"/news", .body = scratch_printf("edition %d", pass)}, {"/same", .body = "the same"},
               {"/kept", .status = pass > 1 ? 304 : 200, .headers = "ETag: \"1\"\r\n",
                .body = pass > 1 ? NULL : "kept"},
               {"/big.bin", .bytes = noise((uint64_t)pass, 256 * (size_t)KIB)},
               {"/a.b?c", .headers = "X-Case: " SECRET "\r\n", .bytes = noise(100U + (unsigned)pass, 64)}));
}

static struct test_crawl *crawl_passes(struct site *site, int passes)
{
    publish(site, 1);
    struct test_crawl *crawl = CRAWL("--no-sitemaps", site_url(site, "/"));
    for (int pass = 2; pass <= passes; pass++) {
        publish(site, pass);
        COMMAND(crawl, EXIT_DONE, "recrawl");
    }
    return crawl;
}

static struct site *new_site(void)
{
    return site_start((struct site_plan){0});
}

static struct str file_of(const struct test_crawl *crawl)
{
    return scratch_read(scratch_printf("%s/data.mdb", crawl->dir));
}

static struct run *cat_at(struct test_crawl *crawl, int code, struct site *site, const char *path, int pass)
{
    return COMMAND(crawl, code, "cat", scratch_printf("--pass=%d", pass), site_url(site, path));
}

static void assert_pruned_to_two_of_four(struct test_crawl *crawl, struct site *site)
{
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "7 URLs, 20 responses");
    ASSERT_STR(cat_at(crawl, EXIT_DONE, site, "/news", 3)->out, "edition 3");
    ASSERT_STR(cat_at(crawl, EXIT_DONE, site, "/kept", 3)->out, "kept");
    ASSERT_STR(cat_at(crawl, EXIT_DONE, site, "/same", 3)->out, "the same");
    ASSERT_CONTAINS(cat_at(crawl, EXIT_TROUBLE, site, "/news", 2)->err,
                    "prune` has removed versions from up to pass 2");
    ASSERT_CONTAINS(cat_at(crawl, EXIT_TROUBLE, site, "/news", 1)->err, "has no stored version from pass 1");
    ck_assert_uint_lt(file_of(crawl).len, 700 * (size_t)KIB);
}

TEST(prune_keeps_the_latest_versions_and_the_bodies_that_they_share)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 4);
    struct str before = file_of(crawl);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "prune", "--keep=2", "--dry-run")->err,
                    "would remove 10 versions of 7 URLs");
    ck_assert(str_equal(file_of(crawl), before));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "prune", "--keep=2")->err, "removed 10 versions of 7 URLs");
    assert_pruned_to_two_of_four(crawl, site);

    publish(site, 5);
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ck_assert_uint_eq(json_array_size(ROWS(crawl, "changes", "--json")), 3);
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/kept")), "kept");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "changes")->err, "prune` has removed");
    COMMAND(crawl, EXIT_DONE, "check");
    COMMAND(crawl, EXIT_USAGE, "prune", "--keep=0");
}

TEST(prune_keeps_the_page_of_a_url_that_only_ever_says_not_modified)
{
    struct site *site = SITE({"/", .body = "<a href=odd>"}, {"/odd", .status = 304});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl");
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1");
    COMMAND(crawl, EXIT_DONE, "check");
}

static void assert_forgotten(struct test_crawl *crawl, struct site *site)
{
    COMMAND(crawl, EXIT_DONE, "check");
    RUN(1, "grep", "-r", SECRET, crawl->dir);
    ASSERT_STR(crawl_outcome(crawl, site_url(site, "/a.b?c")), "skipped blocked");
    ASSERT_STR(cat_at(crawl, EXIT_DONE, site, "/news", 1)->out, "edition 1");
}

TEST_ROWS(forget_leaves_no_byte_and_the_url_does_not_come_back, 2)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 2);
    const char *url = site_url(site, "/a.b?c"), *which = _i ? "--match=\\?c$" : url;
    struct str before = file_of(crawl);
    ASSERT_CONTAINS(before, SECRET);
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "forget", which, "--dry-run")->out, scratch_printf("%s\n", url));
    ck_assert(str_equal(file_of(crawl), before));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "forget", which)->err, "removed 2 versions of 1 URL");
    COMMAND(crawl, EXIT_DONE, "recrawl");
    ck_assert_int_eq(site_hits(site, "/a.b?c"), 2);
    assert_forgotten(crawl, site);

    COMMAND(crawl, EXIT_DONE, "set", "block=");
    CRAWL_TO_END(crawl, EXIT_DONE);
    ASSERT_STR(crawl_outcome(crawl, url), "fetched 200");
}

TEST(forget_takes_a_whole_site_with_its_robots_txt)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 1);
    COMMAND(crawl, EXIT_TROUBLE, "forget", site_url(site, "/unknown"));
    COMMAND(crawl, EXIT_USAGE, "forget", "--match=");
    COMMAND(crawl, EXIT_DONE, "forget", "--match=^http:");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "check")->out, "7 URLs, 0 responses");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "recrawl")->err, "blocked");
    ck_assert_int_eq(site_hits(site, "/"), 1);
}

TEST_ROWS(a_pass_without_its_seed_is_no_failure, 2)
{
    struct site *site = SITE({"/", .body = "<a href=a>"}, {"/a", .body = "a"});
    struct test_crawl *crawl = CRAWL("--retries=0", site_url(site, "/"));
    if (_i) {
        site_set_routes(site, ROUTES({"/", .reset = true}, {"/a", .body = "a"}));
        COMMAND(crawl, EXIT_TROUBLE, "recrawl");
    } else {
        COMMAND(crawl, EXIT_DONE, "forget", site_url(site, "/"));
        ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "recrawl")->err, "Finished");
    }
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "recrawl", site_url(site, "/a"))->err, "Finished");
    ck_assert_int_eq(site_hits(site, "/a"), 3);
}

static const char *const points[] = {"after-commit:1",   "prune:2",          "before-commit:3", "copy:5",
                                     "before-replace:1", "during-replace:1", "after-replace:1"};

static void kill_and_repeat(struct test_crawl *crawl, const char *point, const char *const *command)
{
    crawl->environment = ARGS(scratch_printf("RINGCRAWL_CRASH=ringcrawl:%s:%s", point, scratch_path("died")));
    run_expect(crawl_spawn(crawl, "ringcrawl", command), 128 + SIGKILL);
    crawl->environment = NULL;
    COMMAND(crawl, EXIT_DONE, "check");
    run_expect(crawl_spawn(crawl, "ringcrawl", command), EXIT_DONE);
    ck_assert_int_eq(access(scratch_printf("%s/data.new", crawl->dir), F_OK), -1);
}

TEST_ROWS(prune_and_forget_survive_a_kill, COUNT_OF(points))
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 4), *copy = crawl_new();
    COMMAND(crawl, EXIT_DONE, "backup", "--out", copy->dir);
    kill_and_repeat(crawl, points[_i], ARGS("prune", "--keep=2"));
    assert_pruned_to_two_of_four(crawl, site);
    unlink(scratch_path("died"));
    kill_and_repeat(copy, points[_i], ARGS("forget", site_url(site, "/a.b?c")));
    assert_forgotten(copy, site);
}

TEST_ROWS(a_backup_that_is_killed_is_no_crawl_and_can_be_repeated, 2)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 1), *copy = crawl_new();
    crawl->environment = ARGS(scratch_printf("RINGCRAWL_CRASH=ringcrawl:%s:%s",
                                             _i ? "copy:5" : "before-replace:1", scratch_path("died")));
    COMMAND(crawl, 128 + SIGKILL, "backup", "--out", copy->dir);
    ASSERT_CONTAINS(COMMAND(copy, EXIT_TROUBLE, "ls")->err, "there is no crawl");
    COMMAND(crawl, EXIT_DONE, "backup", "--out", copy->dir);
    ASSERT_STR(crawl_cat(copy, site_url(site, "/news")), "edition 1");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "backup", "--out", copy->dir)->err, "is not empty");
}

TEST(a_running_crawl_can_be_backed_up_but_not_pruned)
{
    struct site *site = site_start((struct site_plan){.pages = 200});
    site_hold_after(site, 100);
    struct test_crawl *crawl = CRAWL_START(crawl_new(), site_url(site, "/")), *copy = crawl_new();
    WAIT_UNTIL(site_held(site) > 0);
    COMMAND(crawl, EXIT_DONE, "backup", "--out", copy->dir);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "prune", "--keep=1")->err, "is running");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "forget", site_url(site, "/"))->err, "is running");
    COMMAND(crawl, EXIT_DONE, "prune", "--keep=1", "--dry-run");
    run_kill(crawl->run);
    site_release(site);

    struct stat folder;
    ck_assert(stat(copy->dir, &folder) == 0 && (folder.st_mode & 077) == 0);
    crawl_assert_whole(CRAWL_TO_END(copy, EXIT_DONE), site, 110);
}

/* With no lock.mdb before or after, only data.mdb itself shows the change. */
TEST(a_reader_without_the_lock_file_sees_what_was_forgotten)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 1);
    const char *lock = scratch_printf("%s/lock.mdb", crawl->dir);
    struct error error;
    ck_assert_int_eq(unlink(lock), 0);
    struct store *store = store_open(crawl->dir, STORE_READ, &error);
    uint64_t size = store_size(store);
    COMMAND(crawl, EXIT_DONE, "forget", site_url(site, "/big.bin"));
    ck_assert_int_eq(unlink(lock), 0);
    ck_assert_uint_eq(store_totals(store).removed_responses, 1);
    ck_assert_uint_lt(store_size(store), size);
    store_close(store);
}

/* An export chooses a page in one transaction, and reads it in a later one or in a worker. */
TEST(a_page_that_is_forgotten_during_an_export_is_not_damage)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 1);
    const char *news = site_url(site, "/news");
    site_stop(site);
    struct error error;
    struct txn txn;
    struct url url;
    struct url_entry entry;
    struct export_job job = {.directory = crawl->dir, .store = store_open(crawl->dir, STORE_READ, &error)};
    export_begin(&job);
    store_read(job.store, &txn);
    ck_assert(url_split(str_of(news), &url) && urls_find(&txn, &url, &entry));
    store_end(&txn);
    COMMAND(crawl, EXIT_DONE, "forget", news);

    store_read(job.store, &txn);
    ck_assert(!export_read(&job, &txn, entry.row.page));
    store_end(&txn);
    struct parallel *parallel = parallel_new(&job, NULL, NULL, NULL);
    parallel_add(parallel, &entry, READER_BODY);
    parallel_end(parallel);
    ck_assert(job.removed == 2 && job.damaged == 0);
    export_end(&job);
    store_close(job.store);
}

TEST(too_little_disk_is_refused_before_anything_is_removed)
{
    struct test_crawl *small = crawl_new();
    namespace_enter_mounts();
    ck_assert(mkdir(small->dir, 0700) == 0 &&
              mount("tmpfs", small->dir, "tmpfs", 0, "size=512k,mode=700") == 0);
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 2);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "backup", "--out", small->dir)->err, "are free");
    ck_assert_int_eq(mount(NULL, small->dir, NULL, MS_REMOUNT, "size=1800k"), 0);
    COMMAND(crawl, EXIT_DONE, "backup", "--out", small->dir);
    ASSERT_CONTAINS(COMMAND(small, EXIT_TROUBLE, "prune", "--keep=1")->err, "nothing was removed");
    ASSERT_STR(cat_at(small, EXIT_DONE, site, "/news", 1)->out, "edition 1");
}

TEST(a_file_that_is_a_link_is_refused_but_a_directory_may_be_one)
{
    struct site *site = new_site();
    struct test_crawl *crawl = crawl_passes(site, 2), *linked = crawl_new();
    const char *data = scratch_printf("%s/data.mdb", crawl->dir), *moved = scratch_path("moved.mdb");
    const char *url = site_url(site, "/a.b?c");
    struct str before = file_of(crawl);
    ck_assert(rename(data, moved) == 0 && symlink(moved, data) == 0);
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "forget", url)->err, "is a symbolic link");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "prune", "--keep=1")->err, "is a symbolic link");
    ck_assert(str_equal(file_of(crawl), before));

    ck_assert(rename(moved, data) == 0 && symlink(crawl->dir, linked->dir) == 0);
    COMMAND(linked, EXIT_DONE, "forget", url);
    assert_forgotten(crawl, site);
}

TEST(recrawl_fetches_only_the_chosen_urls)
{
    struct site *site =
        SITE({"/", .body = "<a href=a><a href=b.css><a href=gone><a href=http://elsewhere.test/>"},
             {"/a", .body = "a"}, {"/b.css", .body = "b"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl", site_url(site, "/a"));
    COMMAND(crawl, EXIT_DONE, "recrawl", "--type=text/css");
    COMMAND(crawl, EXIT_DONE, "recrawl", "--status=4xx", "--match=gone");
    ASSERT_STR(site_paths(site), "/ /a /a /b.css /b.css /gone /gone");

    ASSERT_CONTAINS(COMMAND(crawl, EXIT_TROUBLE, "recrawl", "--match=nothing")->err, "no pass was begun");
    COMMAND(crawl, EXIT_TROUBLE, "recrawl", "http://elsewhere.test/");
    COMMAND(crawl, EXIT_TROUBLE, "recrawl", site_url(site, "/unknown"));
    CRAWL_TO_END(crawl, EXIT_DONE, "--exclude=nothing"); /* a rescan does not take the others for overdue */
    ck_assert(site_hits(site, "/") == 1 && field_int(crawl_status(crawl), "pass") == 4);

    COMMAND(crawl, EXIT_DONE, "recrawl");
    ASSERT_STR(site_paths(site), "/ / /a /a /a /b.css /b.css /b.css /gone /gone /gone");
}

static struct site *site_with_redirects(void)
{
    return SITE({"/", .body = "<a href=old><a href=other><a href=loop>"}, {"/old", .location = "/docs"},
                {"/docs", .location = "/docs/"}, {"/docs/", .body = "<a href=/other>"},
                {"/other", .body = "other"}, {"/loop", .location = "/loop"});
}

TEST(recrawl_follows_redirects_as_they_are_now)
{
    struct site *site = site_with_redirects();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    COMMAND(crawl, EXIT_DONE, "recrawl", site_url(site, "/old"), site_url(site, "/loop"));
    ASSERT_STR(site_paths(site), "/ /docs /docs /docs/ /docs/ /loop /loop /old /old /other");
    site_set_routes(site, ROUTES({"/old", .location = "/other"}, {"/other", .body = "moved here"}));
    COMMAND(crawl, EXIT_DONE, "recrawl", site_url(site, "/old"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/other")), "moved here");
    ck_assert_int_eq(site_hits(site, "/docs"), 2);
    COMMAND(crawl, EXIT_DONE, "check");
}

TEST(forget_names_the_page_that_a_redirect_leaves_stored)
{
    struct site *site = site_with_redirects();
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    const char *old = site_url(site, "/old"), *target = site_url(site, "/docs/");
    COMMAND(crawl, EXIT_DONE, "recrawl", site_url(site, "/other"));
    ASSERT_LACKS(COMMAND(crawl, EXIT_DONE, "forget", "--dry-run", old, target, site_url(site, "/loop"))->err,
                 "redirects");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "forget", old)->err,
                    scratch_printf("redirects to %s, which stays stored", target));
    ASSERT_STR(crawl_outcome(crawl, target), "fetched 200");
}

TEST(recrawl_of_a_url_tries_it_even_if_nothing_has_answered_yet)
{
    struct site *site = SITE({"/", .body = "up again"});
    site_stop(site);
    struct test_crawl *crawl = CRAWL_TO_END(crawl_new(), EXIT_TROUBLE, "--retries=0", site_url(site, "/"));
    site_restart(site);
    COMMAND(crawl, EXIT_DONE, "recrawl", site_url(site, "/"));
    ASSERT_STR(crawl_cat(crawl, site_url(site, "/")), "up again");
}

TEST(a_partial_pass_outlasts_a_kill)
{
    struct site *site = SITE({"/", .body = "<a href=a>"}, {"/a", .body = "a"});
    struct test_crawl *crawl = CRAWL(site_url(site, "/"));
    crawl->environment =
        ARGS(scratch_printf("RINGCRAWL_CRASH=ringcrawl:after-commit:1:%s", scratch_path("died")));
    COMMAND(crawl, 128 + SIGKILL, "recrawl", "--match=/a");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "recrawl", "--match=/a")->err, "pass 2 has not finished");
    ASSERT_STR(site_paths(site), "/ /a /a");
}

TEST(a_higher_max_page_size_completes_what_was_cut)
{
    struct str big = noise(1, 64 * (size_t)KIB);
    const char *padded = scratch_printf("%*s<a href=hidden>", 40 * KIB, "");
    struct site *site = SITE({"/", .body = "<a href=big.bin><a href=zipped>"}, {"/big.bin", .bytes = big},
                             {"/zipped", .body = padded, .gzip = true}, {"/hidden", .body = ""});
    struct test_crawl *crawl = CRAWL("--max-page-size=16k", site_url(site, "/"));
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "ls", "--long")->out, "/big.bin  (truncated)\n");
    ASSERT_CONTAINS(COMMAND(crawl, EXIT_DONE, "ls")->err, "2 of these are truncated");
    CRAWL_TO_END(crawl, EXIT_DONE, "--max-page-size=8k");
    CRAWL_TO_END(crawl, EXIT_DONE, "--max-page-size=1M");
    ASSERT_STR(site_paths(site), "/ /big.bin /big.bin /hidden /zipped");
    ck_assert(str_equal(crawl_cat(crawl, site_url(site, "/big.bin")), big));
    ASSERT_STR(COMMAND(crawl, EXIT_DONE, "ls")->err, "");
}

TEST(a_higher_max_page_size_also_completes_what_was_in_flight)
{
    struct str big = noise(1, 64 * (size_t)KIB);
    struct site *site = SITE({"/big.bin", .held = true, .bytes = big});
    struct test_crawl *crawl = CRAWL_START(crawl_new(), "--max-page-size=16k", site_url(site, "/big.bin"));
    WAIT_UNTIL(site_held(site) > 0);
    COMMAND(crawl, EXIT_DONE, "set", "max-page-size=1M");
    site_release(site);
    crawl_wait(crawl, EXIT_DONE);
    ck_assert(str_equal(crawl_cat(crawl, site_url(site, "/big.bin")), big));
    ck_assert_int_eq(site_hits(site, "/big.bin"), 2);
}
