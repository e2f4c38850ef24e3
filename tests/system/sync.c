/* A power cut is no worse than a kill: strace shows a commit on the disk before each return of a slot. */
#include "tests/support/running.h"

struct witness {
    bool unsynced;  /* something has been written that may not be on the disk */
    bool committed; /* since the last return */
    int returns;
};

static bool has(struct str line, const char *text)
{
    return str_find(line, str_of(text)) != STR_NONE;
}

/* LMDB writes whole pages, and then commits by writing a part of a meta page. */
static void follow_store(struct witness *witness, struct str call)
{
    uint64_t written = 0;
    str_to_u64(str_skip(call, str_find_last_char(call, ' ') + 1), &written);
    if (has(call, "sync(")) {
        witness->unsynced &= !str_ends(call, STR(" = 0"));
        return;
    }
    if (written % 4096) {
        ck_assert_msg(!witness->unsynced, "a commit names pages that are not on the disk");
        witness->committed = true;
    }
    witness->unsynced = true;
}

static const char *const consumers[] = {"writerd", "parserd"};

TEST_ROWS(sync_comes_before_each_return_of_a_slot, COUNT_OF(consumers))
{
    struct site *site = site_start((struct site_plan){.pages = 40});
    struct test_crawl *crawl = crawl_new();
    COMMAND(crawl, EXIT_DONE, "init", "--slots=4", site_url(site, "/"));
    struct run *spider = running_daemon(crawl, "spiderd", NULL);
    struct run *other = running_daemon(crawl, consumers[!_i], NULL);
    RUN(0, "strace", "-y", "-s64", "-o", scratch_path("calls"), "-E", "RINGCRAWL_TRACE=/dev/null", "-E",
        "ASAN_OPTIONS=detect_leaks=0", "-e", "trace=/^(p?writev?(64|2)?|f(data)?sync)$",
        run_program(consumers[_i]), "--dir", crawl->dir);
    run_expect(spider, EXIT_DONE);
    run_expect(other, EXIT_DONE);
    crawl_assert_whole(crawl, site, 0);

    struct witness witness = {0};
    for (struct str calls = scratch_read(scratch_path("calls")); calls.len;) {
        struct str call = str_cut(&calls, '\n');
        if (has(call, "/data.mdb>")) {
            follow_store(&witness, call);
        } else if (has(call, " before-return")) {
            ck_assert_msg(witness.committed && !witness.unsynced, "return %d came first", witness.returns);
            witness.committed = false;
            witness.returns++;
        }
    }
    ck_assert_int_ge(witness.returns, 20);
}
